"""Which warnings about downloads still stand."""

import pytest

from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.deliveries import standing_notices
from gradeline.gradebook.ledger.facts import Delivery, Placement, Upload

pytestmark = pytest.mark.quick


class CountedReads(dict):
    reads = 0

    def __getitem__(self, key):
        self.reads += 1
        return super().__getitem__(key)


def test_each_delivery_is_read_once_however_many_follow_it():
    book, notices = Book(), [Notice("Not on the roster", f"s{n}") for n in range(50)]
    for number, notice in enumerate(notices):
        book.learn(Upload(number, notice.subject, "", "", None, "", True))
        book.learn(Placement(number, ()))
        book.learn(Delivery(f"{number}.py", (number,), (notice,)))
    book.learn(Delivery("class.zip", (0, 1), ()))
    book.uploads = CountedReads(book.uploads)
    assert standing_notices(book) == notices[2:]
    assert book.uploads.reads <= 52
