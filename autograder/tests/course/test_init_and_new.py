import pytest
from course_desk import contents, run

from gradeline.course.assignment import PUBLIC_SEED, assignment_folders, find_assignment, kit

pytestmark = pytest.mark.quick


def test_init_copies_the_kit_and_says_that_it_is_public(tmp_path, monkeypatch):
    course = tmp_path / "Stats 101" / "spring"
    result = run("init", course)
    assert result.exit_code == 0
    assert "solutions are public" in result.output
    copied = contents(course)
    assert "datasets/NOTICES.txt" in copied
    assert not any("__pycache__" in name for name in copied)
    monkeypatch.chdir(course / "datasets")
    for original in assignment_folders(kit()):
        assignment = find_assignment(original.name)
        assert assignment.course == course
        assert all(course in path.parents for path in assignment.data.values())
        for file in original.glob("*.*"):
            assert copied[f"solutions/{original.name}/{file.name}"] == file.read_bytes()


def test_each_course_has_a_seed_of_its_own_that_is_not_printed(tmp_path):
    seeds = {PUBLIC_SEED}
    for course in (tmp_path / "one", tmp_path / "two"):
        output = run("init", course).output
        seed = find_assignment(str(assignment_folders(course)[0])).seed
        assert len(seed) >= 32
        assert seed not in {*seeds, *output.split()}
        seeds.add(seed)


def test_init_keeps_unrelated_files(tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    assert run("init", tmp_path).exit_code == 0
    assert (tmp_path / "README.md").read_text() == "Mine"


@pytest.mark.parametrize(
    "existing", ["course.toml", "datasets/ames.csv", "datasets", "solutions/capstone/solution.py"]
)
def test_init_writes_nothing_when_something_is_in_the_way(tmp_path, existing):
    (tmp_path / existing).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / existing).write_text("Mine")
    result = run("init", tmp_path)
    assert result.exit_code == 1
    assert "nothing was written" in result.output
    assert contents(tmp_path) == {existing: b"Mine"}


def test_init_does_not_write_through_a_dangling_link(tmp_path):
    (tmp_path / "course" / "datasets").mkdir(parents=True)
    (tmp_path / "course" / "datasets" / "ames.csv").symlink_to(tmp_path / "elsewhere")
    assert run("init", tmp_path / "course").exit_code == 1
    assert contents(tmp_path) == {}


def test_an_interrupted_init_can_be_run_again(tmp_path):
    run("init", tmp_path)
    whole = contents(tmp_path).keys()
    (tmp_path / "course.toml").unlink()
    (tmp_path / "datasets" / "ames.csv").unlink()
    assert run("init", tmp_path).exit_code == 0
    assert contents(tmp_path).keys() == whole


def test_new_works_from_any_folder_of_the_course(starter, monkeypatch):
    monkeypatch.chdir(starter)
    assert run("new", "second").exit_code == 0
    assert contents(starter.with_name("second")).keys() == contents(starter).keys()


def test_new_leaves_an_existing_assignment_alone(starter):
    (starter / "solution.py").write_text("Mine")
    (starter / "variants.py").unlink()
    before = contents(starter)
    result = run("new", "lab")
    assert result.exit_code == 1
    assert "exists already" in result.output
    assert contents(starter) == before


def test_new_outside_a_course_points_to_init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("new", "lab")
    assert result.exit_code == 1
    assert "gradeline init" in result.output
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        *((name, "small letters") for name in ["../up", "My Lab", "", "2nd", 'a"b', "a" * 300]),
        *((name, f"{name}-lab") for name in ["statistics", "pandas", "lambda"]),
        ("test-one", "file of tests"),
    ],
)
def test_new_refuses_names_that_would_break_the_handout(course, name, fix):
    result = run("new", name)
    assert result.exit_code == 1
    assert fix in result.output
    assert list(contents(course.parent)) == ["course/course.toml"]


def test_inside_a_course_a_name_never_means_the_kit(starter):
    result = run("verify", "capstone")
    assert result.exit_code == 1
    assert "It has: lab." in result.output
