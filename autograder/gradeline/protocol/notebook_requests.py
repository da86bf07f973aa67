"""The judge's requests when a notebook is graded by otter's or nbgrader's tests.

The judge has two confined processes then: a worker for the notebook, and a tester for the tests.
What they answer is in `messages`.
"""

from dataclasses import dataclass, field
from typing import Any

from gradeline.core.peer_tests import Test
from gradeline.protocol.messages import Call

# To the worker


@dataclass(frozen=True)
class OpenNotebook:
    """The reply is `Done` or `NoRoom`."""

    files: dict[str, bytes]
    environment: dict[str, str]
    seed: int | None = None  # for each cell
    seed_variable: str | None = None


@dataclass(frozen=True)
class RunCell:
    """The reply is `CellEnded`, or `Checking` where the cell asks for a test."""

    number: int
    source: str


@dataclass
class Use:
    """From the tester. A value that can change has a numbered twin there. The reply is `Used`."""

    call: Call
    places: dict[int, int] = field(default_factory=dict)  # the twins among its arguments
    shapes: tuple[Any, ...] = ()  # the twins inside each of the others, if there is any twin
    changed: tuple[Any, ...] = ()  # each twin that the test has changed, with its shape
    kept: tuple[int, ...] | None = None  # all that the tester still has; None to leave twins out
    watched: tuple[int, ...] = ()  # whose changes it wants to know
    records: bool = False  # warnings and log messages
    remembers: bool = False  # the variables, as they are before this call
    recalls: bool = False  # reads a variable as it was then

    def flattened(self) -> tuple[Any, ...]:
        """How it travels. Pickling the two classes would take longer than all the rest."""
        call, *others = vars(self).values()
        return tuple(vars(call).values()), *others

    @classmethod
    def rebuilt(cls, call: tuple[Any, ...], *others: Any) -> "Use":
        return cls(Call(*call), *others)


@dataclass(frozen=True)
class Resume:
    """Ends the pause of `Checking`, or gives the outcome of a `Relayed` call."""

    value: bytes = b""  # pickled apart, so that the pause ends even if it cannot be read
    error: BaseException | None = None


# To the tester

# No message on the wire starts like these. The judge passes the rest to the worker unread, and
# answers with whatever the worker says next. A large request comes in parts.
PART, LAST_PART = b"\xff\xff\xff\xfe", b"\xff\xff\xff\xff"


@dataclass(frozen=True)
class RunTest:
    """The tester may send requests for the worker on the way. The reply is `Tested`."""

    test: Test
    starts_check: bool  # the notebook has run on since the last test


NotebookRequest = OpenNotebook | RunCell | Use | Resume | RunTest
