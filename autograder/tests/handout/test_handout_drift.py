import pytest
from handout_desk import SOURCES, committed

from gradeline.course.assignment import kit, load_assignment
from gradeline.handout.folder import drift


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_the_committed_handout_follows_its_source(source):
    differences = drift(load_assignment(source), committed(source))
    assert differences == [], "Run `gradeline handout`, and commit assignments/."


def test_every_committed_handout_has_a_source():
    handouts = {path.parent.name for path in kit().glob("assignments/*/README.md")}
    assert handouts == {source.name for source in SOURCES}
