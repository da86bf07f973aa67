"""Mutation testing: does any small change to a reference solution keep full marks?

    python autograder/benchmarks/mutation.py [ASSIGNMENT]...

Applies each of cosmic-ray's operators at each place between the solution markers, and grades the
result. Exits 1 if a mutant survives that equivalent_mutants.toml does not explain, or if that
file lists a mutant that no longer survives.
"""

import ast
import difflib
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import click
import tomli
from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

from gradeline.core.archive import Files
from gradeline.course.assignment import (
    Assignment,
    assignment_folders,
    current_course,
    find_assignment,
    kit,
)
from gradeline.course.passages import Passage
from gradeline.course.template import statements
from gradeline.pool.grader import Grader, usable_cores

EQUIVALENTS = Path(__file__).with_name("equivalent_mutants.toml")


@dataclass(frozen=True)
class Mutant:
    name: str  # of the top-level function, class or value
    change: str  # the changed line
    files: Files  # the whole solution


def mutants(passage: Passage, solved: Files) -> Iterator[Mutant]:
    lines, inside = passage.lines, passage.removed
    as_stored = json.dumps if passage.is_cell else str
    before = as_stored(passage.text).encode()
    for statement in statements(passage):
        first, last = statement.lineno, statement.end_lineno or statement.lineno
        wanted = {line - first + 1 for line in inside if first <= line <= last}
        if not wanted:
            continue
        name = getattr(statement, "name", None) or ast.unparse(statement).partition(" =")[0]
        original = lines[first - 1 : last]
        for code in dict.fromkeys(_mutations("\n".join(original), wanted)):
            changed = code.split("\n")
            added = [
                line[2:].strip() for line in difflib.ndiff(original, changed) if line[0] == "+"
            ]
            whole = "\n".join([*lines[: first - 1], *changed, *lines[last:]])
            files = {n: old.replace(before, as_stored(whole).encode()) for n, old in solved.items()}
            yield Mutant(name, " ".join(added), files)


def _mutations(code: str, lines: set[int]) -> Iterator[str]:
    nodes = list(ast_nodes(get_ast(code)))
    for kind in map(plugins.get_operator, sorted(plugins.operator_names())):
        if kind.arguments():  # these need to be told which variables to tamper with
            continue
        operator = kind()
        starts = [start for node in nodes for start, _ in operator.mutation_positions(node)]
        for occurrence, (line, _) in enumerate(starts):
            mutated = mutate_code(code, operator, occurrence) if line in lines else None
            if mutated and mutated != code and _is_python(mutated):
                yield mutated


def _is_python(code: str) -> bool:
    try:
        ast.parse(code)
    except SyntaxError:
        return False
    return True


def survivors(assignment: Assignment, candidates: list[Mutant], jobs: int) -> list[Mutant]:
    exercises = {exercise.id for exercise in assignment.spec.exercises}

    def passes(files: Files, only: str | None) -> bool:
        for stage in ("public", "hidden"):  # most mutants need no second stage
            result = grader.grade(files, only=only, stages=(stage,))
            if result.failure:
                raise click.ClickException(
                    f"{only}: {' '.join(result.staff_notes) or result.reason}"
                )
            if not all(case.passed for exercise in result.exercises for case in exercise.cases):
                return False
        return True

    def survives(mutant: Mutant) -> bool:
        return passes(mutant.files, mutant.name if mutant.name in exercises else None)

    with Grader(assignment, jobs=jobs, trust=True) as grader, ThreadPoolExecutor(jobs) as pool:
        if not passes(assignment.solved(), None):
            raise click.ClickException("The solution itself loses points. Run gradeline verify.")
        verdicts = list(pool.map(survives, candidates))
    return [mutant for mutant, survived in zip(candidates, verdicts, strict=True) if survived]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, metavar="[ASSIGNMENT]...")
@click.option("--jobs", type=click.IntRange(1), default=usable_cores(), help="Cores to use.")
def main(names: tuple[str, ...], jobs: int) -> None:
    listed = tomli.loads(EQUIVALENTS.read_text(encoding="utf-8"))
    complaints = 0
    for name in names or map(str, assignment_folders(current_course() or kit())):
        assignment = find_assignment(name)
        equivalent = {
            (entry["exercise"], change)
            for entry in listed.get(assignment.spec.name, [])
            for change in entry["changes"]
        }
        candidates = [m for code in assignment.code for m in mutants(code, assignment.solved())]
        alive = [(m.name, m.change) for m in survivors(assignment, candidates, jobs)]
        unexplained = [mutant for mutant in alive if mutant not in equivalent]
        click.echo(
            f"{assignment.spec.name}: {len(candidates)} mutants, "
            f"{len(candidates) - len(alive)} lose points, "
            f"{len(alive) - len(unexplained)} equivalent, {len(unexplained)} unexplained"
        )
        stale = sorted(equivalent.difference(alive))
        for label, found in (("survives", unexplained), ("listed, but does not survive", stale)):
            for exercise, change in found:
                click.echo(f"  {label}: {exercise}: {change}")
        complaints += len(unexplained) + len(stale)
    if complaints:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
