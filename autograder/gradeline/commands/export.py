"""`gradeline export`."""

from pathlib import Path

import click

from gradeline.core.errors import UserError
from gradeline.core.wording import printable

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
    from gradeline.core.atomic import write_atomically
    from gradeline.gradebook.ledger.marks import MARKS_NAME
    from gradeline.gradebook.ledger.standings import read_standings
    from gradeline.gradebook.ledger.store import STORE_NAME
    from gradeline.gradebook.output.lms_column import fill_gradebook

    ours = (STORE_NAME, MARKS_NAME, "grades.csv", "report.html")
    if out.is_dir() or out.resolve() in [(folder / name).resolve() for name in ours]:
        raise UserError(f"{out} cannot be replaced. Choose another --out file.")
    standings = read_standings(folder)
    filled = fill_gradebook(
        gradebook,
        column,
        standings.students,
        standings.points,
        id_column=id_column,
        overwrite=overwrite,
        scale=scale,
    )
    write_atomically(out, filled.content)

    lines = [f"{standings.source}: {folder}"]
    for reason, students in filled.left.items():
        lines += ["", f"{reason}:", *(f"  {student}" for student in students)]
    same = f" Cells that were already right: {filled.same}." if filled.same else ""
    lines += ["", f"Wrote {out}. Cells filled in {filled.heading}: {filled.count}.{same}"]
    click.echo(printable("\n".join([*lines, *standings.notes])))
