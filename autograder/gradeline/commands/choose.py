"""`gradeline choose`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("student")
@click.argument("attempt")
@click.option("--alone", is_flag=True, help="Leave the rest of the student's group as it is.")
@click.option("--marker", metavar="NAME", help="Who chose. Default: your login.")
def choose(folder: Path, student: str, attempt: str, alone: bool, marker: str | None) -> None:
    """Say which of a student's attempts counts.

    ATTEMPT is a number from `gradeline history`, or `latest`.
    """
    from gradeline.gradebook.applying import apply_choice

    apply_choice(folder, student, attempt, alone=alone, marker=marker)
