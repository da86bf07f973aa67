"""The warnings about downloads and the roster that are not settled yet."""

from collections.abc import Iterator

from gradeline.gradebook.intake.download import UNPLACED
from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import Delivery


def standing_notices(book: Book) -> list[Notice]:
    """A warning outlasts the runs that do not look at its cause again."""
    found = dict.fromkeys(
        notice
        for position, delivery in enumerate(book.deliveries)
        if delivery.notices
        for notice in _unsettled(book, delivery, book.deliveries[position + 1 :])
    )
    found |= dict.fromkeys(book.unused_entries)
    return [n for n in found if (n.topic, n.subject, n.detail) not in book.dismissed]


def _unsettled(book: Book, delivery: Delivery, later: list[Delivery]) -> Iterator[Notice]:
    def sources(of: Delivery) -> set[str]:
        return {book.uploads[upload].source for upload in of.uploads}

    own = sources(delivery)
    if any(d.path == delivery.path and not own.isdisjoint(sources(d)) for d in later):
        return
    is_covered = any(own <= sources(d) for d in later)
    placed = {n for d in later for u in d.uploads for n in book.placements[u].download_names}
    for notice in delivery.notices:
        # A newer download may simply lack a file that was never graded.
        if notice.subject not in placed if notice.topic == UNPLACED else not is_covered:
            yield notice
