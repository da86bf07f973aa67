"""Lets otter run the public tests, which are in _checks/suite."""

import os
import sys

from otter.test_files import test_case

sys.path.append(os.getcwd())
from _checks.gradeline.checks.notebook import check

sys.path.pop()

OK_FORMAT = False
name = "gas_scatter"
PASSED = "Public tests give 2 of the 6 points. Hidden tests decide the other 4."


@test_case(name=name, points=2.0, success_message=PASSED)
def test_answer(env):
    check(name, env)  # not your code: read on for what to fix
