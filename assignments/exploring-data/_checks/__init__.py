"""The code that checks your answers is in engine.zip. Leave it zipped."""

import os

__path__ = [os.path.join(os.path.dirname(__file__), "engine.zip")]
if not os.path.isfile(__path__[0]):
    raise ImportError("_checks/engine.zip is missing. Copy it from a fresh handout.")
