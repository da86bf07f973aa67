"""What the loader found: the state of each answer, and notes on what it left out."""

import ast
import difflib
import hashlib
import itertools
import re
from typing import Any

from gradeline.core.spec import Exercise
from gradeline.source.parsing import Statement
from gradeline.source.program import Program, shorten
from gradeline.worker.loader import LoadedFile, Loader

UNNEEDED = "Skipped, as no answer needs it (this costs nothing):"
MAX_NOTES = 50
MAX_WRITTEN_ANSWER = 20_000

_CHECKING_CODE = re.compile(r"\b(otter|grader)\b")


def attempts(program: Program) -> dict[str, str]:
    """A digest of each answer that is attempted, in the main file or one that it imports."""
    loader = Loader(program, lambda _: None)
    exercises = loader.callables | loader.values
    found = {}
    pending, seen = [program.main], {program.main}
    while pending:
        for statement in program.statements(pending.pop()):
            names = statement.names
            imported = {program.module_file(module) for module in names.imported.values()}
            pending += [other for other in imported - seen if other]
            seen |= set(filter(None, imported))
            if loader.is_untouched(statement) or loader.is_supplied(statement):
                continue
            written = names.defined | names.assigned | {_broken_name(statement)}
            for name in written & exercises:
                if name not in found or name in names.defined:
                    found[name] = _digest([statement])
    return found


def describe_answer(loader: Loader, exercise: Exercise) -> dict[str, Any]:
    main, name = loader.loaded[0], exercise.id
    mentions = [
        (file, statement)
        for file in loader.loaded
        for statement in file.statements
        if name in statement.names.bound or name == _broken_name(statement)
    ]
    value = main.namespace.get(name)
    is_ready = not loader.is_stub(value) and (name in loader.values or callable(value))
    answer: dict[str, Any] = {
        "problem": "",
        "digest": _digest([s for _, s in mentions]),
        "text": "",
    }
    answer |= {"reads": [], "reads_data": False, "uses": []}
    if exercise.kind == "written":
        text = value if isinstance(value, str) else str(value) if is_ready else ""
        text = text.strip() or _prose_near(loader, [s for _, s in mentions])
        return answer | {
            "text": shorten(text, MAX_WRITTEN_ANSWER),
            "problem": "" if text else "stub",
        }
    if is_ready:
        reads = {used for _, statement in mentions for used in statement.names.later.read}
        data = reads & {bound for statement in main.needed for bound in statement.names.assigned}
        data = {used for used in data if not callable(main.namespace.get(used))}
        answer["reads_data"] = any(getattr(main.namespace.get(used), "ndim", 0) for used in data)
        return answer | {"reads": sorted(data), "uses": sorted(_exercises_used(loader, name))}
    for file, statement in reversed(mentions):
        if statement.fault or statement in file.errors:
            causes = [note for note in _failures(loader) if note != _failure(file, statement)]
            problem = f"{name} could not be defined. {_failure(file, statement)}"
            is_follow_on = file.errors.get(statement, "").startswith("NameError")
            return answer | {"problem": "\n".join([problem, *(causes[:3] if is_follow_on else [])])}
    if name in main.namespace and loader.is_stub(value):
        return answer | {"problem": "stub"}
    return answer | {"problem": _why_missing(main, exercise)}


def _exercises_used(loader: Loader, name: str) -> set[str]:
    statements = [statement.names for file in loader.loaded for statement in file.needed]
    reached, pending = {name}, [name]
    while pending:
        current = pending.pop()
        for names in statements:
            if current in names.bound or current in names.now.stored_into:
                used = names.now.all | names.later.all
                used |= {
                    attribute for _, attribute in names.now.attributes | names.later.attributes
                }
                pending += used - reached
                reached |= used
    return reached & loader.callables - {name}


