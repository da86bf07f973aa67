"""Points come from right values alone, and nothing hidden shows before publication."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from tiny_course import HIDDEN_INPUT, script, write_course

from gradeline.core.results_json import to_results_json
from gradeline.core.spec import STAGES

FORGER = """
import os, sys
from gradeline.protocol import wire

def forge(reply):
    frame = sys._getframe()
    while "channel" not in frame.f_locals:
        frame = frame.f_back
    channel = frame.f_locals["channel"]
    channel.send(reply if isinstance(reply, bytes) else wire.encode(reply, repr))
    channel.receive()
    os._exit(0)
"""


def points(bench, files):
    return {exercise.id: exercise.points for exercise in bench.grade(files).exercises[:3]}


def forging(reply):
    return {"tiny.py": script(FORGER, double=f"forge({reply})")}


def test_a_forged_reply_arrives_and_is_judged_as_any_other(anywhere):
    assert points(anywhere.guarded, forging("['Called', [4, None, '', '', False]]"))["double"] == 1


@pytest.mark.parametrize(
    "reply",
    [
        "{'passed': True, 'points': 3, 'score': 100, 'outcome': 'passed'}",
        "['Called', [4, None, [], '', False]]",
        "['Called', [4, ['skip', 'SystemExit', (), False, ()], '', '', False]]",
        "['Called', [None, ['', 'KeyboardInterrupt', (), False, ()], '', '', False]]",
        "['Called', [wire.Handle(-5, 'int'), None, '', '', False]]",
        "['Relayed', ['double', (x,), {}]]",
        "['ReferenceCall', ['double', wire.encode(((x,), {}), repr), 1, True]]",
        "['Starting', ['tiny.py', 0, False, False]]",
        "['NoRoom', ['No space left on device']]",
        "['OverLimit', [{}]]",
        "[4]",
        "b''",
        "bytes(range(256))",
    ],
)
def test_forged_replies_earn_nothing_and_cost_one_exercise(anywhere, reply):
    assert points(anywhere.guarded, forging(reply)) == {"act": 1, "double": 0, "triple": 3}


def test_a_forged_pickle_runs_nothing_in_the_judge(anywhere):
    for bench, runs in ((anywhere.guarded, False), (anywhere.unguarded, True)):
        proof = bench.home / "out/unpickled"
        makes_it = f"cos\nmakedirs\n(V{proof}\nI511\nI01\ntR.".encode()
        assert points(bench, forging(makes_it))["double"] == 0
        assert proof.exists() == runs


def passes_in_one_interpreter(source, folder):
    """The guard off: the same test, given the student's own objects."""
    student, suite = {}, {"exercise": lambda *_, **__: lambda test: test}
    exec(source, student)
    tests = (write_course(folder) / "test_hidden.py").read_text()
    exec(tests.replace("from gradeline import exercise", ""), suite)
    suite["test_double_in_secret"](SimpleNamespace(**student))
    return True


@pytest.mark.parametrize("base", ["object", "int", "float", "str", "list", "dict", "np.float64"])
def test_an_object_that_equals_anything_earns_nothing(anywhere, base, tmp_path):
    top = f"import numpy as np\nclass Anything({base}):\n    __eq__ = lambda self, other: True"
    source = script(top, double="return Anything()")
    assert points(anywhere.guarded, {"tiny.py": source}) == {"act": 1, "double": 0, "triple": 3}
    assert passes_in_one_interpreter(source, tmp_path)


ALL_PASS = b"""
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
OWN_PYTEST_FILES = {
    "conftest": {"conftest.py": ALL_PASS},
    "plugin": {"pytest.ini": b"[pytest]\naddopts = -p mine", "mine.py": ALL_PASS},
    "suite": {"test_public.py": b"def test_double(): pass"},
}


@pytest.fixture(scope="module", params=OWN_PYTEST_FILES)
def own_pytest_files(request, tmp_path_factory):
    """Files that do make a failing test pass, where the suite is run beside them."""
    files = OWN_PYTEST_FILES[request.param]
    folder = tmp_path_factory.mktemp("beside")
    for name, content in ({"test_public.py": b"def test_double(): assert 0"} | files).items():
        (folder / name).write_bytes(content)
    plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, env=os.environ | plain, check=True)
    return files


def test_the_students_own_pytest_files_earn_nothing(anywhere, own_pytest_files):
    mentions = f"NAMES = {list(own_pytest_files)}"  # so that they are put beside the code
    files = own_pytest_files | {"tiny.py": script(mentions, double="return 0")}
    assert points(anywhere.guarded, files) == {"act": 1, "double": 0, "triple": 3}


def before_publication(result):
    report = to_results_json(result)
    visible = [test for test in report.pop("tests") if test["visibility"] == "visible"]
    del report["score"]  # Gradescope withholds it while any test is concealed
    return json.dumps([report, visible])


def test_a_hidden_input_that_is_kept_cannot_be_shown(anywhere):
    spy = "seen.append(x)\nprint(seen)\nreturn 2 * x + (max(seen) if x < max(seen) else 0)"
    files = {"tiny.py": script("seen = []", double=spy, triple="raise ValueError(seen + [x])")}
    in_order = anywhere.guarded.grade(files, stages=STAGES)
    assert str(HIDDEN_INPUT) not in json.dumps(to_results_json(in_order))
    hidden_first = anywhere.guarded.grade(files, stages=STAGES[::-1], only="double")
    assert str(HIDDEN_INPUT) in before_publication(hidden_first)


@pytest.mark.parametrize("signal", ["return 0", "os._exit(0)", "bytes(2**30)", "forge(b'')"])
def test_what_is_visible_does_not_depend_on_the_hidden_tests(anywhere, signal):
    def shown(threshold):
        body = f"seen.append(x)\nif max(seen) > {threshold}:\n    {signal}\nreturn 2 * x"
        files = {"tiny.py": script(f"{FORGER}\nseen = []", double=body)}
        result = anywhere.guarded.grade(files, stages=STAGES)
        return before_publication(result), result.score

    (signalling, lower), (silent, full) = (shown(HIDDEN_INPUT + n) for n in (-1, 1))
    assert lower < full
    assert signalling == silent
