"""File names: which are of code, and how Windows and macOS compare and sort them."""

import re
import unicodedata

CODE_ENDINGS = (".py", ".ipynb")
CODE_ENDING = f"(?:{'|'.join(map(re.escape, CODE_ENDINGS))})"  # as a pattern

_DIGITS = re.compile(r"\d+")


def is_code_file(name: str) -> bool:
    return name.lower().endswith(CODE_ENDINGS)


def folded(name: str) -> str:
    """The same for any letter case, and for either way of storing an accent."""
    return unicodedata.normalize("NFD", name).casefold()


def natural(name: str) -> tuple[str, str]:
    """A sort key that puts q2 before q10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold()), name
