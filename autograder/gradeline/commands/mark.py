"""`gradeline mark`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Default: 8642, or any free port if that is in use.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--marker", metavar="NAME", help="Who fills in marks.csv meanwhile.")
def mark(folder: Path, port: int | None, no_browser: bool, marker: str | None) -> None:
    """Mark the answers in DIR in your browser."""
    from gradeline.marking.serving import serve

    serve(folder, port, marker, opens_browser=not no_browser)
