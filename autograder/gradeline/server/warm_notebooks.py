"""Pays once for IPython, and for the imports and first calls that notebooks and testers need."""

import contextlib
import io
import sys
import warnings
from collections.abc import Callable
from functools import partial

import pandas as pd

from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import Role, Site
from gradeline.tester.rehearsal import rehearse
from gradeline.tester.session import serve_tests
from gradeline.worker.notebook.libraries import import_ahead
from gradeline.worker.notebook.session import serve_notebook
from gradeline.worker.notebook.shell import Shell
from gradeline.worker.session import serve


def warm_up(site: Site) -> dict[Role, Callable[[Channel], None]]:
    warnings.simplefilter("ignore")
    streams, hook = (sys.stdout, sys.stderr), sys.excepthook
    shell = Shell.instance(folder=site.folder / "ipython")
    (sys.stdout, sys.stderr), sys.excepthook = streams, hook
    pd.set_option("display.max_columns", 20)  # as in a kernel
    import_ahead(site.preload)
    with contextlib.redirect_stdout(io.StringIO()):
        rehearse(shell)
    _draw_once()
    return {
        "answers": serve,
        "notebook": partial(serve_notebook, shell=shell),
        "tester": partial(serve_tests, supplied=site.supplied),
    }


def _draw_once() -> None:
    """Matplotlib loads its fonts and much of its code as it is first used."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pd.Series([1, 2]).plot.hist(title="a", legend=True)
        pyplot.tight_layout()
        pyplot.close("all")
