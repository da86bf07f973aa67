"""`gradeline withdraw`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("download", required=False)
@click.option("--marker", metavar="NAME", help="Who withdrew it. Default: your login.")
def withdraw(folder: Path, download: str | None, marker: str | None) -> None:
    """Take back a file or download that you graded by mistake.

    DOWNLOAD is its name or number. Without it, this lists all that was graded into DIR.
    """
    from gradeline.gradebook.applying import apply_withdrawal, list_deliveries

    if download is None:
        list_deliveries(folder)
    else:
        apply_withdrawal(folder, download, marker)
