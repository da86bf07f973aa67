"""What a worker has used, as /proc tells it, and the limits that no rlimit can set."""

import os
from dataclasses import dataclass
from pathlib import Path

from gradeline.core.scratch import MAX_FILE_BYTES, MAX_SCRATCH_BYTES, is_overfull
from gradeline.judge.clock import process_status, read_proc

MAX_THREADS = 256
MAX_WRITTEN_BYTES = 4 * MAX_SCRATCH_BYTES  # in all, since a deleted file can be kept open

_CPU_BETWEEN_INSPECTIONS = 0.05
_CPU_TO_FILL_THE_LIMIT = 0.2


@dataclass
class Usage:
    process: int
    scratch: Path
    inspected_at: float = 0  # in the worker's CPU seconds

    def has_written(self) -> bool:
        """Whether it has tried to write to a file. True where /proc does not say."""
        return self._io_counts().get(b"syscw:") != 0

    def excess(self) -> str:
        """Completes "Your code ...", or is empty."""
        if status := process_status(self.process):
            if status.threads > MAX_THREADS:
                return f"started more than {MAX_THREADS} threads"
            if status.cpu_seconds - self.inspected_at < _CPU_BETWEEN_INSPECTIONS:
                return ""
            self.inspected_at = status.cpu_seconds
            if status.state == b"Z" and status.threads > 1:  # /proc then says little of the rest
                return "ended its main thread"
        has_had_time = self.inspected_at > _CPU_TO_FILL_THE_LIMIT  # the map is slow to read
        if (
            is_overfull(self.scratch)
            or self._bytes_written() > MAX_WRITTEN_BYTES
            or (has_had_time and self._deleted_but_mapped() * MAX_FILE_BYTES > MAX_WRITTEN_BYTES)
        ):
            return f"wrote too many files, or more than {MAX_SCRATCH_BYTES >> 20} MB"
        return ""

    def _bytes_written(self) -> int:
        counts = self._io_counts()
        return max(counts.get(key, 0) for key in (b"wchar:", b"write_bytes:"))

    def _io_counts(self) -> dict[bytes, int]:
        lines = (line.split() for line in read_proc(f"{self.process}/io").splitlines())
        return {key: int(count) for key, count in lines}

    def _deleted_but_mapped(self) -> int:
        """Where temporary files lie in memory, filling a mapped one counts as no write."""
        ours = os.fsencode(self.scratch)
        maps = read_proc(f"{self.process}/maps").splitlines()
        return len({m.split()[4] for m in maps if m.endswith(b"(deleted)") and ours in m})
