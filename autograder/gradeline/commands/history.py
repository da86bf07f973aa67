"""`gradeline history`."""

from pathlib import Path

import click

from gradeline.core.wording import printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("student")
def history(folder: Path, student: str) -> None:
    """Show a student's attempts, marks and changes of grade."""
    from gradeline.gradebook.ledger.decisions import find_student
    from gradeline.gradebook.ledger.opening import open_store
    from gradeline.gradebook.output.history_text import history_lines

    with open_store(folder) as store:
        click.echo(printable("\n".join(history_lines(store, find_student(store.book, student)))))
