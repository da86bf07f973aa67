"""The steps of `gradeline mark`."""

import errno
import gc
import logging
import signal
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from waitress.server import create_server

from gradeline.core.errors import UserError
from gradeline.gradebook.ledger.facts import short_digest
from gradeline.gradebook.ledger.opening import open_store
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.output.terminal import say
from gradeline.marking.publisher import Publisher
from gradeline.marking.room import MarkingRoom
from gradeline.marking.web import Keys, create_app

_HOST = "127.0.0.1"
# A browser keeps a marker's name, and a mark that could not be saved, for one port.
_USUAL_PORT = 8642
_LARGEST_REQUEST = 2**21


def serve(folder: Path, port: int | None, marker: str | None, *, opens_browser: bool) -> None:
    """Until Ctrl-C."""
    with open_store(folder) as store:
        if not store.book.work:
            raise UserError(
                f"{folder} holds no grades. Give the --out folder of `gradeline grade`."
            )
        with _listen(port) as listener:
            for ending in (signal.SIGINT, signal.SIGTERM):
                signal.signal(ending, signal.default_int_handler)
            publisher = Publisher(folder, marker)
            try:
                with suppress(KeyboardInterrupt):
                    _serve(store, listener, publisher, marker, opens_browser=opens_browser)
                say("\nStopped. Every mark is saved.")
            finally:
                is_current = publisher.finish()
    if not is_current:
        raise UserError(f"The files in {folder} are not all up to date.")


def _serve(
    store: Store,
    listener: socket.socket,
    publisher: Publisher,
    marker: str | None,
    *,
    opens_browser: bool,
) -> None:
    keys, owner = Keys(), store.setting("owner")
    page = {
        "title": store.book.version.title,
        "folder": short_digest(str(store.folder.resolve())),
        "marker": marker or "",
    }
    app = create_app(MarkingRoom(store, publisher), keys, page)
    gc.freeze()  # or each full collection would walk the whole ledger, while a marker waits
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(app, sockets=[listener], max_request_body_size=_LARGEST_REQUEST)
    address = f"http://{_HOST}:{listener.getsockname()[1]}"
    say(f"{owner['name']}, from {owner['course']}: {store.folder}")
    say(f"Mark at {address}/{keys.secret}/")
    say("Whoever has that address can read and change the marks. Press Ctrl-C to stop.")
    if opens_browser:
        threading.Thread(
            target=webbrowser.open, args=[f"{address}/{keys.ticket}/"], daemon=True
        ).start()
    server.run()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_HOST, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise UserError(f"Port {port} {cause}. Give another --port, or leave that out.") from error
