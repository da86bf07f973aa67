"""Reads what the page sends. What a marker typed wrongly raises UserError."""

import math
from typing import Any, TypeVar

from werkzeug.exceptions import BadRequest

from gradeline.core.errors import UserError
from gradeline.core.wording import printable
from gradeline.gradebook.intake.table import parse_number
from gradeline.marking.answers import Draft
from gradeline.marking.saving import ItemRequest, MarkRequest

T = TypeVar("T")

_LONGEST_COMMENT, _LONGEST_NAME = 10_000, 80


class Asked:
    def __init__(self, body: object) -> None:
        self._fields: dict[str, Any] = _checked(body, dict)

    def get(self, name: str, kind: type[T]) -> T:
        return _checked(self._fields.get(name, kind()), kind)

    def marker(self) -> str:
        name = " ".join(printable(self.get("marker", str)).split())
        if not 0 < len(name) <= _LONGEST_NAME:
            raise UserError(f"Give your name, in up to {_LONGEST_NAME} characters.")
        return name

    def mark(self) -> MarkRequest:
        draft = Draft(tuple(set(self._texts("items"))), self._comment("remark"), self._points())
        return MarkRequest(
            self.get("answer", str),
            self.get("stamp", str),
            draft,
            self.get("versions", dict),
            self._texts("together"),
            self.get("takesBack", bool),
        )

    def item(self) -> ItemRequest:
        return ItemRequest(
            self.get("item", str),
            self.get("version", int),
            self._points(),
            self._comment("comment"),
            self.get("removes", bool),
        )

    def _texts(self, name: str) -> list[str]:
        return [_checked(text, str) for text in self.get(name, list)]

    def _comment(self, name: str) -> str:
        text = printable("\n".join(self.get(name, str).splitlines())).strip()
        if len(text) > _LONGEST_COMMENT:
            raise UserError(f"A comment may have up to {_LONGEST_COMMENT:,} characters.")
        return text

    def _points(self) -> float | None:
        if not (typed := self.get("points", str).strip()):
            return None
        if (points := parse_number(typed)) is None or not math.isfinite(points):
            raise UserError(f"{typed[:40]!r} is not a plain number.")
        if typed.startswith("+"):
            raise UserError(f"{typed} would not add to the tests' points. Leave out the +.")
        if (points := round(points, 2)) == 0 and math.copysign(1, points) < 0:
            raise UserError(f"{typed} could mean full marks or none. Write the points to give.")
        return points


def _checked(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise BadRequest("The marking page sends no such request.")
    return value
