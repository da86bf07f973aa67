"""What the manual promises, as a model that shares no code with the ledger."""

from collections import defaultdict
from dataclasses import dataclass

TESTED = {"2 * x": 10, "x + x": 10, "x * x": 4}
BONUS = "(bonus)"


@dataclass(frozen=True)
class Work:
    body: str
    why: str


@dataclass(frozen=True)
class Given:
    points: int | None = None
    comment: str = ""


@dataclass(frozen=True)
class ShownRow:
    """What a copy of marks.csv showed."""

    target: tuple  # person, exercise, answer and maximum
    edits_before: int
    points: int | None
    disputed: bool


class Model:
    """Those in `partners` hand nothing in, and share the work of s001."""

    def __init__(self):
        self.downloaded = set()  # of a person and their work
        self.attempts = defaultdict(list)
        self.partners = set()
        self.maximum = 5
        self.given = defaultdict(list)  # by target
        self.last_marked = {}  # a target, by person and exercise
        self.disputed = set()
        self.marked = set()  # the targets of which points were given or taken back
        self.personal = set()  # those in a group that reach one student
        self.shared = {}  # by answer and maximum: whose row gave the group's mark, and the mark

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
        return latest | dict.fromkeys(self.partners, latest["s001"])

    def target(self, person, exercise):
        work = self.work[person]
        grounds = {"why": (work.why, self.maximum), "double": (work.body, 10), BONUS: ("", 0)}
        return person, exercise, *grounds[exercise]

    def own(self, target):
        is_settled = self.given[target] and target not in self.disputed
        return self.given[target][-1] if is_settled else Given()

    def show(self, person, exercise):
        target = self.target(person, exercise)
        edits = len(self.given[target])
        return ShownRow(target, edits, self.own(target).points, target in self.disputed)

    def edit(self, row, cell, comment):
        """`comment` is what stands in the row when it is saved."""
        points = int(cell) if cell.isdigit() else None
        meanwhile = [given.points for given in self.given[row.target][row.edits_before :]]
        if (points == row.points and cell != "clear") or points in meanwhile:
            return
        self.given[row.target].append(Given(points, "" if cell == "clear" else comment))
        self.marked.add(row.target)
        self.last_marked[row.target[:2]] = row.target
        (self.disputed.add if meanwhile else self.disputed.discard)(row.target)

    def comment(self, person, text):
        self.given[self.target(person, "why")].append(Given(None, text))

    def is_in_group(self, person):
        return person == "s001" or person in self.partners

    def share(self, person, given):
        """For a mark in the row for the group's answer, before `edit` takes it in."""
        target = self.target(person, "why")
        holder, _ = self.shared.get(target[2:], (None, None))
        if holder != person and (holder or self.own(target).points is not None):
            self.personal.add(target)
            return
        self.personal.discard(target)
        if given.points is None:
            self.shared.pop(target[2:], None)
        else:
            self.shared[target[2:]] = person, given if self.partners else Given(given.points)

    def mark(self, person, exercise):
        target = self.target(person, exercise)
        own, last = self.own(target), self.last_marked.get(target[:2], target)
        if not self.given[target] and last[2] == target[2] and self.own(last).points is None:
            own = self.own(last)  # a comment alone outlasts a change of the maximum
        is_asked = target not in self.marked and last in self.personal and self.own(last).points
        if own.points is None and exercise == "why" and self.is_in_group(person) and not is_asked:
            _, shared = self.shared.get(target[2:], (None, Given()))
            return Given(shared.points, own.comment or shared.comment)
        return own

    def comments(self, person):
        bonus = [BONUS] if self.mark(person, BONUS).points is not None else []
        return {self.mark(person, name).comment for name in ("double", "why", *bonus)} - {""}

    def grade(self, person):
        override, written, bonus = (self.mark(person, e).points for e in ("double", "why", BONUS))
        target = self.target(person, "double")
        last = self.last_marked.get(target[:2])
        outlived = not self.given[target] and last and self.given[last][-1].points is not None
        waits = written is None or outlived or target in self.disputed
        waits = waits or self.emailed_before_a_download(person)
        code = TESTED[self.work[person].body] if override is None else override
        return "pending" if waits else "graded", str(code + (written or 0) + (bonus or 0))
