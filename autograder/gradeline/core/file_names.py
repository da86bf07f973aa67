"""File names as Windows and macOS compare them."""

import unicodedata


def folded(name: str) -> str:
    """The same for any letter case, and for either way of storing an accent."""
    return unicodedata.normalize("NFD", name).casefold()
