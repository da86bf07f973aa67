"""What the judge and a worker say to each other.

Requests are trusted, and travel as pickles. What a worker sends travels on the wire, as its
class's name and fields, and `judge.replies` checks every one of them. The records that each call
makes are not frozen, since those take three times as long to build.
"""

import enum
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from gradeline.core.spec import Exercise
from gradeline.protocol.signatures import Parameters
from gradeline.source.program import Program

MAX_PRINTED = 50_000_000  # characters, in one call or one statement
MAX_REPLAYED = 1_000_000  # of those, for a test that reads what a call prints
MAX_WRITTEN_ANSWER = 1_000_000
MAX_SHOWN_CODE = 10_000  # characters of one answer
MAX_PICTURES = 4  # of one answer
MAX_PICTURE_SIDE = 1_200  # pixels

# The parser cuts text at this many characters.
Text = Annotated[str, 10_000]
LongText = Annotated[str, MAX_WRITTEN_ANSWER]


class Loading(enum.Enum):
    """A way to run a file's top-level code."""

    AS_WRITTEN = enum.auto()  # every statement, from the top, as Run All does
    REPAIRED = enum.auto()  # then again what needed a later name; reused names are restored
    SLICED = enum.auto()  # the same, but only the statements that the functions name
    STEPWISE = enum.auto()  # as written, but only as far as each `Advance` says

    @property
    def repairs(self) -> bool:
        return self in (Loading.REPAIRED, Loading.SLICED)


# From the judge


@dataclass(frozen=True)
class OpenPicture:
    """The reply is `Called`, with the file's pixels or None."""

    content: bytes


@dataclass(frozen=True)
class Survey:
    """Asks which answers a program attempts, without running it. The reply is `Surveyed`."""

    program: Program


@dataclass(frozen=True)
class Load:
    """The worker says `Starting` before each statement. The reply is `Loaded` or `NoRoom`."""

    program: Program
    loading: Loading
    describes_answers: bool = True  # which takes as long as the load itself


@dataclass(frozen=True)
class Manner:
    """How our versions of functions take a student's calls."""

    exact: frozenset[str] = frozenset()  # right ones, so no argument of theirs may be left out
    imitated: frozenset[str] = frozenset()  # ours take the form of the student's versions of these


@dataclass(frozen=True)
class Advance:
    """Puts our earlier answers in place, and runs on to the end of this one.

    The worker says `Starting` and `ReferenceCall` on the way. `Loaded` then holds that answer.
    """

    exercise: Exercise
    values: dict[str, bytes]  # pickles
    parameters: dict[str, Parameters | None]  # as in `StandIn`
    as_asked: bool  # a variable ends with its question, and not at its last assignment
    manner: Manner
    is_changed_by_calls: bool  # so the answer goes on after its last assignment


@dataclass(frozen=True)
class StandIn:
    """Sends calls of these functions, and no others, to the judge. The reply is `Done`."""

    parameters: dict[str, Parameters | None]  # as in the template, if it shows them
    graded: str = ""
    manner: Manner = Manner()


@dataclass
class Call:
    """Reads a global, or an attribute of a kept object, and calls it if there are arguments.

    The worker may say `Relayed` or `ReferenceCall` on the way. The reply is `Called` or
    `Unsendable`.
    """

    owner: int | None
    name: str | None
    args: tuple[Any, ...] | None = None
    kwargs: dict[str, Any] | None = None
    seed: int = 0
    forbid: tuple[str, ...] = ()
    compare_arguments: bool = False
    starts_test: bool = False  # the objects kept for the last test can go
    through: Callable[..., Any] | None = None  # such as `len`, which gets it as first argument

    @property
    def arguments(self) -> list[Any]:
        return [*(self.args or ()), *(self.kwargs or {}).values()]

    def with_arguments(self, arguments: list[Any]) -> "Call":
        count = len(self.args or ())
        named = dict(zip(self.kwargs or (), arguments[count:], strict=True))
        return replace(self, args=self.args and tuple(arguments[:count]), kwargs=named)

    def applied_to(self, target: Any) -> Any:
        args, kwargs = self.args or (), self.kwargs or {}
        if self.through:
            return self.through(target, *args, **kwargs)
        return target if self.args is None else target(*args, **kwargs)


