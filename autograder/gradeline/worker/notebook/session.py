"""Answers the judge's and the tester's requests about one notebook."""

import builtins
import contextlib
import io
import linecache
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from gradeline.core.scratch import own_copies
from gradeline.protocol import wire
from gradeline.protocol.channel import Channel
from gradeline.protocol.messages import (
    MAX_REPLAYED,
    Call,
    CellEnded,
    Checking,
    Done,
    Message,
    NoRoom,
    Relayed,
    Thrown,
    Used,
    as_plain,
)
from gradeline.protocol.notebook_requests import OpenNotebook, Resume, RunCell, Use
from gradeline.protocol.wire.handles import lineage_of
from gradeline.source.program import describe_error, shorten
from gradeline.worker import figures, seeding, surroundings
from gradeline.worker.calls import Discard
from gradeline.worker.loader import FIRST_SEED, unavailable_in
from gradeline.worker.notebook import errands, libraries
from gradeline.worker.notebook.shell import Shell
from gradeline.worker.notebook.signals import Signals, recording
from gradeline.worker.notebook.substitutes import TestersObject, otter_module
from gradeline.worker.notebook.twins import NO_TWINS, NotebookTwins
from gradeline.worker.session import Session, Unpickler

T = TypeVar("T")


def serve_notebook(channel: Channel, shell: Shell) -> None:
    """The whole life of such a worker."""
    libraries.replay_on_import()
    surroundings.install(is_notebook=True)
    figures.install()
    vars(builtins).update(get_ipython=shell.get_ipython)
    sys.stdout = sys.stderr = Discard()
    sys.path.insert(0, "")

    def exchange(message: bytes) -> bytes:
        channel.send(message)
        return channel.receive()

    session = NotebookSession(shell, exchange)
    signal.signal(signal.SIGINT, session.interrupt)
    session.serve(channel.receive())


