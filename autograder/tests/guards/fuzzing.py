"""Seeded fuzzing under caps: `python fuzzing.py wire|archive [INPUTS [SEED]]`.

Prints each input that crashed, ran too long, ran out of memory or changed a file.
"""

import io
import json
import os
import random
import resource
import signal
import struct
import sys
import warnings
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from gradeline.core import archive
from gradeline.core.errors import Unreadable
from gradeline.protocol import wire

MEMORY_MB = 500  # on top of the libraries
CPU_SECONDS = 10  # for one input; far above the slowest


def mutated(rng, content):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at, size = rng.randrange(len(content) + 1), rng.choice([1, 1, 2, 4, 40])
        start = rng.randrange(len(content) + 1)
        content[at : at + size] = rng.choice(
            [rng.randbytes(size), b"\xff" * size, bytes(size), b"", content[start : start + size]]
        )
    return bytes(content)


def message(node, buffers=b""):
    header = node if isinstance(node, bytes) else json.dumps(node, separators=(",", ":")).encode()
    return struct.pack("<I", len(header)) + header + buffers


def crafted_messages():
    index = ["array", "<i8", [0], 0]
    same_hash = [["tuple", [0] * 350 + [n * (2**61 - 1)]] for n in range(9_000)]
    yield "deep JSON", message(b"[" * 10**6)
    yield "a long number", message(b"9" * 10**5)
    yield "a huge shape", message(["array", "<f8", [2**40, 2**20], 8], bytes(8))
    yield "a long shape", message(["array", "<f8", [0] + [10**1000] * 8_000, 0])
    yield "an object dtype", message(["array", "|O", [1], 8], b"A" * 8)
    yield "keys with one hash", message(["set", same_hash])
    yield "a long label", message(["frame", [["tuple", [0] * 10**6]], index, [index]])
    labels = [["tuple", [0] * 10**5]] + [["tuple", [n]] for n in range(4_999)]
    yield "ragged labels", message(["frame", labels, index, [index] * 5_000])
    yield "many frames", message(["list", [["frame", [], index, []]] * 10**5])
    yield "many lists", message(["list", [["list", []]] * 600_000])


_ATOMS = [None, True, 0, 1, 2, -1, 8, 16, 2**63, 10**400, 1.5, float("nan"), "", "\ud800", {}, []]
_ATOMS += "list tuple array dict set objects bytes handle scalar series frame".split()  # noqa: SIM905
_ATOMS += ["<f8", "<f2", "|b1", "|O", "<c16", "<M8[D]", "<m8[ns]", "<U9", "|V8", [0, 10**6]]


def regrown(rng, node, donors):
    """Well-formed JSON gets further into the decoder than damaged bytes do."""
    if not (isinstance(node, list) and node) or rng.random() < 0.15:
        return rng.choice(rng.choice([_ATOMS, donors]))
    at = rng.randrange(len(node))
    return [*node[:at], regrown(rng, node[at], donors), *node[at + 1 :]]


def random_messages(rng):
    dates = pd.to_datetime(["2027-01-01", "2027-01-02"])
    frame = pd.DataFrame({"a": [1.0, 2], ("b", 1): ["x", None], 3: dates}, index=["p", "q"])
    values = [frame, frame["a"], np.eye(2), {"a": (1, b"xy"), 2: {3}}, [1j, object(), dates]]
    seeds = [wire.encode(value, lambda _: wire.Handle(0, "thing")) for value in values]
    ends = [4 + struct.unpack_from("<I", seed)[0] for seed in seeds]
    nodes = [json.loads(seed[4:end]) for seed, end in zip(seeds, ends, strict=True)]
    donors = nodes + [part for node in nodes for part in node]
    while True:
        n = rng.randrange(len(seeds))
        yield mutated(rng, seeds[n])
        yield message(regrown(rng, nodes[n], donors), seeds[n][ends[n] :] + rng.randbytes(64))


def decode(content):
    try:
        wire.decode(content)
    except wire.WireError as error:
        if isinstance(error.__cause__, MemoryError):
            raise error.__cause__ from None
        return False
    return True


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as target:
        for name, data in files.items():
            target.writestr(zipfile.ZipInfo(name), data, method)
    return content.getvalue()


