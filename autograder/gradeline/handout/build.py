"""A handout's files, in memory."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

import jinja2

from gradeline.checks.local import RECORDING
from gradeline.core.archive import Files
from gradeline.course.assignment import Assignment
from gradeline.handout.engine import checking_code
from gradeline.handout.notebook import make_notebook
from gradeline.handout.record import as_text, record

_TEXTS = jinja2.Environment(
    loader=jinja2.PackageLoader("gradeline.handout", "texts"),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)


def build_handout(assignment: Assignment, recording: dict[str, Any] | None = None) -> Files:
    spec = assignment.spec
    checks = checking_code(assignment.folder)
    recording = recording or record(assignment)
    public_points = recording["public_points"]
    colab_zip = f"{spec.stem}_colab.zip"

    def text(name: str, **values: Any) -> bytes:
        template = _TEXTS.get_template(f"{name}.jinja")
        shared = {"spec": spec, "libraries": assignment.libraries, "colab_zip": colab_zip}
        return template.render(shared, public_points=public_points, **values).encode()

    support = checks | _data(assignment) | {RECORDING: as_text(recording).encode()}
    support["requirements.txt"] = text("requirements.txt")
    for exercise in spec.exercises:
        public = public_points[exercise.id]
        hidden = round(exercise.points - public, 2)
        support[f"tests/{exercise.id}.py"] = text(
            "otter_test.py", exercise=exercise, public=public, hidden=hidden
        )
    files = support | {name: text(name) for name in ("README.md", "conftest.py", "pytest.ini")}
    files[f"{spec.stem}.py"] = spec.template.encode()
    files[f"{spec.stem}.ipynb"] = make_notebook(spec, text("set_up.py").decode()).encode()
    files[colab_zip] = _zipped(support)
    return dict(sorted(files.items()))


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


def _zipped(files: Files) -> bytes:
    """Not compressed, since the bytes would then depend on the system's zlib."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, content)
    return stream.getvalue()
