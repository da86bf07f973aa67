"""Takes back a file or a download that was graded by mistake."""

from gradeline.core.errors import UserError
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import Delivery, Withdrawal
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import now


def distinct_deliveries(book: Book) -> dict[int, Delivery]:
    """By a number that never changes. The same work, graded again, is listed once."""
    first: dict[frozenset[int], int] = {}
    for position, delivery in book.standing_deliveries().items():
        first.setdefault(frozenset(delivery.uploads), position)
    return {position + 1: book.deliveries[position] for position in first.values()}


def withdraw(store: Store, typed: str, *, by: str) -> Withdrawal:
    """`typed` is a delivery's number or name. Work that also came in another delivery stays."""
    with store.transaction():
        book = store.book
        listed = distinct_deliveries(book)
        found = [d for number, d in listed.items() if str(number) == typed]
        found = found or [d for d in listed.values() if d.path == typed]
        if len(found) != 1:
            problem = f"Several downloads are named {typed}" if found else f"There is no {typed}"
            raise UserError(
                f"{problem}. Give a number from the list of `gradeline withdraw {store.folder}`."
            )
        wrong, standing = set(found[0].uploads), book.standing_deliveries()
        positions = tuple(n for n, delivery in standing.items() if set(delivery.uploads) == wrong)
        kept = {u for n, d in standing.items() if n not in positions for u in d.all_uploads}
        wrong.update(*(standing[position].all_uploads for position in positions))
        uploads = tuple(u for u in sorted(wrong - kept) if not book.uploads[u].from_format_1)
        withdrawal = Withdrawal(positions, uploads, by, now())
        store.add(withdrawal)
        return withdrawal
