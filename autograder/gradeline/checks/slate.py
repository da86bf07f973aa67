"""Puts a worker back as it was found, so that one load cannot change the verdict on the next."""

import copy
import gc
import os
import sys
import threading
import warnings
from contextlib import ExitStack
from types import ModuleType

import matplotlib
import numpy as np
import pandas as pd
import sklearn

from gradeline.worker.figures import finish_figures
from gradeline.worker.loader import Loader
from gradeline.worker.session import SUBMISSION_MODULE

_PANDAS_OPTIONS = vars(pd.options)["d"]


class Slate:
    """The state of this process that a notebook's code ordinarily changes."""

    def __init__(self) -> None:
        self._home, self._environment = os.getcwd(), dict(os.environ)
        self._path, self._finders = list(sys.path), list(sys.meta_path)
        self._recursion, self._threads = sys.getrecursionlimit(), threading.active_count()
        self._modules = dict(sys.modules)
        self._names = [
            (vars(module), dict(vars(module)))
            for module in self._modules.values()
            if type(module) is ModuleType
        ]
        self._pandas = copy.deepcopy(_PANDAS_OPTIONS)
        self._settings = ExitStack()
        for keeper in (np.errstate, np.printoptions, sklearn.config_context):
            self._settings.enter_context(keeper())
        self._settings.enter_context(matplotlib.rc_context())
        self._settings.enter_context(warnings.catch_warnings())

    def wipe(self) -> bool:
        """Whether the process is as good as new."""
        finish_figures()
        self._settings.close()
        _PANDAS_OPTIONS.update(self._pandas)
        os.chdir(self._home)
        os.environ.clear()
        os.environ.update(self._environment)
        sys.path[:], sys.meta_path[:] = self._path, self._finders
        sys.path_importer_cache.clear()
        sys.setrecursionlimit(self._recursion)
        sys.modules[SUBMISSION_MODULE] = self._modules[SUBMISSION_MODULE]
        for name in sys.modules.keys() - self._modules.keys():
            spec = getattr(sys.modules[name], "__spec__", None)
            places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
            if spec and (isinstance(spec.loader, Loader) or self._home in "".join(places)):
                del sys.modules[name]
        gc.collect()
        # As after `plt.title = "Prices"`. Private names are a library's own caches.
        is_spoiled = any(
            now.get(name) is not value
            for now, before in self._names
            for name, value in before.items()
            if not name.startswith("_")
            and (callable(value) or isinstance(value, ModuleType | float))
        )
        return not is_spoiled and threading.active_count() == self._threads
