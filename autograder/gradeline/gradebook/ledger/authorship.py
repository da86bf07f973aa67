"""Which file of an upload was graded, and which uploads are one group's."""

import base64
import json
from collections.abc import Hashable

from gradeline.gradebook.intake.layouts.canvas_names import attachments
from gradeline.gradebook.intake.roster import Roster
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.store import Store


def graded_file_digests(store: Store, uploads: set[int]) -> dict[int, str]:
    """Equal for equal bytes, whatever the file's name and whatever came with it."""
    run = store.database.execute
    listings = dict(run("SELECT content, files FROM contents"))
    query = "SELECT json_extract(result, '$.file') FROM gradings WHERE upload = ? ORDER BY id DESC"
    digests = {}
    for upload in uploads:
        content = store.book.uploads[upload].content
        files: dict[str, str] = json.loads(listings.get(content, "{}"))  # format 1 kept none
        name = run(query, [upload]).fetchall()[0][0] if len(files) > 1 else next(iter(files), "")
        digests[upload] = files.get(name, content)
    return digests


def stored_roster(book: Book) -> Roster | None:
    if not book.roster:
        return None
    return Roster(base64.b64decode(book.roster.data), book.roster.label, with_times=False)


def handing_in(book: Book, upload: int) -> Hashable:
    """Canvas lists a group's one attachment under each member, if they are graded apart."""
    stored, placement = book.uploads[upload], book.placements[upload]
    names = placement.download_names if placement.lms == "canvas" else ()
    numbers = frozenset(found.upload for found in attachments(names, stored.source))
    return (stored.content, numbers) if numbers else upload
