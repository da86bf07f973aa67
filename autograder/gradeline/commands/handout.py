from pathlib import Path

import click


@click.command()
@click.argument("name", required=False, metavar="[ASSIGNMENT]")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write the files in.  [default: the course's assignments/ASSIGNMENT]",
)
@click.option("--force", is_flag=True, help="Overwrite files that someone has edited.")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the folder is out of date.")
def handout(name: str | None, out: Path | None, force: bool, check: bool) -> None:
    """Build what students get, for one assignment or for the whole course."""
    from gradeline.core.errors import UserError
    from gradeline.course.assignment import assignment_folders, current_course, find_assignment
    from gradeline.handout.folder import drift, write_handout

    course = current_course()
    if out and not name:
        raise UserError("--out takes one handout. Name the assignment too.")
    if not (course or out):
        raise UserError("There is no course here. Name an assignment, and a folder with --out.")
    names = [name] if name else [str(folder) for folder in assignment_folders(course or Path())]
    if not names:
        raise UserError(f"{course} has no assignments. Add one with `gradeline new NAME`.")
    stale = 0
    for assignment in map(find_assignment, names):
        click.echo(assignment.source)
        folder = out or assignment.course / "assignments" / assignment.spec.name
        if not check:
            write_handout(assignment, folder, force)
            click.echo(f"  Wrote the handout to {folder}")
        elif differences := drift(assignment, folder):
            click.echo("\n    ".join([f"  {folder} is out of date:", *differences]))
            stale += 1
        else:
            click.echo(f"  {folder} is up to date.")
    if stale:
        raise UserError("Make changes in solutions/, then run this command without --check.")
