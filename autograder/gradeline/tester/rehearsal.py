"""Runs a made-up cell and its test in one process, before that is forked.

What code imports and caches as it is first used, every fork would otherwise do again.
"""

import builtins
from collections.abc import Callable

from gradeline.core.peer_tests import Doctest
from gradeline.judge.link import Link
from gradeline.tester import running
from gradeline.tester.globals import Globals, Variables
from gradeline.tester.names_used import Mentions
from gradeline.tester.notebook import Notebook
from gradeline.worker.notebook.session import NotebookSession
from gradeline.worker.notebook.shell import Shell

_CELL = """
%matplotlib inline
%time pass
import io, numpy as np, pandas as pd
table = pd.read_csv(io.StringIO("a,b,c\\n1,x,0.5\\n2,y,1.5"))
means = table[table["a"] > 0].assign(d=1).groupby("b").mean().sort_values("c")
numbers = np.arange(3) / 2
def double(values):
    return [2 * one for one in values]
print(means, numbers)
"""
_TEST = """
>>> isinstance(table, pd.DataFrame) and len(means["c"]) == 2
True
>>> np.allclose(double(numbers), [0, 1, 2])
True
>>> round(numbers.mean(), 1)
0
"""


class _Here(Link):
    def __init__(self, session: NotebookSession) -> None:
        super().__init__()
        self._session = session

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        reply = self._session.reply_to(request)
        assert isinstance(reply, bytes)
        on_message(reply)

    def close(self) -> None:
        """There is no process to end."""


def rehearse(shell: Shell) -> None:
    untouched = dict(shell.user_ns)
    shell.run_cell(_CELL)  # type: ignore[no-untyped-call]
    examples = running.examples_of(Doctest(_TEST))
    notebook = Notebook(_Here(NotebookSession(shell, lambda _: b"")))
    notebook.begin(Mentions(one.source for one in examples), is_snapshot=True)
    notebook.look_around()
    running.run_doctest(examples, Globals(Variables(notebook)))
    vars(builtins).pop("_", None)
    shell.user_ns.clear()
    shell.user_ns.update(untouched)
