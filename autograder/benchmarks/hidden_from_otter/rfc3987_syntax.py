"""Otter does not need this library, but nbgrader and JupyterLab install it.

Where it is found, jsonschema builds its parsers in otter's command and again in otter's kernel,
which doubles otter's time. With this file on its path, otter is as fast as if installed alone.
"""

raise ImportError
