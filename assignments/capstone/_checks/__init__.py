"""The code that checks your answers is in engine.zip. Leave it zipped."""

import importlib.util
import os
import subprocess
import sys
import zipfile

_here = os.path.dirname(os.path.abspath(__file__))
if zipfile.is_zipfile(os.path.dirname(_here)):  # the upload to Colab
    with zipfile.ZipFile(os.path.dirname(_here)) as _files:  # but never over a file of yours
        _files.extractall(members=[n for n in _files.namelist() if not os.path.exists(n)])
    _here = os.path.abspath("_checks")
    importlib.invalidate_caches()

__path__ = [os.path.join(_here, "engine.zip")]
if not os.path.isfile(__path__[0]):
    raise ImportError("_checks/engine.zip is missing. Copy it from a fresh handout.")


def start():
    """Gives the notebook its `grader`."""
    sys.path[:] = [entry for entry in sys.path if not entry.startswith("capstone_colab")]
    if not importlib.util.find_spec("otter"):
        if "google.colab" not in sys.modules:
            raise ImportError("Run `%pip install -r requirements.txt` in a new cell first.")
        print("Installing what the handout needs.")
        subprocess.check_call([sys.executable, "-m", "pip", "install", "-qr", "requirements.txt"])
        importlib.invalidate_caches()
    from .gradeline.checks import notebook

    return notebook.start()


def pytest_configure(config):
    from .gradeline.checks.launch import add_checks_to_pytest

    add_checks_to_pytest(config)
