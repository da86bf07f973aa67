"""Writes notebooks for tests, as authors and students would have them."""

import nbformat
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text
from nbformat.v4 import new_raw_cell as raw

__all__ = ["code", "notebook", "raw", "text"]


def notebook(*cells, **metadata):
    made = nbformat.v4.new_notebook(cells=list(cells), metadata=metadata)
    return nbformat.writes(made).encode()
