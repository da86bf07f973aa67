"""Writes zips that hold no date, owner or other trace of the computer that made them."""

import io
import stat
import zipfile
from collections.abc import Collection, Iterable, Mapping
from typing import IO

_UNIX = 3  # as a zip's system of origin, so that the modes count


def reproducible_zip(
    files: Mapping[str, bytes], *, compress: bool, executable: Collection[str] = ()
) -> bytes:
    """The same files give the same bytes. If compressed, that also takes the same zlib."""
    stream = io.BytesIO()
    write_zip(stream, sorted(files.items()), compress=compress, executable=executable)
    return stream.getvalue()


def write_zip(
    stream: IO[bytes],
    files: Iterable[tuple[str, bytes]],
    *,
    compress: bool,
    executable: Collection[str] = (),
) -> None:
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files:
            entry = zipfile.ZipInfo(name)
            entry.create_system = _UNIX
            entry.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            entry.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            archive.writestr(entry, content)
