"""A right answer keeps its marks whatever else is in the file."""

import pytest
from handing_in import FULL, IMPORTS, RIGHT, cells, feedback, losses, named, notebook, part, script
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

ACCIDENTS = {
    "absolute path": 'import pandas as pd\ndf = pd.read_csv("C:/Users/s001/houses.csv")\ndf.head()',
    "drive": 'from google.colab import drive\ndrive.mount("/content/drive")',
    "shell line": "!pip install seaborn",
    "shell capture": "files = !ls",
    "automagic": "pip install numpy",
    "line magic": "%matplotlib inline",
    "magic in a block": "if True:\n    %cd /content\n    !ls",
    "help": "np.mean?",
    "missing library": "import tensorflow as tf\nfrom torch import nn",
    "missing beside needed": "import no_such_library, numpy as np",
    "missing star": "from no_such_library import *",
    "prompt": 'name = input("Your name: ")',
    "plot": "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    "endless loop": "while True:\n    pass",
    "long training": "m, b, h = gradient_descent(np.arange(9), np.arange(9), 1e-9, 10**9)",
    "exit": "import sys\nsys.exit(1)",
    "hard exit": "import os\nos._exit(0)",
    "heavy printing": 'for i in range(10**9):\n    print("step", i)',
    "memory hog": "hoard = []\nwhile True:\n    hoard.append(bytearray(10**7))",
    "name reused": "mse = mse(np.ones(2), np.zeros(2))\nrmse = 3.5\ncost, mae = 1, 2",
    "name as loop variable": "for cost in [1, 2]:\n    print(cost)",
    "name deleted": "del predict",
    "builtin reused": "sum = 0\nlen = 3\nabs = -1",
    "module name reused": "np = 5",
    "library function": "from sklearn.metrics import mean_squared_error as mse",
    "library alias": "from sklearn import metrics\nmae = metrics.mean_absolute_error",
    "stub again": 'def cost(x, y, m, b):\n    """TODO"""\n    raise NotImplementedError',
    "blank again": 'explanation = ""',
    "open bracket": "print(np.mean([1, 2]",
    "open string": 'note = """never closed',
    "python 2": 'print "hello"',
    "prose": "This isn't code, it's a note.",
    "broken scratch function": "def scratch(:\n    return 1",
    "stray indent": "x = 1\n    y = 2",
    "stray return": "return 5",
    "failed assertion": "assert predict(1, 1, 1) == 5",
    "seed assigned": "import random\nnp.random.seed = random.seed = 42",
    "library function assigned": "np.mean = np.mean([1, 2])",
    "module name reused for an array": "np = np.ones(3)",
    "no-break space": "\u00a0x = 1",
    "strict numpy": 'np.seterr(all="raise")',
    "otter": 'import otter\ngrader = otter.Notebook()\ngrader.check("cost")',
    "main guard": 'if __name__ == "__main__":\n    while input():\n        pass',
}


@pytest.mark.parametrize("form", [script, notebook])
@pytest.mark.parametrize("where", ["first", "last"])
def test_all_accidents_at_once(grade, form, where):
    accidents = list(ACCIDENTS.values())
    result = grade(form(accidents + cells() if where == "first" else cells() + accidents))
    assert (losses(result), result.total) == ([], FULL)
    assert part(result, "explanation").answer == "It misses by about 28,000 dollars."


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    insertions=st.lists(
        st.tuples(st.sampled_from(sorted(ACCIDENTS)), st.integers(0, 12)), max_size=8
    ),
    order=st.permutations(range(11)),
    form=st.sampled_from([script, notebook]),
    has_mistake=st.booleans(),
)
def test_any_mix_of_accidents_leaves_the_grade(grade, insertions, order, form, has_mistake):
    halved = "def cost(x, y, m, b):\n    return np.mean((predict(x, m, b) - y) ** 2) / 2"
    clean = cells(cost=halved) if has_mistake else cells()
    parts = [clean[position] for position in order]
    for name, position in insertions:
        parts.insert(position, ACCIDENTS[name])
    result = grade(form(parts))
    assert (losses(result), result.total) == ((["cost"], 83) if has_mistake else ([], FULL))
    assert named(result, "cost") == (["halved"] if has_mistake else [])


