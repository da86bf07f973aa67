"""A handout's files, in memory."""

import re
from pathlib import Path
from typing import Any

import jinja2

from gradeline.checks.launch import ENGINE
from gradeline.checks.local import RECORDING
from gradeline.core.archive import Files
from gradeline.core.errors import UserError
from gradeline.core.points import add_points
from gradeline.core.zipping import reproducible_zip
from gradeline.course.assignment import Assignment
from gradeline.course.review import handout_complaints
from gradeline.handout.engine import checking_code
from gradeline.handout.illustrations import shown_pictures
from gradeline.handout.ipynb import make_notebook
from gradeline.handout.record import as_text, record

PYTEST_SETTINGS = ".pytest.ini"

_TEXTS = jinja2.Environment(
    loader=jinja2.PackageLoader("gradeline.handout", "texts"),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)


def build_handout(
    assignment: Assignment, recording: dict[str, Any] | None = None, engine: bytes | None = None
) -> Files:
    """`recording` and `engine` are those of an earlier build, to use in place of new ones."""
    if complaints := handout_complaints(assignment):
        raise UserError("\n".join(complaints))
    spec = assignment.spec
    checks = checking_code(assignment) | ({ENGINE: engine} if engine else {})
    recording = recording or record(assignment)
    public = recording["public_points"]
    hidden = {e.id: add_points([e.points, -public[e.id]]) for e in spec.exercises}
    colab_zip = f"{spec.stem}_colab.zip"

    def text(name: str, **values: Any) -> bytes:
        template = _TEXTS.get_template(f"{name}.jinja")
        shared: dict[str, Any] = {
            "spec": spec,
            "libraries": assignment.libraries,
            "colab_zip": colab_zip,
        }
        shared["own_modules"] = [module.path for module in spec.modules if module.has_todo]
        return template.render(
            shared, public_points=public, hidden_points=hidden, **values
        ).encode()

    support = checks | _data(assignment) | {RECORDING: as_text(recording).encode()}
    support["_checks/__init__.py"] = text("checks_package.py", engine=ENGINE)
    support["requirements.txt"] = text("requirements.txt")
    files = support | {"README.md": text("README.md"), PYTEST_SETTINGS: text("pytest.ini")}
    files[f"{spec.stem}.py"] = spec.template.encode()
    files[f"{spec.stem}.ipynb"] = make_notebook(assignment, text("set_up.py").decode()).encode()
    supplied = shown_pictures(assignment) | {m.path: m.text.encode() for m in spec.modules}
    supplied |= {name: path.read_bytes() for name, path in assignment.files.items()}
    # Not compressed, so that drift can be checked with another zlib.
    # On Colab, the set-up cell that students got from Gradeline 0.1.0 needs a folder `tests`.
    files[colab_zip] = reproducible_zip(support | supplied | {"tests/": b""}, compress=False)
    _require_room(assignment, supplied, files)
    return dict(sorted((files | supplied).items()))


def _require_room(assignment: Assignment, supplied: Files, ours: Files) -> None:
    """In any case of letters, as on Windows and macOS."""
    taken = {name.lower() for name in ours} | {"data"}
    for name in supplied:
        if name.lower() in taken or name.startswith("_checks/"):
            raise UserError(
                f"{assignment.folder / 'assignment.toml'}: the handout has its own {name}. "
                "Rename yours, or take it out of files."
            )


def _data(assignment: Assignment) -> Files:
    """With what the README and the notices beside each file say of it."""
    files = {f"data/{name}": path.read_bytes() for name, path in assignment.data.items()}
    credits = []
    licences: dict[str, None] = {}
    notices: dict[str, None] = {}
    for name, path in assignment.data.items():
        readme, notice = (_read(path.with_name(n)) for n in ("README.md", "NOTICES.txt"))
        if section := _section(readme, re.escape(name)):
            credits.append(section)
            licences[_section(readme, "Licen[cs]es?")] = None
        if name in notice:
            notices[notice] = None
    if credits:
        sections = filter(None, ["# The data", *credits, *licences])
        files["data/README.md"] = "\n\n".join(sections).encode() + b"\n"
    if notices:
        files["data/NOTICES.txt"] = "\n\n".join(notices).encode()
    return files


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig") if path.is_file() else ""


def _section(readme: str, heading: str) -> str:
    found = re.search(rf"(?ms)^## {heading}\n.*?(?=^## |\Z)", readme)
    return found[0].strip() if found else ""
