"""Decides whether a class is graded on this machine or in a container."""

import sys
from collections.abc import Callable

from gradeline.containers.image import Image, find_or_build, recipe_for
from gradeline.containers.program import installed_programs
from gradeline.core.errors import UserError
from gradeline.course.assignment import Assignment


def image_for(
    assignment: Assignment, missing_guard: str, base: str | None, say: Callable[[str], None]
) -> Image:
    """`missing_guard` is why this machine will not do, or empty if a container was asked for."""
    reason = f"Student code cannot be confined here: {missing_guard}. " if missing_guard else ""
    if not (programs := installed_programs()):
        advice = "Podman or Docker" if sys.platform == "linux" else "Docker Desktop or Podman"
        raise UserError(
            f"{reason}Grading in a container needs Docker or Podman, and neither is installed. "
            f"Install {advice}, and run this again."
        )
    image = find_or_build(programs, recipe_for(assignment, base), say)
    say(f"{reason}Grading in a container, with {image.program.name}.")
    return image