MSE = "def mse(y_true, y_pred):\n    return np.mean((y_true - y_pred) ** {})\n"
DEPENDENCIES = {
    "constant further down": [MSE.format("POWER"), "POWER = BASE + 1", "BASE = 1"],
    "list filled later": ["powers = []", MSE.format("powers[0]"), "powers.append(2)"],
    "alias changed": ["a = {}", "b = a", "b['p'] = 2", MSE.format("a['p']")],
    "set by a function": ["def init():\n    global P\n    P = 2", "print(init())", MSE.format("P")],
    "class patched": ["class C:\n    p = 1", "C.p = 2", MSE.format("C.p")],
    "under a main guard": ['if __name__ == "__main__":\n    P = 2', MSE.format("P")],
    "under a main guard in a block": [
        'try:\n    if __name__ == "__main__" and True:\n        P = 2\nfinally:\n    pass',
        MSE.format("P"),
    ],
    "object that refuses to be looked at": [
        "class Square(dict):\n    __getattr__ = dict.__getitem__\n"
        "    __call__ = lambda _, x: x * x",
        "square = Square()\ndef mse(a, b):\n    return np.mean(square(a - b))",
    ],
    "after its globals were cleared": ["globals().clear()", IMPORTS, MSE.format(2)],
    "by exec": ['exec("P = 2")', MSE.format("P")],
    "from a written file": [
        'open("p.txt", "w").write("2")',
        'P = int(open("p.txt").read())',
        MSE.format("P"),
    ],
    "from data on another machine": [
        'import pandas as pd\nrows = len(pd.read_csv("C:/Users/s001/houses.csv"))',
        MSE.format("rows"),
    ],
    "from its own copy of the data, made once": [
        "import os, shutil\nshutil.copy('data/houses.csv', 'houses.csv')",
        "if not os.path.exists('clean/houses.csv'):\n"
        "    os.mkdir('clean')\n    open('clean/houses.csv', 'w').write('2')",
        "P = int(open('clean/houses.csv').read()) * ('houses.csv' in os.listdir())",
        MSE.format("P"),
    ],
    "after an endless loop on it": ["P = [2]", "while True:\n    P.sort()", MSE.format("P[0]")],
    "after a crash on it": ["import os\nP = [2]", "os._exit(P[0])", MSE.format("P[0]")],
    "after a hog on it": ["P = [2]", "while True:\n    P += P", MSE.format("P[0]")],
    "after a failure in its block": [
        'try:\n    open("/nowhere")\n    from operator import pow as raised\nfinally:\n    pass',
        "def mse(a, b):\n    return np.mean(raised(a - b, 2))",
    ],
    "lambda": ["mse = lambda a, b: np.mean((a - b) ** 2)"],
    "partial": [
        "from functools import partial\ndef power(a, b, p):\n    return np.mean((a - b) ** p)",
        "mse = partial(power, p=2)",
    ],
    "factory": ["def make(p):\n    return lambda a, b: np.mean((a - b) ** p)", "mse = make(2)"],
    "corrected further down": [MSE.format(3), MSE.format(2)],
    "stub, then lambda": ["def mse(a, b):\n    pass", "mse = lambda a, b: np.mean((a - b) ** 2)"],
    "own helper with a library's name": [
        MSE.format(2).replace("mse", "mean_squared_error"),
        "def mse(a, b):\n    return mean_squared_error(a, b)",
        "from sklearn.metrics import mean_squared_error",
    ],
    "annotated with a missing library": [
        "import torch\ndef mse(a: torch.Tensor, b):\n    return np.mean((a - b) ** 2)"
    ],
    "timed cell": ["%%time\n" + MSE.format(2)],
    "timed cell, exported": [f"get_ipython().run_cell_magic('time', '', {MSE.format(2)!r})"],
    "indented cell": ["  def mse(a, b):\n      return np.mean((a - b) ** 2)"],
    "written module": ["%%writefile mine.py\nP = 2", "from mine import P", MSE.format("P")],
    "progress bar and pause": [
        "import time\nfrom tqdm.notebook import tqdm\nfrom numba import njit",
        "@njit\ndef mse(a, b):\n    time.sleep(60)\n"
        "    return sum(d * d for d in tqdm(a - b)) / len(a)",
    ],
}


@pytest.mark.parametrize("name", DEPENDENCIES)
def test_what_an_answer_depends_on_is_run(grade, name):
    result = grade(notebook([IMPORTS, *DEPENDENCIES[name]]), only="mse")
    assert result.total == 7, (feedback(result, "mse"), result.notes)


HALVED = "def cost(x, y, m, b):\n    return np.mean((m * x + b - y) ** 2) / {}"


