"""`gradeline feedback`."""

from pathlib import Path

import click

from gradeline.core.errors import UserError

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option("--out", required=True, type=_PATH, metavar="FILE.zip", help="The zip to upload.")
def feedback(folder: Path, out: Path) -> None:
    """Pack each student's feedback for the LMS that the work came from."""
    from gradeline.gradebook.returning.steps import write_feedback

    if out.suffix.lower() != ".zip" or out.is_dir():
        raise UserError(f"--out must name a zip file, such as feedback.zip, not {out}.")
    write_feedback(folder, out)
