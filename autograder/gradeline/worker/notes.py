"""Tells the student which of their statements failed or were skipped."""

import ast
from collections.abc import Iterable

from gradeline.protocol.messages import Loading
from gradeline.source.parsing import Statement
from gradeline.source.slicing import ANY_NAME
from gradeline.worker.loader import LoadedFile, Loader
from gradeline.worker.outline import is_students

MAX_NOTES = 50


def failures(loader: Loader) -> tuple[str, ...]:
    """The lesson's own cells fail whenever an exercise does, which is no news."""

    def is_news(file: LoadedFile, statement: Statement) -> bool:
        if not (statement.fault or statement in file.errors):
            return False
        was_needed = loader.loading is Loading.SLICED and statement in file.errors
        return was_needed or is_students(loader.program, statement)

    return _at_most(
        failure(file, statement)
        for file in loader.files
        for statement in file.statements
        if is_news(file, statement)
    )


def failure(file: LoadedFile, statement: Statement) -> str:
    place = file.loader.program.quote(statement.cell, statement.fault_line or statement.first)
    return f"Skipped {place}\n  ({statement.fault or file.errors[statement].text})"


def skipped(file: LoadedFile) -> tuple[str, ...]:
    def does_something(statement: Statement) -> bool:
        match statement.node:
            case None | ast.Expr(ast.Constant()):
                return False
        return not statement.names.defined

    return _at_most(
        file.loader.program.quote(statement.cell, statement.first)
        for statement in file.statements
        if statement not in file.chosen
        and does_something(statement)
        and is_students(file.loader.program, statement)
    )


def why_undefined(loader: Loader, error: BaseException) -> list[str]:
    """The failure while loading that a NameError follows from."""
    name = error.name if isinstance(error, NameError) else None
    return [
        failure(file, statement)
        for file in loader.files
        for statement in file.errors
        if name and {name, ANY_NAME} & statement.names.bound
    ][:2]


def _at_most(lines: Iterable[str]) -> tuple[str, ...]:
    found = list(dict.fromkeys(lines))
    more = len(found) - MAX_NOTES
    return (*found[:MAX_NOTES], *([f"... and {more} more."] if more > 0 else []))
