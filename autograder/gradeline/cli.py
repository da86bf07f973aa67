"""The `gradeline` command."""

import importlib
from typing import Any

import click

from gradeline.core.errors import UserError
from gradeline.core.wording import printable

COMMANDS = (
    "grade",
    "apply",
    "history",
    "choose",
    "export",
    "handout",
    "gradescope",
    "verify",
    "init",
    "new",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"gradeline.commands.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(printable(str(error))) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(printable(f"{error.filename}: {error.strerror}")) from error


@click.group(cls=Commands)
@click.version_option(package_name="gradeline")
def main() -> None:
    """Grade regression assignments, and build what students and Gradescope need."""
