"""Whole messages over a stream socket."""

import contextlib
import socket
import struct
from collections.abc import Callable

_LENGTH = struct.Struct("<Q")


class Channel:
    """On a socket with a timeout, `tick` is called at every pause and may raise to give up."""

    def __init__(self, stream: socket.socket, tick: Callable[[], None] = lambda: None) -> None:
        self.stream = stream
        self.tick = tick

    def send(self, message: bytes) -> None:
        rest = memoryview(_LENGTH.pack(len(message)) + message)
        while rest:
            with contextlib.suppress(TimeoutError):
                rest = rest[self.stream.send(rest) :]
            self.tick()

    def receive(self, limit: int | None = None) -> bytes:
        """Raises EOFError when the other side is gone, and ValueError past the limit."""
        (length,) = _LENGTH.unpack(self._read(_LENGTH.size))
        if limit is not None and length > limit:
            raise ValueError("the message is too long")
        return self._read(length)

    def _read(self, size: int) -> bytes:
        parts = []
        while size:
            try:
                part = self.stream.recv(min(size, 2**20))
            except TimeoutError:
                pass
            else:
                if not part:
                    raise EOFError
                parts.append(part)
                size -= len(part)
            self.tick()
        return b"".join(parts)
