from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Start a course in DIR: a copy of the kit, with a private seed."""
    from gradeline.course.assignment import assignment_folders, kit
    from gradeline.course.scaffold import start_course

    start_course(folder)
    names = ", ".join(found.name for found in assignment_folders(folder))
    click.echo(f"Copied the built-in kit, {kit()}, to {folder.resolve()}.")
    click.echo(f"Assignments: {names}.")
    click.echo(
        "Keep this folder private: course.toml holds the seed of your hidden tests.\n"
        "The kit's solutions are public, so change the exercises that must not be looked up.\n"
        "Next, inside the folder: `gradeline handout NAME --out DIR`, or `gradeline new NAME`."
    )
