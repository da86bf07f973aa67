"""The judge's requests when a notebook is graded by otter's or nbgrader's tests.

The judge has two confined processes then: a worker for the notebook, and a tester for the tests.
What they answer is in `messages`.
"""

from dataclasses import dataclass

from gradeline.core.peer_tests import Test

# To the worker, which also takes the tester's `Call`s and answers each with `Used`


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


@dataclass(frozen=True)
class Resume:
    """Ends the pause of `Checking`, or gives the outcome of a `Relayed` call."""

    value: object = None
    error: BaseException | None = None


# To the tester


@dataclass(frozen=True)
class PrepareTests:
    """The reply is `Done`."""

    helpers: tuple[str, ...] = ()
    used_names: frozenset[str] = frozenset()
    defined_names: frozenset[str] = frozenset()


@dataclass(frozen=True)
class RunTest:
    """The tester may say `Forward` on the way. The reply is `Tested`."""

    test: Test
    starts_check: bool  # the notebook has run on since the last test


NotebookRequest = OpenNotebook | RunCell | Resume | PrepareTests | RunTest
