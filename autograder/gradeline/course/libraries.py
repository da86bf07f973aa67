"""Reads the lines of pip's requirements that an assignment gives as `libraries`."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # slow to import, and most assignments list no library
    from packaging.requirements import Requirement

_COMMENT_OR_OPTION = re.compile(r"\s(#|--)")


def parse_requirement(line: str) -> "Requirement | None":
    """None for a line that names no library, such as a URL or an option."""
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        return Requirement(_COMMENT_OR_OPTION.split(line)[0].strip())
    except InvalidRequirement:
        return None


def library_name(line: str) -> str | None:
    """In its standard spelling."""
    from packaging.utils import canonicalize_name

    requirement = parse_requirement(line)
    return canonicalize_name(requirement.name) if requirement else None