def repeated(name, count, *, stream=b"\x03\x00", size=0, crc=0, extra=b""):
    """A zip whose directory lists the same compressed bytes many times."""
    fields = struct.pack("<HHHHHIIIH", 20, 0, 8, 0, 33, crc, len(stream), size, len(name))
    body = b"PK\x03\x04" + fields + b"\0\0" + name + stream
    entry = b"PK\x01\x02\x14\x03" + fields + struct.pack("<H", len(extra)) + bytes(14)
    directory = (entry + name + extra) * count
    return body + directory + b"PK\x05\x06" + struct.pack("<8xIIH", len(directory), len(body), 0)


def crafted_zips():
    zeros = bytes(45 * 2**20)
    bomb = zlib.compress(zeros)[2:-4]
    nested = zipped({"a.py": "1"})
    for _ in range(100):
        nested = zipped({"a.zip": nested})
    yield "a bomb", repeated(b"a.py", 4_000, stream=bomb, size=len(zeros), crc=zlib.crc32(zeros))
    yield "a bomb that claims to be small", repeated(b"a.py", 4_000, stream=bomb, size=1)
    yield "a hundred zips deep", nested
    empty_blocks = b"\0\0\0\xff\xff" * 8 * 2**20 + b"\x03\x00"
    yield "much that unpacks to nothing", repeated(b"a.py", 4_000, stream=empty_blocks, size=1)
    litter = repeated(b".a", 10**6)
    yield "millions of ignored entries", zipped({f"{n}.zip": litter for n in range(4)})
    extras = repeated(b"a", 700, extra=b"\x99\x99\0\0" * 16_000)
    yield "long extra fields", zipped({f"{n}.zip": extras for n in range(4)})
    yield "long names", zipped({"a" * 65_000 + ".zip": repeated(b"a.py", 100_000)})
    yield "escaping names", zipped(dict.fromkeys(["../a.py", "/b.py", "..\\c.py", "C:\\d.py"], ""))


def random_zips(rng):
    files = {"work/a.py": "x = 1\n" * 20, "../b.ipynb": "{}", "é/": "", "__MACOSX/c": "c"}
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
    seeds = [zipped(files, method) for method in methods]
    limit, zipfile.ZIP64_LIMIT = zipfile.ZIP64_LIMIT, 100
    seeds.append(zipped(files))
    zipfile.ZIP64_LIMIT = limit
    while True:
        damaged = mutated(rng, rng.choice(seeds))
        yield damaged
        yield zipped({"inner.zip": damaged})


def gather(content):
    try:
        files = archive.gather([archive.Member("work.zip", len(content), lambda: content)])
    except Unreadable:
        return False
    assert sum(map(len, files.values())) <= archive.MAX_TOTAL_BYTES
    assert not any(part in ("", "..") for name in files for part in name.split("/"))
    return True


class Broken(BaseException):
    """Not an Exception, which the code under test may catch."""


def forbid_effects(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
    if writes or event in ("os.mkdir", "os.symlink", "os.rename", "os.remove", "pickle.find_class"):
        raise Broken(f"{event} {arguments}")


def too_slow(*_):
    raise Broken(f"more than {CPU_SECONDS} s")


def fuzz(target, crafted, randoms, count):
    warnings.simplefilter("ignore")
    sys.dont_write_bytecode = True
    sys.addaudithook(forbid_effects)
    signal.signal(signal.SIGPROF, too_slow)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY_MB * 2**20,) * 2)
    accepted = failures = 0
    for inputs in (crafted, zip(range(count), randoms, strict=False)):
        for label, content in inputs:
            # A signal cannot interrupt a loop in C, so the kernel has the last word.
            used = sum(os.times()[:2])
            resource.setrlimit(resource.RLIMIT_CPU, (int(used) + 3 * CPU_SECONDS, -1))
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            try:
                accepted += target(content)
            except (Broken, Exception) as error:
                failures += 1
                print(f"{label}: {error!r}", file=sys.stderr)
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(json.dumps({"inputs": count, "accepted": accepted, "failures": failures}))


def main(name, count=10_000, seed=0):
    rng = random.Random(int(seed))
    if name == "wire":
        fuzz(decode, crafted_messages(), random_messages(rng), int(count))
    else:
        fuzz(gather, crafted_zips(), random_zips(rng), int(count))


if __name__ == "__main__":
    main(*sys.argv[1:])
