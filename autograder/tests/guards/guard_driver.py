"""Holds one grader, as the user that started it, and grades what arrives on standard input."""

import pickle
import sys
from dataclasses import replace
from pathlib import Path

from gradeline.course.assignment import load_assignment
from gradeline.pool import warm_server
from gradeline.pool.grader import Grader


def reply(value):
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.flush()


folder, guards, protected = pickle.load(sys.stdin.buffer)
assignment = load_assignment(Path(folder))
if not guards:
    warm_server._INHERITED += ("LMS_TOKEN", "COURSE_FOLDER")
    assignment = replace(assignment, preload=("guards_off",))
with Grader(assignment, jobs=1, guards=guards, protected=protected) as grader:
    reply("ready")
    while sys.stdin.buffer.peek():
        files, options = pickle.load(sys.stdin.buffer)
        reply(grader.grade(files, **options))
