"""Pays once for IPython and the imports that notebooks and their testers need."""

import doctest
import io
import sys
import warnings
from collections.abc import Callable
from functools import partial

import pandas as pd

from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import Role, Site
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
    shell.run_cell("%matplotlib inline\n%time pass")  # type: ignore[no-untyped-call]
    _rehearse()
    return {
        "answers": serve,
        "notebook": partial(serve_notebook, shell=shell),
        "tester": partial(serve_tests, supplied=site.supplied),
    }


def _rehearse() -> None:
    """What these import and cache as they are first used, every fork would otherwise do again."""
    pd.read_csv(io.StringIO("a,b\n1,x")).groupby("b").mean().to_string()
    test = doctest.DocTestParser().get_doctest(">>> 1\n1", {}, "", None, None)
    doctest.DocTestRunner(verbose=False).run(test)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pd.Series([1, 2]).plot.hist(title="a", legend=True)
        pyplot.tight_layout()
        pyplot.close("all")
