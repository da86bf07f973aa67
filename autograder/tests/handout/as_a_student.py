"""Runs pytest in handouts with Gradeline unimportable, but for each handout's own copy.

Reads [folder, argument, ...] as JSON from each line, and answers [exit code, output]. Each run is
a fork, so that the libraries are imported once.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
sys.path[:] = [entry for entry in sys.path[1:] if not Path(entry, "gradeline/cli.py").exists()]

import pytest  # noqa: E402
import sklearn.linear_model  # noqa: E402, F401

for line in sys.stdin:
    folder, *arguments = json.loads(line)
    with tempfile.TemporaryFile("w+") as output:
        if not os.fork():
            try:
                for descriptor in (1, 2):
                    os.dup2(output.fileno(), descriptor)
                os.chdir(folder)
                code = pytest.main(arguments)
                sys.stdout.flush()
                assert sys.modules["gradeline"].__file__.startswith(folder)
                os._exit(code)
            finally:
                os._exit(99)
        code = os.waitstatus_to_exitcode(os.wait()[1])
        output.seek(0)
        print(json.dumps([code, output.read()]), flush=True)
