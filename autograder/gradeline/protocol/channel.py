"""Whole messages over a stream socket."""

import contextlib
import socket
import struct
from collections.abc import Callable

_LENGTH = struct.Struct("<Q")
_READ_AHEAD = 2**14


class Channel:
    """On a socket with a timeout, `tick` is called at every pause and may raise to give up."""

    def __init__(self, stream: socket.socket, tick: Callable[[], None] = lambda: None) -> None:
        self.stream = stream
        self.tick = tick
        self._unread = b""

    def send(self, message: bytes) -> None:
        rest = memoryview(_LENGTH.pack(len(message)) + message)
        while rest:
            with contextlib.suppress(TimeoutError):
                rest = rest[self.stream.send(rest) :]
            if rest:
                self.tick()

    def receive(self, limit: int | None = None) -> bytes:
        """Raises EOFError when the other side is gone, and ValueError past the limit."""
        self._fill(_LENGTH.size)
        (length,) = _LENGTH.unpack_from(self._unread)
        if limit is not None and length > limit:
            raise ValueError("the message is too long")
        if len(self._unread) < (end := _LENGTH.size + length):
            self._fill(end)
        message, self._unread = self._unread[_LENGTH.size : end], self._unread[end:]
        return message

    def _fill(self, size: int) -> None:
        """Reads ahead, so that a short message takes one system call."""
        parts, missing = [self._unread], size - len(self._unread)
        while missing > 0:
            try:
                part = self.stream.recv(min(missing + _READ_AHEAD, 2**20))
            except TimeoutError:
                pass
            else:
                if not part:
                    raise EOFError
                parts.append(part)
                missing -= len(part)
            self.tick()
        self._unread = b"".join(parts)
