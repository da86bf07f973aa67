"""Seeded fuzzing under caps: `python fuzzing.py wire|archive [INPUTS [SEED]]`.

Prints each input that crashed, ran too long, ran out of memory or changed a file.
"""

import io
import json
import os
import random
import resource
import runpy
import signal
import struct
import sys
import warnings
import zipfile
import zlib
from pathlib import Path

import numpy as np

from gradeline.core import archive
from gradeline.core.errors import Unreadable
from gradeline.judge.comparing.compare import is_close
from gradeline.judge.comparing.display import show
from gradeline.judge.diagnosis.signature import output
from gradeline.protocol import wire
from gradeline.protocol.wire.catalogue import BY_TAG

VALUES = runpy.run_path(Path(__file__).parents[1] / "values" / "ordinary_values.py")["VALUES"]
MEMORY_MB = 500  # on top of the libraries
CPU_SECONDS = 30  # for one input; far above the slowest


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


def probe_chain(count):
    """Whole numbers with distinct hashes, whose searches for a slot all end on one long chain."""
    mask, slot, chain = 2 ** (3 * count // 2).bit_length() - 1, 0, []
    while len(chain) < count * 2 // 3:
        chain.append(slot := (5 * slot + 1) & mask)
    taken = np.zeros(mask + 1, bool)
    taken[chain] = True
    keys = perturb = np.arange(mask + 1, 2**22)
    slots, stuck = keys & mask, taken[keys & mask]
    while (perturb := perturb >> 5).any():
        slots = (5 * slots + perturb + 1) & mask
        stuck &= taken[slots]
    return (chain + keys[stuck].tolist())[:count]


def crafted_messages():
    def listed(*items):
        return ["list", list(items)]

    def pair(*items):
        return ["tuple", list(items)]

    def numbers(count, dtype="<i8"):
        return ["array", dtype, [count], count * int(dtype[2:])]

    def sparse(form, shape, count=0, block=(1, 1)):
        places = ["array", "<i8", [2, count], 16 * count]
        return ["sparse", form, pair(*shape), places, pair(*block), numbers(count), True]

    def labels(*items):
        return ["Index", ["objects", listed(*items), pair(len(items)), False], None]

    rows, none = ["RangeIndex", 0, 10**12, 1, None], ["RangeIndex", 0, 0, 1, None]
    same_hash = [pair(*[0] * 350, n * (2**61 - 1)) for n in range(9_000)]
    yield "deep JSON", message(b"[" * 10**6)
    yield "a long number", message(b"9" * 10**5)
    yield "a huge shape", message(["array", "<f8", [2**40, 2**20], 8], bytes(8))
    yield "a long shape", message(["array", "<f8", [0] + [10**1000] * 8_000, 0])
    yield "an object dtype", message(["array", "|O", [1], 8], b"A" * 8)
    yield "keys with one hash", message(["set", listed(*same_hash)])
    chain = probe_chain(20_000)
    yield "keys on one chain", message(["dict", chain, chain])
    yield (
        "a long label",
        message(["DataFrame", labels(pair(*[0] * 10**6)), none, listed(numbers(0))]),
    )
    yield "many frames", message(listed(*[["DataFrame", none, none, listed()]] * 50_000))
    yield "many lists", message(listed(*[listed()] * 600_000))
    yield "endless rows", message(["DataFrame", none, rows, listed()])
    yield "an endless range", message(["range", 0, 10**200, 1])
    yield "a huge Decimal", message(["decimal", "1e999999999"])
    number = ["int", 2**14]
    noise = random.Random(0).randbytes(2**24)
    yield "slow fractions", message(listed(*[["fraction", number, number]] * 500), noise)
    category = ["category dtype", labels("x" * 10**6), False]
    repeats = ["Categorical", numbers(10**6, "|i1"), category]
    yield "a long category, many times", message(repeats, bytes(10**6))
    dtype = ["dtype", "fields", listed(2**30, pair("a", ["dtype", "|i1", listed()], 0))]
    yield "wide records", message(["records", dtype, pair(9), listed(numbers(9, "|i1"))], bytes(9))
    classes = [["named tuple", f"T{n}", "a", pair(1), ["dict", [], []]] for n in range(10**5)]
    yield "many classes", message(listed(*classes))
    for form in ("coo", "csr", "csc", "lil", "dok", "dia"):
        yield f"a vast {form}", message(sparse(form, (10**10, 10**10), 1), bytes(24))
    yield "a vast block", message(sparse("bsr", (10**5, 10**5), 1, (10**5, 10**5)), bytes(24))
    yield "an entry outside", message(sparse("csr", (2, 2), 1), b"\7" * 24)


_ATOMS = [None, True, 0, 1, 2, -1, 8, 16, 2**63, 10**400, 1.5, float("nan"), "", "\ud800", {}, []]
_ATOMS += [*BY_TAG, "list", "tuple", "dict", "array", "bytes", "int", "handle", 10**6, 2**31]
_ATOMS += ["<f8", "<f2", "|b1", "|O", "<c16", "<M8[D]", "<m8[ns]", "<U9", "|V8", [0, 10**6]]
_ATOMS += [">i8", "<M8", "<m8[9999Y]", "999999999B", "0D", "../../UTC", "dia", "bsr", "NaN"]


def regrown(rng, node, donors):
    """Well-formed JSON gets further into the decoder than damaged bytes do."""
    if not (isinstance(node, list) and node) or rng.random() < 0.15:
        return rng.choice(rng.choice([_ATOMS, donors]))
    at = rng.randrange(len(node))
    return [*node[:at], regrown(rng, node[at], donors), *node[at + 1 :]]


def branches(node):
    yield node
    for part in node if isinstance(node, list) else ():
        yield from branches(part)


def random_messages(rng):
    values = [*VALUES.values(), [object()]]
    seeds = [wire.encode(value, lambda _: wire.Handle(0, "thing")) for value in values]
    ends = [4 + struct.unpack_from("<I", seed)[0] for seed in seeds]
    nodes = [json.loads(seed[4:end]) for seed, end in zip(seeds, ends, strict=True)]
    donors = list(branches(nodes))
    not_installed = {"Table", "babypandas"}
    assert BY_TAG.keys() - not_installed <= {part for part in donors if isinstance(part, str)}
    while True:
        n = rng.randrange(len(seeds))
        yield mutated(rng, seeds[n])
        yield message(regrown(rng, nodes[n], donors), seeds[n][ends[n] :] + rng.randbytes(64))


def decode(content):
    """Whatever is accepted must also be fit to describe in feedback."""
    try:
        value = wire.decode(content)
    except wire.WireError as error:
        if isinstance(error.__cause__, MemoryError):
            raise error.__cause__ from None
        return False
    show(value)
    output(value)
    for expected in (1.0, [1.0, 2.0], {"a"}, VALUES["value_counts"]):
        is_close(value, expected)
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
