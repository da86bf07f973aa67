"""The `gradeline` command."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from gradeline.commands import (
    apply,
    choose,
    export,
    feedback,
    grade,
    gradescope,
    handout,
    history,
    init,
    mark,
    new,
    verify,
    withdraw,
)
from gradeline.core.errors import UserError
from gradeline.core.wording import printable

COMMANDS = (
    grade.grade,
    mark.mark,
    apply.apply,
    history.history,
    choose.choose,
    withdraw.withdraw,
    export.export,
    feedback.feedback,
    handout.handout,
    gradescope.gradescope,
    verify.verify,
    init.init,
    new.new,
)


def _allow_any_text() -> None:
    """Whatever the locale, a name can be a file's and a message can be printed."""
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        # Python chooses how it encodes file names only as it starts. On Windows it is UTF-8.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


class Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *others: Any, **options: Any) -> Any:
        if args is None:  # or else another program calls us, and the process is not ours
            _allow_any_text()
            # Where Jupyter has installed it, importing nbformat takes seconds more, for nothing.
            sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
            gc.set_threshold(10_000)  # nearly all that a command makes is kept to its end,
            atexit.register(gc.freeze)  # and then need not be taken apart
        return super().main(args, *others, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of a week's work

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise  # as after `| head`; click ends quietly
        except OSError as error:
            place = "" if error.filename is None else f"{error.filename}: "
            raise click.ClickException(printable(f"{place}{error.strerror or error}")) from error


@click.group(cls=Commands, commands=COMMANDS)
@click.version_option(package_name="gradeline")
def main() -> None:
    """Grade regression assignments, and build what students and Gradescope need."""
