"""Reads the lines of pip's requirements that an assignment gives as `libraries`."""

import re

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

_COMMENT_OR_OPTION = re.compile(r"\s(#|--)")


def library_name(line: str) -> str | None:
    """In its standard spelling. None for a line that names no library, such as a URL or option."""
    try:
        return canonicalize_name(Requirement(_COMMENT_OR_OPTION.split(line)[0].strip()).name)
    except InvalidRequirement:
        return None
