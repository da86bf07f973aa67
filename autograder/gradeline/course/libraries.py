"""Reads the lines of pip's requirements that an assignment gives as `libraries`."""

import re

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

_COMMENT_OR_OPTION = re.compile(r"\s(#|--)")


def parse_requirement(line: str) -> Requirement | None:
    """None for a line that names no library, such as a URL or an option."""
    try:
        return Requirement(_COMMENT_OR_OPTION.split(line)[0].strip())
    except InvalidRequirement:
        return None


def library_name(line: str) -> str | None:
    """In its standard spelling."""
    requirement = parse_requirement(line)
    return canonicalize_name(requirement.name) if requirement else None
