"""`gradeline apply`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--marker", metavar="NAME", help="Who filled in marks.csv. Default: your login.")
@click.option(
    "--dismiss",
    "subjects",
    metavar="NAME",
    multiple=True,
    help="Stop repeating the warnings about this student or file.",
)
def apply(folder: Path, marker: str | None, subjects: tuple[str, ...]) -> None:
    """Apply the marks in DIR/marks.csv, and list the grades that changed."""
    from gradeline.gradebook.applying import apply_marks

    apply_marks(folder, marker, subjects)