@dataclass(frozen=True)
class JudgeFunction:
    """Among a call's arguments, a function that stays with the judge or the tester."""

    name: str  # by which it is called back
    title: str  # its `__name__`
    parameters: Parameters | None = None
    doc: str | None = None


@dataclass(frozen=True)
class Probe:
    """Tries the guards, in a worker that holds no student code. The reply is `Probed`."""

    libraries: tuple[Path, ...]  # files that it must be able to read
    secrets: tuple[Path, ...] = ()  # and those that it must not
    outside: Path | None = None  # a folder that it must not write to; None tries files only
    judge: int = 0


@dataclass
class ReferenceCall:
    """A student's call of our version. The judge passes it on unread, and its result back.

    The reply is `Unsendable`, or `Called` with a pickle or nothing. `raised` marks an error's.
    """

    name: Text
    arguments: bytes  # by position and by name, on the wire
    number: int  # within one call from a test. It seeds the reference's new generators
    has_objects: bool = False  # of the student's. The solution uses none unless this is set.


Request = Survey | OpenPicture | Load | Advance | StandIn | Call | Probe | ReferenceCall


# From a worker


@dataclass(frozen=True)
class Surveyed:
    digests: dict[Text, Text]  # of each attempted answer


@dataclass(frozen=True)
class Starting:
    """The judge answers with nothing, or with why this statement is to be left out."""

    file: Text
    position: int  # -1 when the last statement has ended
    is_trivial: bool = False  # it has no call or loop
    is_named: bool = False  # an answer names what it binds, directly or not


@dataclass(frozen=True)
class Answer:
    """What loading found out about one exercise."""

    state: Literal["ready", "not started", "syntax error", "broken", "absent"] = "ready"
    problem: Text = ""  # what is wrong, where it is started but not ready
    digest: Text = ""  # changes when the answer, or anything that it uses, does
    text: LongText = ""  # of a written answer
    uses: tuple[Text, ...] = ()  # other exercises that it may call
    remarks: tuple[Text, ...] = ()  # such as which of several definitions counts
    outside_data: tuple[Text, ...] = ()  # variables that it reads from outside
    outside_tables: tuple[Text, ...] = ()  # those of them that are arrays or tables
    ignores_a_parameter: bool = False
    may_need_skipped: bool = False  # a skipped statement may change what it reads
    repairs_matter: bool = False  # it differs between a repaired load and one as written
    is_reused: bool = False  # after `Advance`: a later statement gives its name a new value
    code: Annotated[str, MAX_SHOWN_CODE] = ""  # the student's own
    lacking: dict[Text, Text] = field(default_factory=dict)  # why one of several names has no value
    needs_skipped: bool = False  # as `may_need_skipped`, where the file plainly shows it
    follows_other_form: bool = False  # after `Advance`: a value of ours came in another container


@dataclass(frozen=True)
class Loaded:
    answers: dict[Text, Answer] = field(default_factory=dict)
    failures: tuple[Text, ...] = ()  # statements that could not be run
    skipped: tuple[Text, ...] = ()  # places of the student's own statements that were not needed
    is_whole: bool = True  # nothing was skipped
    unavailable: tuple[Text, ...] = ()  # modules and files that could not be opened


@dataclass(frozen=True)
class NoRoom:
    """The student's files could not be saved in the worker's folder."""

    cause: Text


@dataclass(frozen=True)
class Done:
    pass


@dataclass
class Relayed:
    """Of a function that a test has passed. The answer is a pickle, or nothing."""

    name: Text
    args: tuple[Any, ...]
    kwargs: dict[Text, Any]


