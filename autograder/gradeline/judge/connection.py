"""A worker as the judge sees it: typed requests in, checked replies out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gradeline.judge.budget import Stopped
from gradeline.judge.link import INTERFERED, Link
from gradeline.judge.replies import parse_message
from gradeline.protocol import wire
from gradeline.protocol.messages import MAX_PRINTED, Loaded, Message, OverLimit, Request
from gradeline.protocol.notebook_requests import NotebookRequest
from gradeline.protocol.pickling import pickled

R = TypeVar("R", bound=Message)
S = TypeVar("S", bound=Message)

_OVER_LIMIT = {
    "memory": "ran out of memory",
    "printing": f"printed more than {MAX_PRINTED:,} characters",
}


@dataclass
class Connection:
    link: Link
    loaded: Loaded = field(default_factory=Loaded)
    served: set[str] = field(default_factory=set)  # exercises whose code has been called
    relayed: set[str] = field(default_factory=set)  # those for which the reference has stood in
    is_alive: bool = True
    reply_size: int = 0

    def has_served_others(self, exercise: str) -> bool:
        return bool(self.served - {exercise})

    def can_grade(self, exercise: str) -> bool:
        """Code that could call our version of an exercise may have kept its results."""
        return self.is_alive and exercise not in self.relayed

    def request(
        self,
        request: Request | NotebookRequest,
        expected: type[R],
        or_else: type[S] | None = None,
        *,
        on_message: Callable[[Message], bytes | None] = lambda _: None,
        revive: Callable[[wire.Handle], Any] = lambda handle: handle,
        dumps: Callable[[Any], bytes] = pickled,
    ) -> R | S:
        """`on_message` answers what the worker says on the way, and gives None for all else."""
        replies: list[Any] = []

        def receive(data: bytes) -> bytes | None:
            self.reply_size = len(data)
            try:
                message = parse_message(data, revive)
            except wire.WireError:
                raise Stopped(INTERFERED) from None
            if type(message) in (expected, or_else):
                replies.append(message)
                return None
            if isinstance(message, OverLimit):
                raise Stopped(_OVER_LIMIT[message.limit])
            if (answer := on_message(message)) is None:
                raise Stopped(INTERFERED)
            return answer

        data = dumps(request)
        try:
            self.link.ask(data, receive)
        except BaseException:
            self.close()
            raise
        reply: R | S = replies[-1]
        return reply

    def close(self) -> None:
        self.is_alive = False
        self.link.close()
