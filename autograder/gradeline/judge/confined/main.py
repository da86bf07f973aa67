"""A judge process: collects the suites once, then grades what it is sent."""

import gc
import pickle
import socket
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gradeline.core.errors import UserError
from gradeline.core.results import grader_error
from gradeline.judge.confined.probe import require_guards
from gradeline.judge.confined.workers import Workers
from gradeline.judge.connection import Connection, Launcher
from gradeline.judge.decorators import Example
from gradeline.judge.judging import Judge
from gradeline.judge.key import LiveKey, with_key
from gradeline.judge.link import Link, Stopped
from gradeline.judge.proxy import SuiteFault
from gradeline.judge.suite import Suite
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import GuardsUnavailable, Site
from gradeline.worker.calls import Call
from gradeline.worker.session import serve


def run(channel: Channel, lane: socket.socket, site: Site) -> None:
    folder, spec, seed, probe = pickle.loads(channel.receive())
    workers = Workers(lane, site, spec.limits)
    suite = Suite(folder, spec, site.data, seed)
    try:
        if probe:
            require_guards(workers, [*site.protected, *Path(folder).glob("*.py")])
        with_key(suite, lambda key: _Lane(key, workers).serve(channel))
    except (UserError, GuardsUnavailable) as error:
        channel.send(pickle.dumps(error))


@dataclass
class _Lane:
    key: LiveKey
    workers: Workers
    reference: Connection | None = None

    def serve(self, channel: Channel) -> None:
        judge = Judge(self.key.suite, self.key, self.start_worker, self.call_reference)
        examples = {"mistakes": self.key.mistakes, "variants": self.key.examples("variants")}
        gc.freeze()
        channel.send(pickle.dumps({f: [vars(e) for e in found] for f, found in examples.items()}))
        while True:
            work, options = pickle.loads(channel.receive())
            try:
                if isinstance(work, str):
                    example = Example(**options)
                    result = judge.rehearse(example.exercise, self.key.answer_of(work, example))
                else:
                    result = judge.grade(work, **options)
            except SuiteFault as fault:
                result = grader_error(str(fault))
            except Exception:
                result = grader_error(traceback.format_exc())
            self.reference = None
            for worker in list(self.workers.alive):
                worker.close()
            channel.send(pickle.dumps(result))

    def start_worker(self) -> Link:
        return self.workers.start(serve)

    def call_reference(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        """The student chose these arguments, so the reference takes them in a worker of its own."""
        if not (self.reference and self.reference.is_alive):
            self.reference = Launcher(self.key.program, self.start_worker).launch()
        self.reference.link.allow(self.workers.limits.seconds)
        try:
            reply = self.reference.request(
                "call", Call(None, name, args, kwargs, pickled=True), True
            )
        except Stopped:
            return b""
        result: bytes = reply.get("value", b"")
        return result
