"""Answers the judge's requests about one submission."""

import contextlib
import inspect
import io
import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from gradeline.protocol import wire
from gradeline.protocol.channel import Channel
from gradeline.protocol.messages import (
    Advance,
    Call,
    Called,
    Done,
    JudgeFunction,
    Load,
    Loaded,
    Manner,
    Message,
    NoRoom,
    OpenPicture,
    OverLimit,
    Probe,
    Raised,
    ReferenceCall,
    Relayed,
    Request,
    StandIn,
    Starting,
    Survey,
    Surveyed,
    Unsendable,
    as_plain,
)
from gradeline.protocol.signatures import Parameters, signature_with
from gradeline.source.program import describe_error
from gradeline.worker import figures, notes, seeding, surroundings
from gradeline.worker.calls import (
    Flood,
    Printed,
    Watcher,
    builtin_class,
    captured_output,
    fingerprint,
)
from gradeline.worker.findings import Findings, survey
from gradeline.worker.holding import Held
from gradeline.worker.imitating import Imitator
from gradeline.worker.loader import Loader, unavailable_in
from gradeline.worker.passed_errors import Failed
from gradeline.worker.photos import file_pixels
from gradeline.worker.probe import probe
from gradeline.worker.reference import Reference
from gradeline.worker.relaying import Relaying
from gradeline.worker.stand_ins import put_in_place, standing_in

Tell = Callable[[bytes], bytes]  # sends a message in mid-request, and returns the answer

SUBMISSION_MODULE = "__main__"  # as in a notebook or a script


def serve(channel: Channel) -> None:
    """The whole life of a worker process. Its working folder is its own."""
    surroundings.install()
    figures.install()
    lock = threading.Lock()

    def tell(message: bytes) -> bytes:
        with lock:
            channel.send(message)
            return channel.receive()

    session = Session()
    while True:
        channel.send(session.answer(channel.receive(), tell))


