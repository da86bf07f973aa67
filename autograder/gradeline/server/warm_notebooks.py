"""Pays once for IPython, and for the imports and first calls that notebooks and testers need."""

import builtins
import contextlib
import io
import sys
import warnings
from collections.abc import Callable
from functools import partial

import pandas as pd

from gradeline.core.peer_tests import Doctest
from gradeline.judge.link import Link
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import Role, Site
from gradeline.tester import running
from gradeline.tester.mentions import Mentions
from gradeline.tester.names import Names, Variables
from gradeline.tester.notebook import Notebook
from gradeline.tester.session import serve_tests
from gradeline.worker.notebook.libraries import import_ahead
from gradeline.worker.notebook.session import NotebookSession, serve_notebook
from gradeline.worker.notebook.shell import Shell
from gradeline.worker.session import serve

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


def warm_up(site: Site) -> dict[Role, Callable[[Channel], None]]:
    warnings.simplefilter("ignore")
    streams, hook = (sys.stdout, sys.stderr), sys.excepthook
    shell = Shell.instance(folder=site.folder / "ipython")
    (sys.stdout, sys.stderr), sys.excepthook = streams, hook
    pd.set_option("display.max_columns", 20)  # as in a kernel
    import_ahead(site.preload)
    with contextlib.redirect_stdout(io.StringIO()):
        _rehearse(shell)
    return {
        "answers": serve,
        "notebook": partial(serve_notebook, shell=shell),
        "tester": partial(serve_tests, supplied=site.supplied),
    }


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


def _rehearse(shell: Shell) -> None:
    """What code imports and caches as it is first used, every fork would otherwise do again."""
    untouched = dict(shell.user_ns)
    shell.run_cell(_CELL)  # type: ignore[no-untyped-call]
    examples = running.examples_of(Doctest(_TEST))
    notebook = Notebook(_Here(NotebookSession(shell, lambda _: b"")))
    notebook.begin(Mentions(one.source for one in examples), is_snapshot=True)
    notebook.look_around()
    running.run_doctest(examples, Names(Variables(notebook)))
    vars(builtins).pop("_", None)
    shell.user_ns.clear()
    shell.user_ns.update(untouched)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pd.Series([1, 2]).plot.hist(title="a", legend=True)
        pyplot.tight_layout()
        pyplot.close("all")
