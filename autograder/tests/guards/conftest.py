"""Each setting in which the guards must hold, paired with the same one without them."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from guard_bench import NOBODY, Bench, Pair, Python

from gradeline.protocol.guards import NO_GUARDS, Guards

pytest.register_assert_rewrite(*(path.stem for path in Path(__file__).parent.glob("guarded_*.py")))

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture(scope="session")
def commons():
    """pytest's own temporary folders are closed to other users."""
    folder = Path(tempfile.mkdtemp(prefix="guard-tests-")).resolve()
    folder.chmod(0o755)
    umask = os.umask(0o022)
    yield folder
    os.umask(umask)
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def python(commons):
    return Python.for_anyone(commons / "python")


@pytest.fixture(scope="session")
def pair_for(commons, python):
    benches = {}

    def bench(*key):
        if key not in benches or benches[key].driver.returncode is not None:
            benches[key] = Bench(Path(tempfile.mkdtemp(dir=commons)), python, *key)
        return benches[key]

    def pair(setting):
        if setting != "user" and os.geteuid() != 0:
            pytest.skip("this setting needs root")
        user = NOBODY if setting == "user" and os.geteuid() == 0 else None
        guards = Guards(landlock=False, user=True) if setting == "gradescope" else Guards()
        both = bench(guards, user), bench(NO_GUARDS, user)
        for one in both:
            one.wait_until_ready()
        return Pair(*both)

    yield pair
    for started in benches.values():
        started.close()


@pytest.fixture(params=["user", "root", "gradescope"])
def anywhere(request, pair_for):
    """Gradescope's setting has a second uid, file modes and seccomp, but no Landlock."""
    return pair_for(request.param)


@pytest.fixture(params=["user", "root"])
def locally(request, pair_for):
    return pair_for(request.param)