@pytest.mark.parametrize(
    "parts",
    [
        ["class C:\n    half = 2", "setattr(C, 'half', 1)", HALVED.format("C.half")],
        [
            "import itertools\ncount = itertools.count(2, -1).__next__",
            "count()",
            "N = count()",
            HALVED.format("N"),
        ],
        [
            "from decimal import getcontext, setcontext, Context",
            "setcontext(Context(1))",
            HALVED.format("min(2, getcontext().prec)"),
        ],
        [
            "class S:\n    go = []",
            "S.go.append(1)",
            HALVED.format("1").replace("return", "while not S.go: pass\n    return"),
        ],
    ],
)
def test_a_skipped_statement_never_passes_for_a_known_mistake_or_a_hang(grade, parts):
    assert grade(notebook([IMPORTS, *parts]), only="cost").total == 12


def test_state_left_by_one_exercise_costs_no_other_in_the_whole_file(grade):
    mae = "def mae(a, b):\n    return np.mean(abs(a - b) ** settings['p'])"
    rmse = "def rmse(a, b):\n    settings['p'] = 2\n    return 0"
    parts = ["settings = {}", "settings.update(p=1)", *cells(mae=mae, rmse=rmse)]
    assert losses(grade(script(parts))) == ["rmse"]


def test_a_later_class_of_the_same_name_does_not_replace_the_librarys(grade):
    assert losses(grade(script([*cells(), "class LinearRegression:\n    slope = 0"]))) == []


def test_a_later_wrong_definition_counts(grade):
    assert losses(grade(script([*cells(), MSE.format(3)]))) == ["mse"]


BROKEN = [
    "def cost(x, y, m, b)\n    return 1",
    "def cost(x, y, m, b):\n    return np.mean((m * x + b - y) ** 2",
    'def cost(x, y, m, b):\n    """Never closed\n    return 1',
    "def cost(x, y, m, b):\n    total = 0\n      return total",
    "def cost(x, y, m, b):\nreturn 1",
    'def cost(x, y, m, b):\n    print "cost"',
    "def cost(x, y, m, b):\n    return np.mean(... ** 2) ...",
]


@pytest.mark.parametrize("form", [script, notebook])
@pytest.mark.parametrize("broken", BROKEN)
def test_a_syntax_error_costs_one_exercise(grade, form, broken):
    documented = 'def mae(a, b):\n    """Text\nat the margin.\n"""\n    return np.mean(abs(a - b))'
    result = grade(form(cells(cost=broken, mae=documented)))
    assert losses(result) == ["cost"]
    assert named(result, "cost") == ["syntax_error"]
    assert ("cell 3, line " if form is notebook else "line ") in feedback(result, "cost")


def test_notes_name_what_was_skipped_with_cell_and_line(grade):
    result = grade(notebook(["x = 1\n!ls", "while True:\n    pass", *cells()]))
    notes = "\n".join(result.notes)
    assert "cell 1, line 2: !ls" in notes
    assert "cell 2, line 1: while True:" in notes


def test_a_failed_import_is_shown_with_the_name_that_it_left_missing(grade):
    answer = "from statsmodelz import square\ndef mse(a, b):\n    return np.mean(square(a - b))"
    result = grade(notebook(cells(mse=answer)))
    assert losses(result) == ["mse"]
    assert "No module named 'statsmodelz'" in feedback(result, "mse")
    (note,) = result.staff_notes
    assert "imports statsmodelz, which is not installed" in note


def test_staff_hear_nothing_of_a_missing_library_that_cost_nothing(grade):
    assert not grade(notebook(["import statsmodelz", *cells()])).staff_notes
    assert not grade(notebook(["import statsmodelz", *cells(mse="def mse(a, b): 0")])).staff_notes


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (RIGHT["mae"].replace("mae", "MAE"), "Is MAE meant to be it?"),
        ("def outer():\n    def mae(a, b):\n        return 1", "is indented"),
        ("mae = 3.5", "should be a function"),
        ("", "mae is not defined"),
    ],
)
def test_a_missing_answer_is_explained(grade, answer, advice):
    result = grade(script(cells(mae=answer)))
    assert losses(result) == ["mae"]
    assert advice in feedback(result, "mae")


@pytest.mark.parametrize(
    "parts",
    [
        ["explanation = 'It doesn't miss by much'"],
        ['explanation = """\n\n"""\n# It doesn\'t miss by much'],
        ['explanation = ""', {"cell_type": "markdown", "source": "It doesn't miss by much"}],
    ],
)
def test_a_misplaced_written_answer_still_reaches_staff(grade, parts):
    result = grade(notebook([RIGHT["predict"], *parts]), only="explanation")
    assert "doesn't miss by much" in part(result, "explanation").answer
    assert result.status == "pending"


def test_code_beside_a_blank_string_is_no_written_answer(grade):
    result = grade(notebook([f"{RIGHT['predict']}\nexplanation = ''"]), only="explanation")
    assert part(result, "explanation").answer == ""
