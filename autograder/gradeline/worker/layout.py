"""Where in the main file each answer ends, and which statements it comes from."""

import ast
from collections.abc import Collection
from functools import cached_property

from gradeline.core.spec import Exercise
from gradeline.source.names import root_name
from gradeline.source.parsing import Statement
from gradeline.source.program import names_meant
from gradeline.worker.outline import FileOutline, Heading

_CHANGING_METHODS = {
    *("fit", "partial_fit", "fit_transform", "fit_predict", "set_params", "set_output"),
    *("add", "append", "extend", "insert", "pop", "remove", "reverse", "sort", "update"),
    *("clear", "discard", "setdefault"),
}
_CHANGING_FUNCTIONS = {"fill_diagonal", "shuffle"}  # of their first argument


class Layout(FileOutline):
    def end(self, exercise: Exercise, before: int | None = None) -> int:
        """The position of the answer's last statement, or -1."""
        return self._ends(exercise, before)[0]

    def reused_at(self, exercise: Exercise, since: int) -> int | None:
        """Where the student gives a variable a new value, after the question that it answers."""
        if exercise.kind != "value":
            return None
        names = set(exercise.names)
        bindings = {
            n: found
            for n, statement in enumerate(self.statements)
            if n >= since and not statement.is_stub and (found := names & names_meant(statement))
        }
        firsts = {name: n for n, found in reversed(bindings.items()) for name in found}
        supplied = (n for n in bindings if not self.is_students(self.statements[n]))
        answered = max([*firsts.values(), *supplied], default=len(self.statements))
        unanswered = set(self.owners).difference(
            *(names_meant(s) for s in self.statements[: answered + 1] if not s.is_stub)
        )
        for position, statement in enumerate(self.statements[answered + 1 :], answered + 1):
            above = self.headings.get(statement, set())
            if above & {"text", "label"} or unanswered & names_meant(statement):
                return next((n for n in bindings if n >= position), None)
        return None

    def question_end(self, exercise: Exercise) -> int:
        """By then its variables are finished, also where code changes them in no plain way."""
        return self._ends(exercise)[1]

    def end_of_calls(self, exercise: Exercise, before: int | None) -> int:
        """Where its question last gives it to a function of the file's, or else ends."""
        end, last = self._ends(exercise, before)
        functions = {name for statement in self.statements for name in statement.names.defined}
        for position in range(last, end, -1):
            now = self.statements[position].names.now
            if now.called & functions and not now.read.isdisjoint(exercise.names):
                return position
        return last

    def _ends(self, exercise: Exercise, before: int | None = None) -> tuple[int, int]:
        end = self._drawn_at(exercise) if exercise.is_plot else self._bound_at(exercise, before)
        if end < 0 or exercise.is_plot or exercise.is_callable:
            return end, end
        next_question, next_answer = self._next_question(end)
        following = self.statements[:before][end + 1 : next_answer + 1]
        for position, statement in enumerate(following, end + 1):
            if not _changed_by(statement).isdisjoint(exercise.names):
                if position >= next_question and self.is_students(statement):
                    break
                end = position
        return end, max(end, min(next_question, next_answer) - 1)

    def _drawn_at(self, plot: Exercise) -> int:
        own = set(self.plot_code(plot.id))
        ends = [block.statements[-1] for block in self.plot_blocks(plot.id) if own & block.members]
        return self.statements.index(ends[-1]) if ends else -1

    def _bound_at(self, exercise: Exercise, before: int | None) -> int:
        bindings = [
            (
                statement.is_stub or (exercise.is_callable and name in statement.names.assigned),
                n,
                name,
            )
            for n, statement in enumerate(self.statements[:before])
            for name in names_meant(statement).intersection(exercise.names)
        ]
        # A blank, or `mse = mse(y, p)`, counts only where there is nothing else.
        last = {name: n for _, n, name in sorted(bindings, key=lambda one: not one[0])}
        return max(last.values(), default=-1)

    def _next_question(self, bound_at: int) -> tuple[int, int]:
        """Where it starts, and where its answer is. A part without an exercise is no question."""
        starts: dict[Heading, int] = {}
        for position, statement in enumerate(self.statements[bound_at + 1 :], bound_at + 1):
            above = self.headings.get(statement, set())
            starts |= dict.fromkeys(above, position)
            if "label" in above or self.owners.keys() & statement.names.bound:
                # What the lesson only begins is finished by the student's next work.
                starts = starts if self.is_students(self.statements[bound_at]) else {}
                return starts.get("text", starts.get("comment", position + 1)), position
        return len(self.statements), len(self.statements)

    def behind(
        self, exercise: Exercise, known: Collection[str] = ()
    ) -> tuple[list[Statement], set[str]]:
        """A guess at the statements and names that an answer comes from, back to `known` names."""
        found = set(self.plot_code(exercise.id))
        wanted = {*exercise.names, *(name for s in found for name in _read_by(s))}
        for statement in reversed(self.statements[: self.end(exercise) + 1]):
            if (self._made[statement] & wanted).difference(known):
                found.add(statement)
                wanted |= _read_by(statement)
        return [statement for statement in self.statements if statement in found], wanted

    @cached_property
    def _made(self) -> dict[Statement, set[str]]:
        return {s: names_meant(s) | _changed_by(s) for s in self.statements}


def _read_by(statement: Statement) -> set[str]:
    return statement.names.now.all | statement.names.later.all


def _changed_by(statement: Statement) -> set[str]:
    """The names whose objects it plainly changes in place."""
    now = statement.names.now
    changed = now.stored_into | {name for name, used in now.attributes if used in _CHANGING_METHODS}
    pending: list[ast.AST | None] = [statement.node]
    for node in pending:
        match node:
            case ast.For() | ast.While() | ast.If():
                pending += [*node.body, *node.orelse]
            case ast.Expr(ast.Call(ast.Attribute(attr=used), args, keywords) as call):
                if used in _CHANGING_FUNCTIONS and args:
                    changed.add(root_name(args[0]) or "")
                elif used in _CHANGING_METHODS or any(k.arg == "inplace" for k in keywords):
                    changed.add(root_name(call) or "")
    return changed