class NotebookSession(Session):
    def __init__(self, shell: Shell, exchange: Callable[[bytes], bytes]) -> None:
        super().__init__(shell.user_ns)
        self._exchange = exchange
        self._shell = shell
        self._opened = OpenNotebook({}, {})
        self._numbers: dict[int, int] = {}  # of the kept objects, by their ids
        self._cells: dict[str, int] = {}  # by the file name that their code carries
        self._twins = NotebookTwins()
        self._remembered: dict[str, Any] = {}  # the variables, as a doctest began with them
        self._cell = 0
        self._uses = 0  # calls from the tester that are under way
        self._is_interruptible = False
        self._lock = threading.RLock()

    def interrupt(self, *_: object) -> None:
        """The judge sends it when time is up, which may be just after the code has ended."""
        if self._is_interruptible:
            raise KeyboardInterrupt

    def _run(self, code: Callable[..., T], *args: Any, is_students: bool = True) -> T:
        before, self._is_interruptible = self._is_interruptible, is_students
        try:
            return code(*args)
        finally:
            self._is_interruptible = before

    def serve(self, data: bytes) -> Resume:
        while isinstance(reply := self.reply_to(data), bytes):
            data = self._exchange(reply)
        return reply

    def reply_to(self, data: bytes) -> bytes | Resume:
        try:
            request: tuple[Any, ...] | RunCell | OpenNotebook | Resume = Unpickler(
                data, self
            ).load()
        except Exception as error:  # such as a class that only the tester can import
            return self._encode(Used(raised=self._thrown(error), is_unread=True))
        match request:
            case tuple():
                return self._encode(self._use(Use.rebuilt(*request)))
            case RunCell():
                return self._encode(self._run_cell(request))
            case OpenNotebook():
                return self._encode(self._open(request))
        return request

    def _pause(self, message: Message) -> Resume:
        def wait() -> Resume:
            return self.serve(self._exchange(self._encode(message)))

        with self._lock:
            return self._run(wait, is_students=False)

    def _encode(self, message: Message) -> bytes:
        try:
            return wire.encode(as_plain(message), self._keep, exact=True)
        except (wire.WireError, MemoryError):
            if not isinstance(message, Used):
                raise
            # What is too large to copy is still there to be used.
            kept = Used(self._keep(message.value), (), message.raised, message.printed)
            return wire.encode(as_plain(kept), self._keep)

    def _keep(self, value: Any) -> wire.Handle:
        number = self._numbers.setdefault(id(value), len(self.kept))
        if number == len(self.kept):
            self.kept.append(value)
        return wire.handle_for(value, number)

    def _open(self, request: OpenNotebook) -> Done | NoRoom:
        self._opened = request
        os.environ.update(request.environment)
        try:
            own_copies(Path())
            errands.folder().changes()  # the tester has the supplied files too
            for name, content in request.files.items():
                with contextlib.suppress(OSError, ValueError):
                    os.unlink(name)
                surroundings.save_file(Path(name), content)
        except OSError as error:
            return NoRoom(error.strerror or str(error))
        sys.modules["otter"] = otter_module(self._check)
        seeding.reseed(FIRST_SEED)
        return Done()

    def _check(self, name: object) -> None:
        if not self._uses and threading.current_thread() is threading.main_thread():
            self._pause(Checking(str(name)))
            self._twins.before_running(is_watched=False)  # otter's tests keep no twins

    def _run_cell(self, cell: RunCell) -> CellEnded:
        shell, opened = self._shell, self._opened
        if opened.seed is not None and not cell.source.startswith("%%"):
            if opened.seed_variable:
                shell.user_ns[opened.seed_variable] = opened.seed
            else:
                seeding.seed_as_student(opened.seed)
        self._cell, shell.skipped_commands = cell.number, 0
        shell.user_ns.get("_ih", []).append(cell.source)  # which is `In` too
        known = set(linecache.cache)
        self._twins.before_running()
        error: BaseException | None
        try:
            result = self._run(shell.run_cell, cell.source)
            error = (
                result.error_in_exec
                if result.error_before_exec is None
                else result.error_before_exec
            )
        except BaseException as escaped:
            error = escaped
        self._cells |= dict.fromkeys(linecache.cache.keys() - known, cell.number)
        figures.finish_figures()
        return CellEnded(
            None if error is None else self._thrown(error), bool(shell.skipped_commands)
        )

    def _use(self, use: Use) -> Used:
        twins, value, raised, output, signals = self._twins, None, None, _Replayed(), Signals()
        if use.remembers:
            self._remembered = dict(self.namespaces[0])
        self._uses += 1
        try:
            call = self._with_twins(use)
            if not errands.only_reads(call):
                twins.before_running()
            with (
                recording(signals) if use.records else contextlib.nullcontext(),
                contextlib.redirect_stdout(output),
            ):
                value = self._run(self._perform, call, use.recalls)
        except BaseException as error:
            raised = self._thrown(error)
        self._uses -= 1
        changed = twins.changes(use.watched)
        number = 0 if use.kept is None else twins.unchanged_number(value)
        return Used(
            None if number else value,
            changed,
            raised,
            output.getvalue().encode(errors="replace"),
            NO_TWINS if number or use.kept is None else twins.shape_of(value),
            number,
            tuple(map(self._thrown, signals.warned)),
            tuple(signals.logged),
        )

    def _perform(self, call: Call, recalls: bool) -> Any:
        if call.owner is not None:
            return call.applied_to(self._look_up(call))
        variables = self._remembered if recalls else self.namespaces[0]
        return call.applied_to(variables if call.name is None else variables[call.name])

    def _with_twins(self, use: Use) -> Call:
        if use.kept is None:
            return use.call
        twins = self._twins
        if use.changed:  # other twins may share their data with these
            twins.before_running()
        for value, shape in use.changed:
            twins.received(value, shape)
        twins.keep_only(use.kept)
        if not use.shapes:
            return use.call
        arguments = list(map(twins.received, use.call.arguments, use.shapes))
        for place, number in use.places.items():
            arguments[place] = twins.values[number]
        return use.call.with_arguments(arguments)

    def stand_in_for(self, name: str) -> Any:
        return TestersObject(name, self._ask_tester)

    def _ask_tester(self, relayed: Relayed) -> Any:
        if not self._uses:
            raise RuntimeError("this belongs to a test, and works only while that test runs")
        outcome = self._pause(relayed)
        self._twins.before_running()
        if outcome.error:
            raise outcome.error
        return Unpickler(outcome.value, self).load()

    def _thrown(self, error: BaseException) -> Thrown:
        frames = [
            f"cell {self._cells.get(file, self._cell)}, line {line}: "
            + shorten(linecache.getline(file, line).strip(), 100)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if (file := frame.f_code.co_filename).startswith("<ipython-input")
        ]
        try:
            message = str(error)
        except Exception:
            message = ""
        return Thrown(
            lineage_of(type(error)),
            message,
            describe_error(error),
            tuple(dict.fromkeys(frames))[-4:],
            tuple(unavailable_in(error)),
            error.args if all(type(one) in (str, int, float) for one in error.args) else (),
        )


class _Replayed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_REPLAYED - self.tell())])
        return len(text)
