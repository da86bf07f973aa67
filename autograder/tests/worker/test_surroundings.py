"""Code from a laptop or from Colab, in a real worker."""

import bz2
import errno
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pytest
from tiny_course import script, write_course

from gradeline.core.wording import exercise_text
from gradeline.course.assignment import load_assignment
from gradeline.pool.grader import Grader
from gradeline.worker.surroundings import save_file

IMPORTS = """
import bz2, glob, gzip, importlib.util, io, os, random, secrets, shutil, sys, tempfile, uuid
import numpy as np, pandas as pd
from pathlib import Path
"""


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def zip_of_seven(stream):
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("n.csv", "7")


BROUGHT = {
    "Mine.CSV": b"7",
    "a/same.csv": b"1",
    "b/same.csv": b"7",
    "n.csv.gz": gzip.compress(b"7"),
    "n.csv.bz2": bz2.compress(b"7"),
    "n.csv.xz": lzma.compress(b"7"),
    "n.zip": saved(zip_of_seven),
    "n.npy": saved(lambda stream: np.save(stream, 7)),
    "n.json": b'{"a": [7]}',
    "matplotlibrc": b"lines.linewidth: 7",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Gives the feedback on `act`, which is empty if its body returns "done"."""
    course = tmp_path_factory.mktemp("course")
    (course / "datasets").mkdir()
    (course / "datasets" / "seven.csv").write_text("7\n")
    with Grader(load_assignment(write_course(course, 'data = ["seven.csv"]')), jobs=1) as grader:

        def run(body, top=""):
            result = grader.grade({"hw.py": script(IMPORTS + top, act=body), **BROUGHT}, only="act")
            assert not result.failure, (result.reason, result.staff_notes)
            return exercise_text(result.exercises[0])

        yield run


def gives(run, code, expected):
    *steps, last = code.split("\n")
    check = f"assert value == {expected!r}, value\nreturn 'done'"
    assert run("\n".join([*steps, f"value = {last}", check])) == ""


@pytest.mark.parametrize(
    "reading",
    [
        r"int(open(r'C:\Users\me\Seven.CSV').read())",
        "int(open(file='/home/me/seven.csv', mode='rb').read())",
        "int(io.open('../seven.csv').read())",
        "int((Path.cwd() / 'Data' / 'SEVEN.csv').read_text())",
        "int(Path('/content/drive/MyDrive/seven.csv').read_bytes())",
        "7 * os.path.exists('/content/seven.csv') * Path('D:/seven.csv').is_file()",
        "np.loadtxt('C:/me/seven.csv')",
        "np.genfromtxt(Path('~/Desktop/seven.csv'))",
        "np.fromfile('/content/seven.csv', sep=',')[0]",
        "np.load('/content/N.npy')",
        "np.loadtxt('/content/n.csv.gz')",
        "int(bz2.open('/content/n.csv.bz2').read())",
        "pd.read_csv('~/seven.csv', header=None).iloc[0, 0]",
        r"pd.read_table(filepath_or_buffer='data\\seven.csv', header=None).iloc[0, 0]",
        "pd.read_json('/content/n.json').iloc[0, 0]",
        *(
            f"pd.read_csv('C:/me/{name}', header=None).iloc[0, 0]"
            for name in ("n.csv.gz", "n.csv.bz2", "n.csv.xz", "n.zip", "mine.csv")
        ),
        "int(open('C:/me/B/same.csv').read())",
        "os.chdir('/content/drive/MyDrive')\nint(open('seven.csv').read())",
        "int(open(glob.glob('/content/data/*.csv')[0]).read())",
        "shutil.copy('/content/seven.csv', 'copy.csv')\nint(open('Copy.csv').read())",
    ],
)
def test_a_path_from_another_machine_is_read(run, reading):
    gives(run, reading, 7)


@pytest.mark.parametrize(
    "code",
    [
        "not os.path.exists('/content/other.csv')",
        "os.makedirs('out/data/deep')\nos.listdir('out/data') == ['deep']",
        "not os.path.exists('Data') and os.listdir('Data') == ['seven.csv']",
        "open('/content/seven (1).csv').read() == '7\\n'",
        "os.listdir('/content/drive/MyDrive/week 3') == ['seven.csv']",
        "from google.colab import files\nfiles.upload() == {'seven.csv': b'7\\n'}",
        "os.remove('n.json')\nnot os.path.exists('n.json')",
        "Path('fold1').mkdir()\nPath('fold1/m').touch()\nnot os.path.exists('fold2/m')",
        "Path('seven.csv').write_text('1')\nopen('data/seven.csv').read() == '7\\n'",
        # As a library that looks for its settings: the name is not one that it was given.
        "look = eval(compile('lambda: os.path.exists(\"/x/matplotlibrc\")', 'lib.py', 'eval'))\n"
        "not look()",
    ],
)
def test_other_lookups_are_not_misled(run, code):
    gives(run, code, True)


@pytest.mark.parametrize(
    "draw",
    [
        "random.seed() or random.random()",
        "random.Random().random()",
        "random.SystemRandom().random()",
        "np.random.seed() or np.random.rand()",
        "np.random.RandomState().rand()",
        "np.random.default_rng().random()",
        "os.urandom(8).hex()",
        "secrets.token_hex(8) + uuid.uuid4().hex",
    ],
)
def test_unseeded_numbers_are_new_in_each_call_and_the_same_in_each_grading(run, draw):
    body = f"def draw():\n    random.seed(1); np.random.seed(1)\n    return {draw}\n"
    body += "a, b = draw(), draw()\nreturn f'{a != b} {a}'"
    first = run(body)
    assert "'True " in first
    assert run(body) == first


def test_an_unseeded_generator_takes_nothing_from_a_seeded_one(run):
    gives(run, "random.seed(1)\nnp.random.default_rng()\nrandom.random()", 0.13436424411240122)


def test_a_library_keeps_real_randomness(run):
    body = "return os.path.basename(tempfile.mktemp(dir='.'))"
    assert run(body) != run(body)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("from tqdm.auto import tqdm\nbar = tqdm([3, 4], desc='a')\nsum(bar) + len(bar)", 9),
        (
            "import tqdm.auto\nwith tqdm.tqdm() as bar: bar.update(1)\nsum(tqdm.trange(4))",
            6,
        ),
        ("from tqdm.contrib import tzip\nlist(tzip([1], [2]))", [(1, 2)]),
        ("from tqdm import tqdm\ntqdm.pandas()\npd.Series([-2]).progress_apply(abs)[0]", 2),
        ("import numba\nnumba.njit(cache=True)(lambda x: x + 1)(1)", 2),
        ("import numba\nlist(numba.vectorize(lambda x: x * 2)([1, 2]))", [2, 4]),
        ("from ipywidgets import interact\ninteract(x=(0, 1))(lambda x: x)(3)", 3),
        ("import plotly.express as px\npx.scatter([1]).update_layout(title='a').show()\n1", 1),
        (
            "from google.colab import drive\ndrive.mount('/content/drive')\nbool(get_ipython())",
            True,
        ),
        ("import plotly\n'plotly' in sys.modules or importlib.util.find_spec('plotly')", None),
    ],
)
def test_a_stand_in_passes_values_on_and_is_hidden_from_libraries(run, code, expected):
    gives(run, code, expected)


@pytest.mark.parametrize(
    "code",
    [
        "import plotly.express as px\nreturn sum(px.data.tips()['tip'])",
        "from numba.typed import List\nitems = List()\nitems.append(1)\nreturn list(items)",
        "import numba\nreturn float(numba.stencil(lambda a: a[0])([1]))",
        "import ipywidgets\nreturn 1 if ipywidgets.Checkbox(False).value else 0",
    ],
)
def test_a_stand_in_gives_no_value_of_its_own(run, code):
    assert "does nothing in grading, so it has no value" in run(code)


def test_top_level_code_can_await(run):
    top = "import asyncio\nparts = await asyncio.gather(*(asyncio.sleep(0, c) for c in 'done'))"
    assert run("return ''.join(parts)", top) == ""


def test_only_a_bad_name_is_passed_over_in_saving(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "a", "a/b", "a/b/c", "x" * 300, "\0", "\ud800"):
        save_file(Path(name), name[:3].encode(errors="replace"))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "a")]

    monkeypatch.setattr(Path, "open", lambda *_: open("/dev/full", "wb"))  # noqa: SIM115
    with pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):
        save_file(Path("b"), b"1")
