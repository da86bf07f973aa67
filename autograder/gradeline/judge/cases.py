"""What is graded as one: a test, or one case of a parametrised test."""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

from gradeline.judge.proxy import StudentFixture


@dataclass(frozen=True, eq=False)
class BuiltInTest:
    """One that no author has to write."""

    nodeid: str
    run: Callable[[StudentFixture], object]


@dataclass(frozen=True, eq=False)
class Case:
    item: pytest.Item | BuiltInTest
    exercise: str
    stage: str
    title: str
    points: float
    test: str  # the title without the case's number
    method: str = ""  # of a class, as in "Line.fit", where the test is about one

    @property
    def id(self) -> str:
        return self.item.nodeid

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.item, BuiltInTest)
