import click


@click.command()
@click.argument("assignments", nargs=-1, metavar="[ASSIGNMENT]...")
@click.option("--seeds", default=3, type=click.IntRange(1), show_default=True, help="Seeds to try.")
@click.option("--jobs", type=click.IntRange(1), help="Cores to use.  [default: all]")
@click.option("--exercise", "only", multiple=True, help="Try only this exercise's examples.")
def verify(
    assignments: tuple[str, ...], seeds: int, jobs: int | None, only: tuple[str, ...]
) -> None:
    """Prove the suites of some assignments, or of the whole course."""
    import textwrap

    from gradeline.core.errors import UserError
    from gradeline.core.wording import counted
    from gradeline.course.assignment import assignment_folders, current_course, find_assignment, kit
    from gradeline.pool.grader import HAS_WARM_SERVER, usable_cores
    from gradeline.verify.proof import verify_assignment

    course = current_course() or kit()
    names = assignments or [str(folder) for folder in assignment_folders(course)]
    if not names:
        raise UserError(f"{course} has no assignments. Add one with `gradeline new NAME`.")
    failed = 0
    for name in names:
        try:
            assignment = find_assignment(name)
            click.echo(assignment.source)
            proof = verify_assignment(assignment, seeds, jobs or usable_cores(), only)
        except UserError as error:
            click.echo(f"Error: {error}", err=True)
            failed += 1
            continue
        for complaint in proof.complaints:
            click.echo(f"  - {textwrap.indent(complaint, '    ').lstrip()}")
        if proof.complaints:
            failed += 1
        else:
            click.echo(
                f"  Proved over {counted(seeds, 'seed')}: the solution, the template, "
                f"{counted(proof.mistakes, 'mistake')} and {counted(proof.variants, 'variant')}."
            )
    if not HAS_WARM_SERVER:
        click.echo(
            "Each mistake and variant was tried on its own exercise. On Linux, `verify` also "
            "checks that it costs nothing in the exercises that build on that one."
        )
    if failed:
        raise SystemExit(1)
