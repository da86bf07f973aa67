"""Makes `python -m pytest` check your answers. You need not read or change this file."""

import sys


def pytest_configure(config):
    sys.path.insert(0, str(config.rootpath))
    from _checks.gradeline.checks.launch import add_checks_to_pytest

    add_checks_to_pytest(config)
