"""`gradeline grade`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from gradeline.gradebook.grading import Work

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.argument("submissions", type=_PATH, required=False)
@click.option("--out", type=_PATH, metavar="DIR", help="Where results go. Optional for one file.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Students at a time. Default: one per core.",
)
@click.option("--roster", type=_PATH, metavar="CSV", help="Ids, groups, times and extensions.")
@click.option("--on-time", is_flag=True, help="Count work with no known time as on time.")
@click.option("--move-times", is_flag=True, help="The roster's times are those of this run's work.")
@click.option("--marker", metavar="NAME", help="Who filled in marks.csv. Default: your login.")
@click.option("--regrade", is_flag=True, help="Grade unchanged submissions again.")
@click.option(
    "--container/--no-container",
    default=None,
    help="Grade in Docker or Podman. Default: where that is needed, or was done in DIR before.",
)
@click.option(
    "--base-image",
    metavar="IMAGE",
    envvar="GRADELINE_BASE_IMAGE",
    help="Grade in a container that is built from this image. Default: Python's own.",
)
@click.option("--trust", is_flag=True, help="Where code cannot be confined, run it unconfined.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
def grade(
    name: str,
    submissions: Path | None,
    out: Path | None,
    jobs: int | None,
    roster: Path | None,
    on_time: bool,
    move_times: bool,
    marker: str | None,
    regrade: bool,
    container: bool | None,
    base_image: str | None,
    trust: bool,
    scheduler: str | None,
) -> None:
    """Grade one file, a folder or zip of submissions, or a download from your LMS.

    ASSIGNMENT may also be otter's autograder zip, or a folder under nbgrader's source/.

    Without SUBMISSIONS, it grades the work that DIR has stored. Either way it applies the marks
    in DIR/marks.csv.
    """
    from tempfile import TemporaryDirectory

    from gradeline.containers.choosing import HereOrContainer
    from gradeline.course.assignment import PUBLIC_SEED
    from gradeline.gradebook.grading import GradingRequest, find_submissions, grade_download
    from gradeline.gradebook.output.terminal import say
    from gradeline.peers.finding import find_any_assignment
    from gradeline.pool.grader import grade_all, readable

    if not (submissions or out):
        raise click.UsageError("Missing argument 'SUBMISSIONS'.")
    # The variable is a standing setting, for whenever a container is used.
    source = click.get_current_context().get_parameter_source("base_image")
    names_base = source is click.core.ParameterSource.COMMANDLINE
    here = container is False or trust or bool(scheduler)
    if here and (container or names_base):
        raise click.UsageError(
            "--container and --base-image do not go with --no-container, --trust or --scheduler."
        )
    assignment = find_any_assignment(name)
    download = find_submissions(assignment, submissions, out, roster) if submissions else None
    say(assignment.source)
    if assignment.seed == PUBLIC_SEED:
        say(
            "The seed of the hidden tests is public, so anyone can work out their inputs. "
            "For real grades, put a private seed in course.toml, as `gradeline init` does."
        )
    asked = False if here else container or names_base or None
    venue = HereOrContainer(assignment, asked, base_image, jobs, trust, names_base)

    @contextmanager
    def engine(work: "Work") -> Iterator[Any]:
        starting: Any
        if scheduler:
            from gradeline.cluster.client import ClusterGrader

            starting = ClusterGrader(assignment.for_class(readable(work)), scheduler, trust=trust)
        else:
            protected = [path.resolve() for path in (submissions, folder, roster) if path]
            starting = venue.grader(work, protected)
        with starting as grader:
            yield grade_all(grader, work)

    with ExitStack() as stack:
        folder = out or Path(stack.enter_context(TemporaryDirectory(prefix="gradeline-")))
        request = GradingRequest(
            assignment,
            folder,
            download,
            submissions,
            roster,
            regrade=regrade,
            trust=trust,
            on_time=on_time,
            move_times=move_times,
            marker=marker,
            venue=venue,
        )
        grade_download(request, engine)
    if out:
        say(f"\nWrote grades.csv, marks.csv, report.html and each student's feedback in {out}.")
