"""What the manual promises, as a model that shares no code with the ledger."""

from collections import defaultdict
from dataclasses import dataclass

TESTED = {"2 * x": 10, "x + x": 10, "x * x": 4}


@dataclass(frozen=True)
class Work:
    body: str
    why: str


@dataclass(frozen=True)
class ShownRow:
    """What a copy of marks.csv showed."""

    target: tuple  # person, exercise, answer and maximum
    edits_before: int
    points: int | None


class Model:
    """s004 hands nothing in, and shares the work of s001 while the roster says so."""

    def __init__(self):
        self.downloaded = set()  # of a person and their work
        self.attempts = defaultdict(list)
        self.grouped = False
        self.maximum = 5
        self.given = defaultdict(list)  # by target
        self.last_given = {}  # by person and exercise
        self.disputed = set()

    def hand_in(self, person, work, downloaded=False):
        if work not in self.attempts[person]:
            self.attempts[person].append(work)
        if downloaded:
            self.downloaded.add((person, work))

    def emailed_before_a_download(self, person):
        """The last such work counts for now, and staff are asked."""
        person = person if person in self.attempts else "s001"
        *earlier, last = self.attempts[person]
        emailed = [work for work in earlier if (person, work) not in self.downloaded]
        return emailed[-1] if emailed and (person, last) in self.downloaded else None

    @property
    def work(self):
        latest = {
            p: self.emailed_before_a_download(p) or own[-1] for p, own in self.attempts.items()
        }
        return latest | ({"s004": latest["s001"]} if self.grouped else {})

    def target(self, person, exercise):
        work = self.work[person]
        answer, maximum = (work.why, self.maximum) if exercise == "why" else (work.body, 10)
        return person, exercise, answer, maximum

    def points(self, target):
        return (
            self.given[target][-1] if self.given[target] and target not in self.disputed else None
        )

    def show(self, person, exercise):
        target = self.target(person, exercise)
        return ShownRow(target, len(self.given[target]), self.points(target))

    def edit(self, row, cell):
        points = int(cell) if cell.isdigit() else None
        meanwhile = self.given[row.target][row.edits_before :]
        if (points == row.points and cell != "clear") or points in meanwhile:
            return
        self.given[row.target].append(points)
        self.last_given[row.target[:2]] = points
        (self.disputed.add if meanwhile else self.disputed.discard)(row.target)

    def grade(self, person):
        written = self.points(self.target("s001" if person == "s004" else person, "why"))
        target = self.target(person, "double")
        override = self.points(target)
        outlived = not self.given[target] and self.last_given.get(target[:2]) is not None
        waits = written is None or outlived or target in self.disputed
        waits = waits or self.emailed_before_a_download(person)
        code = TESTED[self.work[person].body] if override is None else override
        return "pending" if waits else "graded", str(code + (written or 0))