def _why_missing(main: LoadedFile, exercise: Exercise) -> str:
    name, program = exercise.id, main.loader.program
    if name in main.namespace:
        return (
            f"{name} should be a {exercise.kind}, but is a {type(main.namespace[name]).__name__}."
        )
    for statement in main.statements:
        for number, line in enumerate(statement.lines, start=statement.first):
            if re.match(rf"\s+(def|class)\s+{name}\b", line):
                return (
                    f"{name} is indented, which hides it inside other code "
                    f"({program.place(statement.cell, number)}). Start it at the left margin."
                )
    others = {bound for statement in main.statements for bound in statement.names.defined}
    spellings = {other.lower(): other for other in others - main.loader.callables}
    close = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.7)
    return f"{name} is not defined." + (
        f" Is {spellings[close[0]]} meant to be it?" if close else ""
    )


def _prose_near(loader: Loader, mentions: list[Statement]) -> str:
    """A written answer that is not in its string: broken quotes, comments, a Markdown cell."""
    if not mentions:
        return ""
    last = mentions[-1]
    cells = loader.program.sources[last.cell.file]
    if last.cell.number:
        lines = [
            line
            for cell in cells
            if cell.number == last.cell.number
            or (not cell.is_code and 0 < abs((cell.number or 0) - last.cell.number) <= 2)
            for line in cell.lines
        ]
    else:
        below = itertools.takewhile(lambda line: "# %%" not in line, last.cell.lines[last.last :])
        lines = [*last.lines, *(line for line in below if last.fault or line.startswith("#"))]
    supplied = loader.supplied_lines
    own = (line for line in lines if not {line.strip(), f"# {line}".strip()} & supplied)
    blank = re.compile(r"\s*\w+\s*=[\s\"']*(\.\.\.|None)?\s*")
    return "\n".join(
        line for line in own if not blank.fullmatch(line) and not _CHECKING_CODE.search(line)
    ).strip()


def loading_notes(loader: Loader) -> list[str]:
    notes = _at_most(MAX_NOTES, _failures(loader))
    main = loader.loaded[0]

    def left_out(statement: Statement) -> bool:
        is_text = isinstance(getattr(statement.node, "value", None), ast.Constant)
        return not (
            statement.node is None
            or statement in main.needed
            or statement.names.defined
            or (is_text and isinstance(statement.node, ast.Expr))
            or loader.is_supplied(statement)
            or _CHECKING_CODE.search(statement.text)
        )

    places = (loader.program.quote(s.cell, s.first) for s in main.statements if left_out(s))
    unneeded = _at_most(MAX_NOTES, list(dict.fromkeys(places)))
    return notes + (["\n  ".join([UNNEEDED, *unneeded])] if unneeded else [])


def _at_most(count: int, lines: list[str]) -> list[str]:
    return lines if len(lines) <= count else [*lines[:count], f"... and {len(lines) - count} more."]


def why_undefined(loader: Loader, error: BaseException) -> list[str]:
    """The failure while loading that a NameError follows from."""
    name = error.name if isinstance(error, NameError) else None
    return [
        _failure(file, statement)
        for file in loader.loaded
        for statement in file.errors
        if name and {name, "*"} & statement.names.bound
    ][:2]


def _failures(loader: Loader) -> list[str]:
    return [
        _failure(file, statement)
        for file in loader.loaded
        for statement in file.statements
        if statement in file.errors or (statement.fault and not loader.is_supplied(statement))
    ]


def _failure(file: LoadedFile, statement: Statement) -> str:
    place = file.loader.program.quote(statement.cell, statement.fault_line or statement.first)
    return f"Skipped {place}\n  ({statement.fault or file.errors[statement]})"


def _broken_name(statement: Statement) -> str:
    """The name that a statement with a syntax error set out to define."""
    if not statement.fault:
        return ""
    found = re.search(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=", statement.text, re.MULTILINE)
    return (found[1] or found[2]) if found else ""


def _digest(statements: list[Statement]) -> str:
    words = " ".join(word for statement in statements for word in statement.text.split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]
