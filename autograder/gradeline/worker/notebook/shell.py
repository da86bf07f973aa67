"""IPython as a kernel runs it, except that nothing is drawn, formatted or sent to a shell."""

import ast
from pathlib import Path
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config


class _SilentHook(DisplayHook):
    def __call__(self, result: object = None) -> None:
        if result is not None and self.shell:
            self.shell.user_ns["_"] = result


class Shell(InteractiveShell):
    def __init__(self, folder: Path) -> None:
        config = Config(HistoryManager={"enabled": False})
        self.skipped_commands = 0
        super().__init__(ipython_dir=str(folder), config=config, displayhook_class=_SilentHook)  # type: ignore[no-untyped-call]
        formatter: Any = self.display_formatter
        formatter.format = lambda *_, **__: ({}, {})
        self._time_once()

    def _time_once(self) -> None:
        """`%timeit` would repeat its statement for seconds."""
        real: Any = self.find_magic("timeit")  # type: ignore[no-untyped-call]

        def timeit(line: str = "", cell: str | None = None, local_ns: Any = None) -> Any:
            has_counts = line.lstrip().startswith(("-n", "-r"))
            return real(line if has_counts else f"-n1 -r1 {line}", cell, local_ns)

        vars(timeit).update(vars(real))
        self.register_magic_function(timeit, "line_cell")

    def transform_cell(self, raw_cell: str) -> str:
        """Most cells are plain Python, and IPython's own search for its syntax is slow."""
        try:
            ast.parse(raw_cell)
        except (SyntaxError, ValueError):
            return str(super().transform_cell(raw_cell))  # type: ignore[no-untyped-call]
        return raw_cell

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles the cell to find out."""
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and super().should_run_async(raw_cell, **options)

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """The caller reads the error from the cell's result."""

    showsyntaxerror = showindentationerror = showtraceback

    def _inspect(self, *_: Any, **__: Any) -> None:
        """Nobody reads the help that `name?` shows."""

    def enable_gui(self, gui: object = None) -> None:
        """There is no window."""

    def enable_matplotlib(self, gui: object = None) -> tuple[None, str]:
        return None, "agg"

    def system(self, cmd: str) -> None:
        """A command that fails does not end a cell, so neither does one that cannot run."""
        self.skipped_commands += 1

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self.skipped_commands += 1
        return SList()

    def ask_exit(self) -> None:
        raise SystemExit
