import pytest

from gradeline.course.assignment import assignment_folders, kit, load_assignment
from gradeline.handout.folder import drift

SOURCES = assignment_folders(kit())


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_the_committed_handout_follows_its_source(source):
    differences = drift(load_assignment(source), kit() / "assignments" / source.name)
    assert differences == [], "Run `gradeline handout`, and commit assignments/."


def test_every_committed_handout_has_a_source():
    handouts = {path.parent.name for path in kit().glob("assignments/*/README.md")}
    assert handouts == {source.name for source in SOURCES}
