"""The format in which values leave a worker: a JSON header, then raw buffers.

The types are a closed list, so a reply is only ever data. A subclass crosses as the listed class
that it extends. Any other object stays in the worker, and a `Handle` stands for it.
"""

from gradeline.protocol.wire.codec import contents, decode, encode
from gradeline.protocol.wire.handles import Handle, handle_for
from gradeline.protocol.wire.kind import MAX_BYTES, WireError

__all__ = ["MAX_BYTES", "Handle", "WireError", "contents", "decode", "encode", "handle_for"]
