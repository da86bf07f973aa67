"""Decides whether a class is graded on this machine or in a container."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from gradeline.core.errors import UserError
from gradeline.course.assignment import Assignment
from gradeline.gradebook.grading import Venue, Work
from gradeline.gradebook.output.terminal import say
from gradeline.pool import grader as pool
from gradeline.protocol.guards import GuardsUnavailable

if TYPE_CHECKING:  # most runs on Linux never need it
    from gradeline.containers.image import Image

_AS_BEFORE = "This class was graded in a container before (--no-container ends that). "


@dataclass
class HereOrContainer(Venue):
    """A class stays in the container that it began in, so that all get the same libraries."""

    assignment: Assignment
    container: bool | None  # None leaves it to us
    base: str | None
    jobs: int | None
    trust: bool
    is_base_named: bool = False  # on the command line, and so not only a standing setting

    def __post_init__(self) -> None:
        self._reason = ""
        self._image: Image | None = None

    def resume(self, record: dict[str, str]) -> None:
        self.base = record["base"] if "base" in record and not self.is_base_named else self.base
        if self.container is None and (missing := pool.missing_guard()):
            self._leave_this_machine(missing)
        elif self.container is None and record:
            self.container, self._reason = True, _AS_BEFORE
        if self.container:
            from gradeline.containers.image import recipe_for

            tag = recipe_for(self.assignment, self.base).tag
            # Results that the same recipe gave can be reused without asking Docker.
            self.record = record if record.get("tag") == tag else {"image": "not built"}

    def _leave_this_machine(self, cause: object) -> None:
        self.container, self._reason = True, f"Student code cannot be confined here: {cause}. "

    def prepare(self) -> None:
        if self._image:
            return
        if not self.container:
            for note in self.assignment.version_notes:
                say(note)
            return
        from gradeline.containers.image import find_or_build, recipe_for
        from gradeline.containers.runtime import installed_runtimes

        if not (runtimes := installed_runtimes()):
            advice = "Podman or Docker" if sys.platform == "linux" else "Docker Desktop or Podman"
            raise UserError(
                f"{self._reason}Grading in a container needs Docker or Podman, and neither is "
                f"installed. Install {advice}, and run this again."
            )
        recipe = recipe_for(self.assignment, self.base)
        try:
            self._image = find_or_build(runtimes, recipe, say)
        except UserError as error:
            raise UserError(f"{self._reason}{error}") from error
        self.record = {"image": self._image.id, "tag": recipe.tag, "base": self.base or ""}
        say(f"{self._reason}Grading in a container, with {self._image.runtime.name}.")

    @contextmanager
    def grader(self, work: Work, protected: Sequence[Path]) -> Iterator[pool.Grades]:
        with ExitStack() as stack:
            if self.container:
                yield self._in_container(work, stack)
            else:
                yield self._here(work, protected, stack)

    def _here(self, work: Work, protected: Sequence[Path], stack: ExitStack) -> pool.Grades:
        prepared = self.assignment.for_class(pool.readable(work))
        jobs = min(self.jobs or pool.usable_cores(), len(work))
        try:
            grader = pool.Grader(
                prepared, jobs=jobs, trust=self.trust, protected=protected, meanwhile=_import_pages
            )
            return stack.enter_context(grader)
        except UserError as error:  # only trying the guards shows that they hold
            if self.container is False or not isinstance(error.__cause__, GuardsUnavailable):
                raise
            self._leave_this_machine(error.__cause__)
        self.prepare()
        return self._in_container(work, stack)

    def _in_container(self, work: Work, stack: ExitStack) -> pool.Grades:
        from gradeline.containers.client import ContainerGrader

        assert self._image
        prepared = self.assignment.for_class(pool.readable(work), in_image=True)
        grader = ContainerGrader(prepared, self._image, jobs=self.jobs, submissions=len(work))
        for note in stack.enter_context(grader).notes:
            say(note)
        return grader


def _import_pages() -> None:
    import_module("gradeline.gradebook.output.pages")
