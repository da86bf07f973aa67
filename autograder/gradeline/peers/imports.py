"""The modules that an instructor's own code imports."""

import re
from collections.abc import Iterable

from gradeline.core.peer_tests import PeerQuestion

_IMPORT = re.compile(
    r"^(?:>>> )?(?:from ([A-Za-z][\w.]*) import |import ([A-Za-z][\w.]*))", re.MULTILINE
)


def imported_in(source: str) -> list[str]:
    """At the top level, so none that the code can do without."""
    return [outer or plain for outer, plain in _IMPORT.findall(source)]


def imported_by_tests(questions: Iterable[PeerQuestion]) -> tuple[str, ...]:
    """Otter itself is stood in for."""
    sources = {case.test.source for question in questions for case in question.cases}
    found = {module for source in sources for module in imported_in(source)}
    return tuple(sorted(module for module in found if module.partition(".")[0] != "otter"))