class Session:
    """Serves a namespace: one that it is given, or the one that it loads."""

    def __init__(self, namespace: dict[str, Any] | None = None) -> None:
        self.namespaces = [] if namespace is None else [namespace]
        self.loader: Loader | None = None
        self.kept: list[Any] = []
        self._tell: Tell = lambda _: b""
        self.relaying = Relaying(self._ask, self._keep, self.kept)
        self._stand_ins = contextlib.ExitStack()
        self._imitator = Imitator()

    def answer(self, request: bytes, tell: Tell) -> bytes:
        self._tell = tell
        try:
            return self._encode(self._reply(Unpickler(request, self).load()))
        except MemoryError:
            return _OUT_OF_MEMORY
        except Flood:
            return self._encode(OverLimit("printing"))
        except wire.WireError:
            return self._encode(Unsendable())

    def _reply(self, request: Request) -> Message:
        match request:
            case Call():
                return self.call(request)
            case ReferenceCall():
                return self._reference.call(request)
            case Load():
                return self.load(request)
            case Advance():
                return self.advance(request)
            case StandIn():
                return self.stand_in(request)
            case Survey(program):
                return Surveyed(survey(program))
            case OpenPicture(content):
                return Called(file_pixels(content))
            case Probe():
                return probe(request)

    def _encode(self, message: Message) -> bytes:
        return wire.encode(as_plain(message), self._keep)

    def _keep(self, value: Any) -> wire.Handle | list[Any]:
        if isinstance(value, Sequence) and type(value).__module__.startswith("matplotlib"):
            return list(value)  # such as `axes.lines`
        self.kept.append(value)
        return wire.handle_for(value, len(self.kept) - 1)

    def kept_object(self, number: int, name: str) -> Any:
        return self.namespaces[0][name] if name else self.kept[number]

    def load(self, request: Load) -> Loaded | NoRoom:
        try:
            surroundings.supply(request.program.spec.modules)
            for name, content in request.program.files.items():
                surroundings.save_file(Path(name), content)
        except OSError as error:
            return NoRoom(error.strerror or str(error))
        with captured_output() as output:
            announce = partial(self._announce, output)
            loader = self.loader = Loader(request.program, request.loading, announce)
            loader.load_main(ModuleType(SUBMISSION_MODULE))
            self.namespaces = [file.namespace for file in loader.files]
            if request.describes_answers:
                return Findings(loader).loaded()
            return Loaded(unavailable=tuple(loader.unavailable))

    def advance(self, request: Advance) -> Loaded:
        assert self.loader
        with captured_output() as output:
            lost_form = put_in_place(request.values, self.namespaces[0], request.manner.imitated)
            for name, parameters in request.parameters.items():
                self._stand_in(name, parameters, request.manner)
            announce = partial(self._announce, output)
            is_reused = self.loader.advance(request, announce)
            self.namespaces = [file.namespace for file in self.loader.files]
            answer = Findings(self.loader).answer(request.exercise)
            answer = replace(answer, is_reused=is_reused, follows_other_form=lost_form)
            return Loaded({request.exercise.id: answer})

    def _announce(self, output: Printed, step: Starting) -> str:
        output.size = 0
        return self._tell(self._encode(step)).decode()

    def stand_in(self, request: StandIn) -> Done:
        self._stand_ins.close()
        main = self.namespaces[0]
        for name, parameters in request.parameters.items():
            if main.get(name) is not main.get(request.graded):
                self._stand_in(name, parameters, request.manner)
        return Done()

    def _stand_in(self, name: str, parameters: Parameters | None, manner: Manner) -> None:
        ours = self.relaying.ours(name)
        imitator = self._imitator if name in manner.imitated else None
        self._stand_ins.enter_context(
            standing_in(ours, name, self.namespaces, parameters, name in manner.exact, imitator)
        )

    def judge_function(self, *fields: Any) -> Any:
        function = JudgeFunction(*fields)
        stand_in = self.stand_in_for(function.name)
        stand_in.__name__, stand_in.__doc__ = function.title, function.doc
        if function.parameters is not None:
            stand_in.__signature__ = signature_with(function.parameters)
        return stand_in

    def stand_in_for(self, name: str) -> Any:
        return self.relaying.judge_function(name)

    def _ask(self, call: Relayed | ReferenceCall) -> Any:
        answer = self._tell(self._encode(call))
        return Unpickler(answer, self).load() if answer else Failed("builtins:ValueError")

    @cached_property
    def _reference(self) -> Reference:
        return Reference(
            self.namespaces[0], lambda reply: pickle.loads(self._tell(self._encode(reply)))
        )

    def call(self, call: Call) -> Called:
        if call.starts_test:
            self.kept.clear()
        compared = call.arguments if call.compare_arguments else []
        before = list(map(fingerprint, compared))
        seeding.reseed(call.seed)
        self.relaying.calls = 0
        watcher, target, value, raised = Watcher(call.forbid), None, None, None
        with captured_output() as output:
            try:
                target = self._look_up(call)
                with watcher:
                    value = call.applied_to(target)
            except (MemoryError, Flood):
                raise
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt) and not self.loader:
                    raise
                value, raised = None, self._raised(error, target, call)
        if call.owner is None:  # each call of an answer is like a cell of its own
            figures.finish_figures()
        changed = before != list(map(fingerprint, compared))
        return Called(value, raised, output.start, watcher.found, changed)

    def _look_up(self, call: Call) -> Any:
        if call.owner is None:
            return self.namespaces[0][call.name or ""]
        owner = self.kept[call.owner]
        return getattr(owner, call.name) if call.name else owner

    def _raised(self, error: BaseException, target: Any, call: Call) -> Raised:
        frames = []
        if self.loader:
            frames = self.loader.program.own_frames(error) + notes.why_undefined(self.loader, error)
        return Raised(
            describe_error(error),
            builtin_class(error).__name__,
            tuple(frames),
            _cannot_take(target, call),
            tuple(unavailable_in(error)),
        )


_OUT_OF_MEMORY = wire.encode(as_plain(OverLimit("memory")), repr)


class Unpickler(pickle.Unpickler):
    """Turns what stands for a kept object, or for a function that is elsewhere, into that."""

    def __init__(self, request: bytes, session: Session) -> None:
        super().__init__(io.BytesIO(request))
        self.session = session

    def find_class(self, module: str, name: str) -> Any:
        found = getattr(sys.modules.get(module), name, None)  # spares the import's many steps
        if found is None:
            found = super().find_class(module, name)
        if found is wire.Handle:
            return self.session.kept_object
        if found is Held:
            return self.session.relaying.held_by_reference
        return self.session.judge_function if found is JudgeFunction else found


def _cannot_take(function: Any, call: Call) -> bool:
    if call.args is None or call.through or not inspect.isfunction(function):
        return False
    try:
        inspect.signature(function).bind(*call.args, **call.kwargs or {})
    except TypeError:
        return True
    return False
