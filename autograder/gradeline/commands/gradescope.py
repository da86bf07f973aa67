"""`gradeline gradescope`."""

from pathlib import Path

import click

_ENGINE_MB = 350  # what the container holds besides one student's memory limit


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.zip",
    help="The zip to write. Default: ASSIGNMENT-autograder.zip.",
)
def gradescope(name: str, out: Path | None) -> None:
    """Write the autograder to upload to Gradescope."""
    from gradeline.core.atomic import write_atomically
    from gradeline.core.errors import UserError
    from gradeline.core.points import add_points
    from gradeline.core.policy import scaled
    from gradeline.core.spec import Limits
    from gradeline.course.assignment import PUBLIC_SEED
    from gradeline.gradescope.bundle import make_bundle, requirements
    from gradeline.gradescope.trial import rehearse
    from gradeline.peers.assignment import PeerAssignment
    from gradeline.peers.finding import find_any_assignment

    assignment = find_any_assignment(name)
    if isinstance(assignment, PeerAssignment):
        assignment = assignment.for_gradescope()
    spec = assignment.spec
    out = out or Path(f"{spec.name}-autograder.zip")
    if out.suffix.lower() != ".zip":
        raise UserError(f"Gradescope takes a zip. Give --out a name such as {spec.name}.zip.")
    if out.resolve() == assignment.folder:
        raise UserError(f"That would overwrite {name}. Give --out another name.")
    click.echo(assignment.source)
    rehearse(assignment)
    write_atomically(out, make_bundle(assignment))

    manual = {e.id: e.points for e in spec.exercises if e.by_staff}
    by_staff = add_points(manual.values())
    click.echo(f"Wrote {out}. It holds the solution and the hidden tests, so keep it private.")
    click.echo("In the Gradescope assignment, enter:")
    click.echo(f"  Autograder points: {scaled([spec.points, -by_staff], assignment.scale):g}")
    parts = ", ".join(f"{exercise}: {points:g}" for exercise, points in manual.items())
    click.echo(f"  Manual points: {by_staff:g}" + (f" ({parts})" if manual else ""))
    if (assignment.folder / "test_leaderboard.py").is_file():
        click.echo("  Leaderboard: enabled")
    if spec.limits.memory_mb > Limits().memory_mb:
        click.echo(f"  Container: {spec.limits.memory_mb + _ENGINE_MB} MB of memory, or more")
    if loose := [line for line in requirements(assignment) if "==" not in line]:
        click.echo(f"Not pinned, so a rebuild may install another version: {', '.join(loose)}.")
    if assignment.seed == PUBLIC_SEED:
        click.echo(
            "The seed is public, so anyone with this assignment's source can work out its hidden "
            "inputs. `gradeline init` starts a course with a private seed."
        )
