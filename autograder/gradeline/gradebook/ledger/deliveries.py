"""The warnings about downloads and the roster that are not settled yet."""

from collections.abc import Iterator
from itertools import dropwhile

from gradeline.gradebook.intake.students import UNPLACED, Notice
from gradeline.gradebook.ledger.book import Book


def standing_notices(book: Book) -> list[Notice]:
    """A warning outlasts the runs that do not look at its cause again."""
    found = [notice for notices in reversed(list(_unsettled(book))) for notice in notices]
    once = dict.fromkeys([*found, *book.unused_entries])
    return [n for n in once if (n.topic, n.subject, n.detail) not in book.dismissed]


def _unsettled(book: Book) -> Iterator[list[Notice]]:
    """For each delivery, the last first, the warnings that no later one has settled."""
    deliveries = list(dropwhile(lambda d: not d.notices, book.standing_deliveries().values()))
    later: set[frozenset[str]] = set()  # the sources of each
    by_path: dict[str, set[str]] = {}
    placed: set[str] = set()
    for delivery in reversed(deliveries):
        own = frozenset(book.uploads[upload].source for upload in delivery.uploads)
        same_path = by_path.setdefault(delivery.path, set())
        if delivery.notices and own.isdisjoint(same_path):
            is_covered = any(own <= sources for sources in later)
            # A newer download may simply lack a file that was never graded.
            yield [
                notice
                for notice in delivery.notices
                if (notice.subject not in placed if notice.topic == UNPLACED else not is_covered)
            ]
        later.add(own)
        same_path |= own
        placed.update(name for u in delivery.uploads for name in book.placements[u].download_names)
