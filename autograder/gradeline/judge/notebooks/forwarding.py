"""The judge's line to a tester, whose requests it passes on to the notebook's worker."""

from collections.abc import Callable

from gradeline.judge.connection import Connection
from gradeline.judge.link import Link, ProcessLink
from gradeline.protocol.messages import Tested
from gradeline.protocol.notebook_requests import LAST_PART, PART, RunTest

_JOURNEY = 0.001  # seconds, more than a call takes from the tester to the worker and back


class Forwarding(Link):
    def __init__(self, link: ProcessLink, worker: ProcessLink) -> None:
        super().__init__()
        self.link = link
        self._worker = worker
        self._most = 0.0

    def test(self, request: RunTest, seconds: float, most: float) -> Tested:
        """Journeys are not the student's time, so each adds to `seconds`, up to `most`."""
        self.link.allow(seconds)
        self._most = most
        return Connection(self).request(request, Tested)

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        tester, worker, parts = self.link, self._worker, []
        message = tester.exchange(request)
        while message.startswith((PART, LAST_PART)):
            parts.append(message[len(PART) :])
            reply = b""
            if message.startswith(LAST_PART):
                if worker.allowed < self._most:
                    worker.allowed += _JOURNEY
                    tester.allowed += _JOURNEY
                reply, parts = worker.exchange(b"".join(parts)), []
            message = tester.exchange(reply)
        on_message(message)

    def close(self) -> None:
        self.link.close()