@dataclass(frozen=True)
class Raised:
    text: Text
    builtin_class: Text
    frames: tuple[Text, ...] = ()  # the student's own lines
    wrong_parameters: bool = False
    unavailable: tuple[Text, ...] = ()


@dataclass
class Called:
    value: Any = None
    raised: Raised | None = None
    printed: Text = ""
    forbidden: Text = ""  # a module that it called
    changed_arguments: bool = False


@dataclass(frozen=True)
class Unsendable:
    """The result is too large, or nested too deeply."""


@dataclass(frozen=True)
class OverLimit:
    """May take the place of any reply."""

    limit: Literal["memory", "printing"]


@dataclass(frozen=True)
class Probed:
    possible: tuple[Text, ...]  # each completes "Student code could ..."
    unreadable: tuple[Text, ...]


# From a notebook's worker, and from its tester. `notebook_requests` has what they are asked.


@dataclass(frozen=True)
class Thrown:
    """An error, with what the tester needs in order to raise one like it."""

    lineage: Text
    message: Text
    text: Text  # as Python prints it
    frames: tuple[Text, ...] = ()
    unavailable: tuple[Text, ...] = ()
    args: tuple[Any, ...] = ()


@dataclass(frozen=True)
class CellEnded:
    raised: Thrown | None = None
    skipped_command: bool = False


@dataclass(frozen=True)
class Checking:
    """The cell waits, and serves the tester, until `Resume`. It learns no verdict."""

    name: Text


@dataclass(frozen=True)
class Used:
    value: Any = None
    args: tuple[Any, ...] = ()  # each twin that it changed, with its shape
    raised: Thrown | None = None
    printed: bytes = b""
    shape: Any = (0, ())  # the twins in the value
    number: int = 0  # in place of the value, where the tester has it as it is
    warnings: tuple[Thrown, ...] = ()
    logged: tuple[Text, ...] = ()  # each has a level, a logger and a message, joined by spaces
    is_unread: bool = False  # the request could not be unpickled, so none of it was done


@dataclass(frozen=True)
class Tested:
    passed: bool
    report: Text = ""
    symptom: Text = ""  # without any values
    is_hidden: bool = False  # it failed in or after the hidden part of a test cell
    credit: Text = ""  # a number, where the test gives its own points
    has_given: bool = False  # the worker has seen a value of this test's
    doubts: tuple[Text, ...] = ()  # why otter or nbgrader might have let it pass
    unsupported: Text = ""  # completes "A test ..."
    unavailable: tuple[Text, ...] = ()
    is_worker_lost: bool = False


Message = (
    Surveyed
    | Starting
    | Loaded
    | NoRoom
    | Done
    | Relayed
    | ReferenceCall
    | Called
    | Unsendable
    | OverLimit
    | Probed
    | CellEnded
    | Checking
    | Used
    | Tested
)


def as_plain(message: Message) -> list[Any]:
    return [type(message).__name__, _fields(message)]


def _fields(record: Any) -> Any:
    """Without those at the end that have their default."""
    given, defaults = list(vars(record).items()), _defaults(record.__class__)
    while given and given[-1][1] is defaults[len(given) - 1]:
        given.pop()
    return [field if name in _VALUES else _part(field) for name, field in given]


@cache
def _defaults(kind: Any) -> list[Any]:
    return [one.default for one in fields(kind)]


def _part(field: Any) -> Any:
    if isinstance(field, tuple) and field and isinstance(field[0], Thrown):
        return tuple(map(_fields, field))
    if isinstance(field, dict):
        return {key: _part(item) for key, item in field.items()}
    return _fields(field) if isinstance(field, _RECORDS) else field


_RECORDS = (Answer, Raised, Thrown)
_VALUES = ("value", "args", "kwargs")  # the student's own, which go as they are
