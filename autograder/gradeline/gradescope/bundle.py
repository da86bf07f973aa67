"""The zip that an instructor uploads: two scripts, the engine, its pins and one assignment."""

import json
import re
from dataclasses import replace
from pathlib import Path

from gradeline.core.archive import Files, list_path
from gradeline.core.results import grader_error
from gradeline.core.results_json import to_results_json
from gradeline.core.zipping import reproducible_zip
from gradeline.course.assignment import Assignment, kit

# What grading imports, and all that those libraries require on any supported Python.
GRADING_LIBRARIES = """
    cloudpickle contourpy cycler exceptiongroup fonttools iniconfig joblib kiwisolver landlock
    matplotlib narwhals numpy packaging pandas pillow pluggy pygments pyparsing pyseccomp pytest
    python-dateutil pytz scikit-learn scipy six threadpoolctl tomli typing-extensions tzdata
""".split()  # noqa: SIM905

_SCRIPTS = ("setup.sh", "run_autograder")
_NOT_ENGINE = {"kit", "gradebook", "commands", "cli.py", "__main__.py"}


def make_bundle(assignment: Assignment) -> bytes:
    """The same sources always give the same bytes."""
    here = Path(__file__).parent
    files: Files = {name: (here / name).read_text().encode() for name in _SCRIPTS}
    files["requirements.txt"] = "".join(f"{line}\n" for line in requirements(assignment)).encode()
    fault = replace(grader_error(""), staff_notes=())
    files["fault.json"] = json.dumps(to_results_json(fault)).encode()
    for member in list_path(here.parent):
        if member.name.endswith(".py") and member.name.partition("/")[0] not in _NOT_ENGINE:
            files[f"engine/gradeline/{member.name}"] = member.read()
    files |= assignment.course_files()
    return reproducible_zip(files, compress=True, executable=_SCRIPTS)


def requirements(assignment: Assignment) -> list[str]:
    """A version that the assignment gives wins. A bare name gets our pin, if we have one."""
    pins: dict[str, list[str]] = {}
    for line in (kit() / "constraints.txt").read_text().splitlines():
        pins.setdefault(_name(line), []).append(line)
    lines = {name: pins[name] for name in GRADING_LIBRARIES}
    for library in map(str.strip, assignment.libraries):
        name = _name(library)
        lines[name] = pins.get(name, [library]) if re.fullmatch(r"[\w.-]+", library) else [library]
    return [line for group in lines.values() for line in group]


def _name(requirement: str) -> str:
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement)[0]).lower()
