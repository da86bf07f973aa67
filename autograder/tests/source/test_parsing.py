import ast
import sys

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from gradeline.source import recovery
from gradeline.source.logical_lines import Lexer
from gradeline.source.names import scan
from gradeline.source.parsing import Cell, parse_cell

pytestmark = pytest.mark.quick


def parsed(text, number=1):
    return parse_cell(Cell("hw", number, text))


def code(text, number=1):
    return [ast.unparse(s.node) for s in parsed(text, number) if s.node]


def errors(text):
    return [(s.fault_line, s.fault) for s in parsed(text) if s.is_syntax_error]


class _WithoutMagics(ast.NodeTransformer):
    def visit(self, node):
        is_magic = isinstance(node, ast.Expr | ast.Assign) and "get_ipython()" in ast.unparse(node)
        return ast.Pass() if is_magic else super().visit(node)


@pytest.mark.parametrize(
    "text",
    [
        ">>> def f(x):\n...     return x\n...\n>>> y = f(1)",
        ">>> x = [1,\n... 2]\nx",
        "In [1]: x = 3",
        "In [12]: def f(x):\n    ...:     return x\n    ...: ",
        'def f():\n    """Doc.\n\n    >>> f()\n    ... 1\n    """\n!ls',
        "  x = 1\n  !ls\n  y = 2",
        "!pip install a \\\n    b \\\n  c\nx = 1",
        "!echo it's (open\nx = 1",
        "%matplotlib inline\nx = (7\n% 4)\ny = (x\n!= 2)",
        'x = """\n%time a = 1\n!ls\n"""\n%load_ext autoreload',
        "files = !ls\na, b = %sx ls\nd['k'] = !ls\nx = 1",
        "print('a = %d' % 3)\nx = 7 %4\n!ls",
        "np.mean?\n??np.mean\nrows[0]?\nnp.*load*?\n%timeit?\nx = 1  # why?",
        "if x:\n    !ls\nelse:\n    %cd ..\ny = 1",
        "!ls\n@first(\n1)\n# note\n\n@second\ndef f():\n    pass",
        "!ls\nx = 'a\\\n%b'\ny = 1 + \\\n2",
        "%timeit -n 3 x = f()\ny = 1",
        "!ls\n" * 150 + "x = 1",
        "x = await f()\n!ls",
    ],
)
def test_what_is_left_is_what_ipython_leaves(text):
    theirs = _WithoutMagics().visit(ast.parse(TransformerManager().transform_cell(text)))
    assert code(text) == [ast.unparse(n) for n in theirs.body if not isinstance(n, ast.Pass)]
    assert errors(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%time x = f(1,\\\n  2)", ["x = f(1, 2)"]),
        ("x, y = %time f()", ["x, y = f()"]),
        ("%time -x", ["-x"]),
        ("for n in a:\n    %time f(n)", ["for n in a:\n    f(n)"]),
        ("\n%%capture out\n%%time\nx = 1", ["x = 1"]),
        ("%%time\n  x = 1", ["x = 1"]),
        ("%run -i './lib/helpers.py'", ["from helpers import *"]),
        ("%run helpers", ["from helpers import *"]),
        ("%%bash\nx=1", []),
        ("pip install numpy", []),
        ("time x = 1", ["x = 1"]),
        ("get_ipython().run_cell_magic('time', '', 'x = 1\\ny = 2')", ["x = 1", "y = 2"]),
        ("get_ipython().run_line_magic('time', 'x = 1')", ["x = 1"]),
        ("x = get_ipython().run_line_magic('time', 'f()')", ["x = f()"]),
    ],
)
def test_the_code_inside_a_magic_is_kept(text, expected):
    assert code(text) == [ast.unparse(ast.parse(line)) for line in expected]
    assert errors(text) == []


def test_pylab_binds_its_names():
    def bound(text):
        return {name for statement in parsed(text) for name in statement.names.bound}

    assert {"np", "plt", "numpy", "*"} <= bound("%pylab inline")
    assert bound("%pylab inline") - bound("%pylab --no-import-all") == {"*"}


@pytest.mark.parametrize(
    "broken",
    ["x = (1,", "x = [f(1,\n2", "x = 'a", 'x = """a', "def g(:\n    pass", "x = )"],
)
def test_a_fault_costs_only_its_own_statement(broken):
    table = "t = [\n" + "1,\n" * 500 + "]"
    right = ["def f():\n    return 1", table]
    for below in (right, right[::-1]):
        found = code("\n".join(["a = 1", broken, *below]))
        assert {ast.unparse(ast.parse(text)) for text in ["a = 1", *right]} <= set(found)


def test_code_that_is_put_away_in_a_string_stays_there():
    statements = parsed('x = )\n"""\ndef f():\n    return 0\n"""')
    assert [s.names.defined for s in statements] == [set(), set()]


def test_a_stray_indented_line_is_kept():
    assert code("x = 1\n  y = 2\nz = 3") == ["x = 1", "y = 2", "z = 3"]


def test_lines_and_errors_are_placed_in_the_file():
    text = "!ls\n\ndef f():\n    s = '''\na\n'''\n    return 1 +\nx = 'a\ny = 1"
    assert errors(text)[0] == (7, "SyntaxError: invalid syntax")
    assert "at line 8" in errors(text)[-1][1]
    last = parsed(text)[-1]
    assert (last.first, last.node.value.lineno, last.text) == (9, 9, "y = 1")


@pytest.mark.parametrize(
    "unit",
    [
        "x = (\n",
        "!ls\n",
        "x = 1\n  y = 2\n",
        'x = """a""" """\n',
        "x = 1 + \\\n",
        "f(1 1,\n",
        "@a\n",
    ],
)
def test_no_line_is_read_more_than_a_few_times(monkeypatch, unit):
    """Counts characters, so that a busy machine cannot fail it."""
    text, read = unit * 2_000 + ")" * 100, []
    feed, parse = Lexer.feed, ast.parse
    monkeypatch.setattr(Lexer, "feed", lambda *a: read.append(len(a[1])) or feed(*a))
    monkeypatch.setattr(recovery.ast, "parse", lambda t: read.append(len(t)) or parse(t))
    parsed(text)
    monkeypatch.undo()
    assert len(text) < sum(read) < 20 * len(text) + 200_000


def test_scan_takes_any_depth():
    node = ast.Name("x", ast.Load())
    for _ in range(3 * sys.getrecursionlimit()):
        node = ast.Lambda(ast.parse("lambda: 0").body[0].value.args, node)
    assert scan(node).later.read == {"x"}


def test_scan_reads_nested_comprehensions_once():
    (statement,) = parsed("[a for a in " * 40 + "rows" + "]" * 40)
    assert statement.names.now.read == {"rows"}
