"""`gradeline export`."""

from pathlib import Path

import click

from gradeline.errors import UserError
from gradeline.wording import printable

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.argument("gradebook", type=_PATH)
@click.option("--column", required=True, metavar="NAME", help="The column to fill.")
@click.option("--out", required=True, type=_PATH, metavar="FILE", help="The file to upload.")
@click.option("--overwrite", is_flag=True, help="Replace cells that already hold something.")
@click.option("--scale", is_flag=True, help="Rescale to the column's maximum.")
@click.option("--id-column", metavar="NAME", help="The column that has the students' ids.")
def export(
    folder: Path,
    gradebook: Path,
    column: str,
    out: Path,
    overwrite: bool,
    scale: bool,
    id_column: str | None,
) -> None:
    """Fill one column of your LMS's gradebook with the grades in DIR."""
    from gradeline.atomic import write_atomically
    from gradeline.gradebook.export import Standing, fill_gradebook
    from gradeline.gradebook.grades import Gradebook
    from gradeline.gradebook.marks import MARKS_NAME
    from gradeline.gradebook.store import STORE_NAME, open_store
    from gradeline.results import add_points
    from gradeline.spec import Exercise

    if not (folder / STORE_NAME).is_file():
        raise UserError(f"{folder} holds no grades. Give the --out folder of `gradeline grade`.")
    ours = (STORE_NAME, MARKS_NAME, "grades.csv", "report.html")
    if out.is_dir() or out.resolve() in [(folder / name).resolve() for name in ours]:
        raise UserError(f"{out} cannot be replaced. Choose another --out file.")
    with open_store(folder) as store:
        if not store.setting("finished"):
            raise UserError(f"Grading into {folder} did not finish. Run `gradeline grade` again.")
        exercises = [Exercise(**fields) for fields in store.setting("exercises")]
        book = Gradebook(store, exercises)
        book.read_marks()
        standings = [
            Standing(g.record.student, g.status, g.result.total) for g in book.grades(outline=True)
        ]
        owner, unpublished = store.setting("owner"), store.setting("unpublished")
    points = add_points(exercise.points for exercise in exercises)
    filled = fill_gradebook(
        gradebook, column, standings, points, id_column=id_column, overwrite=overwrite, scale=scale
    )
    write_atomically(out, filled.content)

    lines = [f"{owner['name']}, from {owner['course']}: {folder}"]
    for reason, students in filled.left.items():
        lines += ["", f"{reason}:", *(f"  {student}" for student in students)]
    same = f" Cells that were already right: {filled.same}." if filled.same else ""
    lines += ["", f"Wrote {out}. Cells filled in {filled.heading}: {filled.count}.{same}"]
    if unpublished:
        lines.append(
            "It has your latest marks. To bring them into grades.csv and the feedback pages, "
            "run `gradeline grade` again."
        )
    click.echo(printable("\n".join(lines)))
