"""Lets otter run the public tests, which are in _checks/suite."""

import os
import sys

from otter.test_files import test_case

sys.path.append(os.getcwd())
from _checks.gradeline.checks.notebook import check

sys.path.pop()

OK_FORMAT = False
name = "wet_days"
PASSED = "Hidden tests decide all the points: 6."


@test_case(name=name, points=1, success_message=PASSED)
def test_answer(env):
    check(name, env)  # not your code: read on for what to fix
