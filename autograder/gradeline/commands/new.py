import click


@click.command()
@click.argument("name")
@click.option("--notebook", is_flag=True, help="Start from solution.ipynb, not from a script.")
def new(name: str, notebook: bool) -> None:
    """Add a small working assignment to the current course."""
    from gradeline.core.errors import UserError
    from gradeline.course.assignment import current_course
    from gradeline.course.scaffold import add_assignment
    from gradeline.source.solution import solution_path

    course = current_course()
    if course is None:
        raise UserError(
            "This folder is not in a course. Change to yours, or start one with "
            "`gradeline init DIR`."
        )
    folder = add_assignment(course, name, notebook)
    click.echo(f"Added {name} to the course: {folder}")
    source = solution_path(folder).name
    click.echo(f"Edit its files, starting with {source}, then run `gradeline verify {name}`.")
