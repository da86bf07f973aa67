import click


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Add a small working assignment to the current course."""
    from gradeline.core.errors import UserError
    from gradeline.course.assignment import current_course
    from gradeline.course.scaffold import add_assignment

    course = current_course()
    if course is None:
        raise UserError(
            "This folder is not in a course. Change to yours, or start one with "
            "`gradeline init DIR`."
        )
    folder = add_assignment(course, name)
    click.echo(f"Added {name} to the course: {folder}")
    click.echo(f"Edit its files, starting with solution.py, then run `gradeline verify {name}`.")
