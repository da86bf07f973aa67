import pytest

from gradeline.core.engine_version import engine_version

pytestmark = pytest.mark.quick


def test_it_follows_the_code_and_not_how_that_was_installed(tmp_path):
    def version(files):
        package = tmp_path / str(len(list(tmp_path.iterdir())))
        for name, content in files.items():
            (package / name).parent.mkdir(parents=True, exist_ok=True)
            (package / name).write_bytes(content)
        return engine_version(package)

    clone = version({"judge/a.py": b"x = 1\n"})
    assert version({"judge/a.py": b"x = 1\r\n", "kit/solution.py": b"y = 2"}) == clone
    assert version({"judge/a.py": b"x = 2\n"}) != clone
    assert version({"judge/b.py": b"x = 1\n"}) != clone
