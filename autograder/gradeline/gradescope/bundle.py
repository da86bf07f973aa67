"""The zip that an instructor uploads: two scripts, the engine, its pins and one assignment."""

import json
from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from gradeline.core.archive import Files, list_path
from gradeline.core.results import grader_error
from gradeline.core.results_json import to_results_json
from gradeline.core.zipping import reproducible_zip
from gradeline.course.assignment import Assignment, kit
from gradeline.course.libraries import library_name, parse_requirement

# What grading imports, and all that those libraries require on any supported Python.
GRADING_LIBRARIES = """
    cloudpickle contourpy cycler exceptiongroup fonttools iniconfig joblib kiwisolver landlock
    matplotlib narwhals numpy packaging pandas pillow pluggy pygments pyparsing pyseccomp pytest
    python-dateutil pytz scikit-learn scipy six threadpoolctl tomli typing-extensions tzdata
""".split()  # noqa: SIM905

# And what reads solution.ipynb.
NOTEBOOK_LIBRARIES = """
    attrs fastjsonschema jsonschema jsonschema-specifications jupyter-core jupytext markdown-it-py
    mdit-py-plugins mdurl nbformat platformdirs pyyaml referencing rpds-py traitlets
""".split()  # noqa: SIM905

# And what runs a notebook for otter's or nbgrader's tests.
IPYTHON_LIBRARIES = """
    asttokens decorator executing ipython ipython-pygments-lexers jedi matplotlib-inline parso
    pexpect prompt-toolkit psutil ptyprocess pure-eval pyyaml stack-data traitlets wcwidth
""".split()  # noqa: SIM905

# A table's `.style` needs these, and every Jupyter has them.
_STYLE_LIBRARIES = ("jinja2", "markupsafe")

_SCRIPTS = ("setup.sh", "run_autograder")
_NOT_ENGINE = {"kit", "gradebook", "marking", "commands", "cli.py", "__main__.py"}


def make_bundle(assignment: Assignment) -> bytes:
    """The same sources always give the same bytes."""
    here = Path(__file__).parent
    files: Files = {name: (here / name).read_text().encode() for name in _SCRIPTS}
    files["requirements.txt"] = "".join(f"{line}\n" for line in requirements(assignment)).encode()
    fault = replace(grader_error(""), staff_notes=())
    files["fault.json"] = json.dumps(to_results_json(fault)).encode()
    files |= engine_files() | assignment.course_files()
    return reproducible_zip(files, compress=True, executable=_SCRIPTS)


def engine_files() -> Files:
    """The part of Gradeline that grades."""
    return {
        f"engine/gradeline/{member.name}": member.read()
        for member in list_path(Path(__file__).parents[1])
        if member.name.endswith(".py") and member.name.partition("/")[0] not in _NOT_ENGINE
    }


def requirements(assignment: Assignment, also: Sequence[str] = ()) -> list[str]:
    """A version that the assignment gives wins. A bare name gets our pin, if we have one."""
    pins: dict[str | None, list[str]] = {}
    for line in (kit() / "constraints.txt").read_text().splitlines():
        pins.setdefault(library_name(line), []).append(line)
    own = [line.strip() for line in assignment.libraries]
    named, also = set(map(library_name, own)), (*also, *_STYLE_LIBRARIES)
    if assignment.peer_tests:
        needed = GRADING_LIBRARIES + IPYTHON_LIBRARIES
        if any(one and one.specifier for one in map(parse_requirement, own)):
            # Grading needs none of the rest, so any version that fits will do.
            return _fitted_to(own, needed) + sorted({*also} - {*needed, *named})
    else:
        needed = GRADING_LIBRARIES + NOTEBOOK_LIBRARIES * (assignment.solution.suffix == ".ipynb")
    lines = [pin for name in (*needed, *also) if name not in named for pin in pins[name]]
    for line in own:
        lines += pins.get(canonicalize_name(line), [line])
    return lines


def _fitted_to(own: list[str], needed: list[str]) -> list[str]:
    """Another grader's versions may be years old, and would clash with our pins of the rest."""
    ours = filter(None, map(parse_requirement, metadata.requires("gradeline") or ()))
    oldest = {name: one for one in ours if (name := canonicalize_name(one.name)) in needed}

    def is_too_old(line: str) -> bool:
        wanted, floor = (
            parse_requirement(line),
            oldest.get(canonicalize_name(library_name(line) or "")),
        )
        caps = [s for s in wanted.specifier if s.operator[0] in "=~<"] if wanted else []
        return any(floor and cap.version.rstrip(".*") not in floor.specifier for cap in caps)

    return [*map(str, oldest.values()), *(line for line in own if not is_too_old(line))]
