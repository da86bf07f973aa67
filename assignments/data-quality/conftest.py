"""Makes `python -m pytest` check your answers. You need not read or change this file."""

import gc
import sys


def pytest_configure(config):
    gc.disable()  # this short run is mostly imports, which collecting only slows
    sys.path.insert(0, str(config.rootpath / "_checks"))
    from gradeline.checks import prepare_process

    prepare_process()
    from gradeline.checks.pytest_plugin import Checks

    config.pluginmanager.register(Checks(config))


def pytest_unconfigure():
    gc.freeze()
