"""`gradeline export`."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gradeline.core.atomic import write_atomically
from gradeline.core.errors import UserError
from gradeline.core.wording import printable

if TYPE_CHECKING:
    from gradeline.gradebook.ledger.grades import Grade
    from gradeline.gradebook.ledger.store import Store

_PATH = click.Path(path_type=Path)
_CANVAS = (
    "It has only the ids and that column, so Canvas changes no other grade. If the course has a "
    "late policy in Canvas, Canvas deducts from these grades again: use only one late policy."
)
_COMMENTS = (
    "In Moodle, turn on Feedback comments and download the worksheet again. In Blackboard, "
    "download that one column with its comments. Elsewhere, use `gradeline feedback`."
)


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.argument("gradebook", type=_PATH)
@click.option("--column", required=True, metavar="NAME", help="The column to fill.")
@click.option("--out", required=True, type=_PATH, metavar="FILE", help="The file to upload.")
@click.option("--comments", is_flag=True, help="Also fill its comments (Moodle, Blackboard).")
@click.option("--overwrite", is_flag=True, help="Replace grades that are already there.")
@click.option(
    "--replace",
    "words",
    multiple=True,
    metavar="WORD",
    help="Replace cells that hold this word, such as EX (excused).",
)
@click.option("--scale", is_flag=True, help="Rescale to the column's maximum.")
@click.option("--id-column", metavar="NAME", help="The column that has the students' ids.")
@click.option("--roster", type=_PATH, metavar="CSV", help="Ids that the download lacks.")
def export(
    folder: Path,
    gradebook: Path,
    column: str,
    out: Path,
    comments: bool,
    overwrite: bool,
    words: tuple[str, ...],
    scale: bool,
    id_column: str | None,
    roster: Path | None,
) -> None:
    """Fill one column of your LMS's gradebook with the grades in DIR."""
    from gradeline.gradebook.intake.matching import read_students
    from gradeline.gradebook.intake.proposal import propose_roster
    from gradeline.gradebook.intake.roster import Roster
    from gradeline.gradebook.ledger.database import STORE_NAME
    from gradeline.gradebook.ledger.marks_writer import MARKS_NAME
    from gradeline.gradebook.ledger.standings import read_standings
    from gradeline.gradebook.output.comment_column import find_comment_column
    from gradeline.gradebook.output.grade_column import find_column
    from gradeline.gradebook.output.lms_column import Replacing, fill_gradebook

    ours = [folder / name for name in (STORE_NAME, MARKS_NAME, "grades.csv", "report.html")]
    if out.is_dir() or out.resolve() in [path.resolve() for path in (*ours, roster) if path]:
        raise UserError(f"{out} cannot be replaced. Choose another --out file.")
    standings = read_standings(folder, _comment if comments else None)
    students = [standing.student for standing in standings.students]
    if not students:
        raise UserError(f"{folder} holds no grades. Give the --out folder of `gradeline grade`.")
    if roster:
        students = Roster(roster.read_bytes(), str(roster), with_times=False).with_ids(students)
    needs = f"the column {id_column}" if id_column else "a column of ids. Name it with --id-column"
    from_moodle = all(set(student.ids) == {"moodle"} for student in students)
    data = gradebook.read_bytes()
    ids = read_students(data, str(gradebook), needs, id_column, from_moodle=from_moodle)
    if ids.is_canvas and out.resolve() == gradebook.resolve():
        raise UserError(f"{gradebook} would lose its other columns. Choose another --out file.")
    target = find_column(ids, column, standings.points, scale=scale)
    beside = find_comment_column(ids, target.index)
    if comments and not beside:
        raise UserError(f"{gradebook} has no column of comments for {target.heading}. {_COMMENTS}")
    graded = [replace(s, student=new) for s, new in zip(standings.students, students, strict=True)]
    filled = fill_gradebook(
        ids, target, graded, Replacing(overwrite, words), beside if comments else None
    )

    proposal = propose_roster(students, filled.strangers, ids, filled.free_rows)
    notes = [_offer(proposal, out)] if proposal else []
    if not filled.matched:
        advice = "Name the column that has them with --id-column, or give a --roster that has both."
        raise UserError(
            f"No student is in {gradebook}: the grades are for ids such as {students[0].label}. "
            + (notes[0] if notes else advice)
        )
    _write(out, filled.content)

    lines = [f"{standings.source}: {folder}"]
    for reason, listed in filled.listed.items():
        lines += ["", f"{reason}:", *(f"  {student}" for student in listed)]
    same = f" Cells that were already right: {filled.same}." if filled.same else ""
    lines += ["", f"Wrote {out}. Cells filled in {target.heading}: {filled.count}.{same}"]
    if comments:
        lines.append(f"Comments filled: {filled.comments}.")
    elif beside:
        lines.append("To put each student's feedback beside their grade, add --comments.")
    notes += [_CANVAS] if ids.is_canvas else []
    click.echo(printable("\n".join([*lines, *notes, *standings.notes])))


def _comment(store: "Store", grade: "Grade") -> str:
    from gradeline.gradebook.returning.forms import as_comment
    from gradeline.gradebook.returning.packing import feedback_of

    return as_comment(feedback_of(store, grade))


def _offer(proposal: str, out: Path) -> str:
    """Saves a proposed roster beside the upload, but never over one that staff have edited."""
    content = proposal.encode("utf-8-sig")
    suffixes = (f"-{number}" if number > 1 else "" for number in count(1))
    paths = (out.with_name(f"proposed-roster{suffix}.csv") for suffix in suffixes)
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    _write(path, content)
    return (
        f"Brightspace's download has none of the gradebook's ids, so {path} pairs students by "
        f"name. Check it, fill in any blanks, and export again with --roster {path}"
    )


def _write(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
