"""A `docker` that runs the container's code on this machine, and goes wrong as it is told.

Its folder holds `fault`, the built images, and `calls`, which lists what it was asked.
It starts hundreds of times, so each command imports only what it needs.
"""

import json
import os
import sys
import time
from pathlib import Path

HOME = Path(sys.argv[1])
ARGUMENTS = sys.argv[2:]
FAULT = (HOME / "fault").read_text()


def build():
    import subprocess
    import tempfile

    unpack = ARGUMENTS[-1].split(" && ")[1].split(" || ")[0]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["/bin/sh", "-c", unpack], cwd=folder, env={"PATH": os.defpath}, check=True)
        sent = {path.name: path.read_text() for path in Path(folder).iterdir()}
    (HOME / "sent.json").write_text(json.dumps(sent))
    print(sent["network.sh"])
    if FAULT == "marking":  # as the marking page does when it saves
        import sqlite3

        from gradeline.gradebook.ledger.database import STORE_NAME

        ledger = sqlite3.connect(HOME.with_name("out") / STORE_NAME, timeout=0)
        ledger.execute("BEGIN EXCLUSIVE")
        ledger.close()
    if FAULT == "build":
        print("ERROR: No matching distribution")
    print("The recipe ended with", int(FAULT == "build"), flush=True)
    sys.stdin.read()


def really_grade():
    import tempfile

    from gradeline.containers import inside, start
    from gradeline.protocol.guards import Guards

    with tempfile.TemporaryDirectory() as folder:
        start.unpack(Path(folder, "autograder"))
        inside.serve(Path(folder, "autograder"), Guards())


def pretend_to_grade():
    """Calls every submission unreadable, but goes wrong at the second."""
    import pickle

    from gradeline.containers.messages import Graded, Ready, as_line
    from gradeline.containers.start import receive
    from gradeline.core.results import ExerciseResult, Result

    def send(line):
        os.write(1, line)

    class Harmful:
        def __reduce__(self):
            return open, (str(HOME / "harmed"), "w")

    for _ in ("files", "order"):
        receive()
    send(as_line(Ready()))
    done = 0
    while sys.stdin.buffer.peek():
        number, _ = receive()
        if not done or FAULT in ("", "marking"):
            send(as_line(Graded(number, Result(failure="unreadable", reason="Pretended."))))
            done += 1
            continue
        time.sleep(0.5)  # for the first result to be taken
        if FAULT == "pickle":
            send(pickle.dumps(Harmful()) + b"\n")
        elif FAULT == "other exercises":
            send(as_line(Graded(number, Result((ExerciseResult("other", "", 1),)))))
        elif FAULT == "hangs":
            (HOME / "hangs").touch()
        else:
            Path("oom").touch()  # as Podman does
            sys.stderr.write("error waiting for container")
            os._exit(137 if FAULT == "killed" else 125)
        time.sleep(60)


with (HOME / "calls").open("a") as calls:
    print(json.dumps(ARGUMENTS), file=calls)
if FAULT == "stopped":
    sys.exit("Cannot connect to the Docker daemon.")
if "--detach-keys=" in ARGUMENTS:  # as Podman on macOS and Windows
    sys.exit("Error: invalid detach keys: Unknown character: ''")
image = HOME / ARGUMENTS[-1].replace(":", "-")
match ARGUMENTS[0]:
    case "image":
        print(image.read_text()) if image.exists() else sys.exit("No such image")
    case "export":
        sys.exit(FAULT == "full disk")
    case "import":
        image.write_text(os.urandom(16).hex())
    case "rm" if (HOME / "hangs").exists():
        (HOME / "removing").touch()
        time.sleep(1)
        (HOME / "removed").touch()
    case "tag":
        image.write_text((HOME / ARGUMENTS[1].replace(":", "-")).read_text())
    case "rmi":
        image.unlink()
    case "run" if "--network=host" in ARGUMENTS:
        build()
    case "run":
        really_grade() if FAULT == "none at all" else pretend_to_grade()
