"""The last step of the image's build: grades the solution as a submission will be, with guards."""

import sys
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.gradescope.container import Container, image_guards, logged
from gradeline.gradescope.trial import rehearse
from gradeline.peers.finding import stored_assignment
from gradeline.protocol.guards import GuardsUnavailable


def check_image(container: Container) -> None:
    assignment = stored_assignment(container.root / "source")
    mode = container.root.stat().st_mode
    container.close_to_students()
    try:
        rehearse(assignment, container.guards, container.secrets)
    except UserError as error:
        try:
            rehearse(assignment)
        except UserError as without_guards:
            advice = "If a module is missing, add it to `libraries` in assignment.toml."
            raise UserError(f"{without_guards}\n{advice}") from error
        # The grader's own message offers ways out that an image does not have.
        cause = error.__cause__ if isinstance(error.__cause__, GuardsUnavailable) else error
        raise UserError(
            "The solution earns full marks in this image only without the guards that confine "
            f"student code, so no submission could be graded.\nThe cause: {cause}\n"
            "If the solution starts a process, or uses the network or files outside its folder, "
            "change that. Otherwise, export the submissions and use `gradeline grade`."
        ) from error
    finally:
        container.root.chmod(mode)


if __name__ == "__main__":
    try:
        check_image(Container(Path(sys.argv[1]), logged(image_guards())))
    except UserError as error:
        sys.exit(str(error))
    print("The solution earns full marks in this image.")
