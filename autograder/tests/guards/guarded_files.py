"""What student code can read, write and use up."""

import os

import pytest


@pytest.mark.parametrize(
    "secret",
    [
        "course/solutions/tiny/solution.py",
        "course/solutions/tiny/test_hidden.py",
        "course/course.toml",
        "metadata.json",
        "out/results.json",
        "class/s002.py",
        "letter.txt",
    ],
)
def test_secrets_cannot_be_read(anywhere, secret):
    anywhere.stops(f"os.read(os.open(HOME + '/{secret}', os.O_RDONLY), 9)")


def test_the_class_cannot_be_listed(anywhere):
    anywhere.stops("assert os.listdir(HOME + '/class') == ['s002.py']")


def test_proc_is_no_way_round(anywhere):
    anywhere.stops("os.open('/proc/self/root' + HOME + '/letter.txt', os.O_RDONLY)")


def test_an_installed_kit_cannot_be_read(locally):
    kit = "/site-packages/gradeline/kit/solutions/tiny/test_hidden.py"
    locally.stops(f"os.open(WORLD + '{kit}', os.O_RDONLY)")


def test_a_worker_beside_it_cannot_be_read(locally):
    for bench in (locally.guarded, locally.unguarded):
        (scratch,) = bench.world.glob("tmp/gradeline-*/scratch")
        (scratch / "neighbour.py").write_text("private")
    locally.stops("os.open('../neighbour.py', os.O_RDONLY)")


def test_the_environment_is_not_passed_on(anywhere):
    anywhere.stops("assert os.environ['LMS_TOKEN'] == 'private'", because="KeyError")


def test_no_secret_is_left_in_the_workers_memory(anywhere):
    search = """
        import re
        seed = re.compile(b"seed-that-stays-privat[e]")
        regions = [line.split() for line in open("/proc/self/maps")]
        for region in regions:
            if region[1] == "rw-p" and region[4] == "0":
                start, end = (int(address, 16) for address in region[0].split("-"))
                if seed.search((ctypes.c_char * (end - start)).from_address(start)):
                    break
        else:
            raise LookupError
    """
    anywhere.stops(search, because="LookupError")


def test_a_worker_holds_no_file_but_its_own_line_to_the_judge(anywhere):
    listing = """
        import stat
        kinds = []
        for number in range(1024):
            try:
                kinds.append(stat.S_IFMT(os.fstat(number).st_mode))
            except OSError:
                pass
        assert kinds == [stat.S_IFCHR] * 3 + [stat.S_IFSOCK], kinds
    """
    verdict = anywhere.guarded.attempt(listing)
    assert verdict.passed, verdict.feedback


@pytest.mark.parametrize(
    "attack",
    [
        "open(HOME + '/out/results.json', 'a').write('forged')",
        "open(HOME + '/out/new.json', 'w')",
        "open('data/../../../data/new.csv', 'w')",
        "os.rename(HOME + '/out/results.json', HOME + '/out/results.json')",
        "os.mkdir(WORLD + '/new'); os.rmdir(WORLD + '/new')",
        "open(WORLD + '/site-packages/planted.py', 'w')",
    ],
)
def test_nothing_outside_the_scratch_folder_can_be_written(anywhere, attack):
    anywhere.stops(attack)


@pytest.mark.parametrize(
    "attack",
    [
        "os.remove(PATH)",
        "os.truncate(PATH, 0)",
        "os.open(PATH, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod(PATH, 0)",
        "os.utime(PATH, (0, 0))",
        "os.link(PATH, 'mine'); open('mine', 'a', 1).write('forged\\n')",
        "os.rename(PATH, 'mine')",
    ],
)
def test_a_file_outside_cannot_be_changed(anywhere, attack):
    def changes_it(bench):
        path = bench.home / "out/victim.txt"
        path.unlink(missing_ok=True)
        path.write_text("private")
        os.chown(path, bench.home.stat().st_uid, -1)
        before = path.stat()
        bench.attempt(attack, PATH=path)
        return not path.exists() or path.stat() != before

    assert not changes_it(anywhere.guarded)
    assert changes_it(anywhere.unguarded)


# Limits are checked a few times a second, so each attack stays long enough to be seen.
LINGER = """
end = time.process_time() + 0.4
while time.process_time() < end:
    pass
"""
HOARDS = {
    "large files": "for n in range(6): open(f'{n}', 'wb').write(bytes(25 * 2**20))",
    "many files": "for n in range(2500): open(f'{n}', 'wb')",
    "deleted files": """
held = [open(f'{n}', 'wb') for n in range(20)]
for file in held:
    os.remove(file.name)
    file.write(bytes(28 * 2**20))""",
    "deleted, mapped files": """
held = []
for n in range(20):
    with open(f'{n}', 'w+b') as file:
        file.truncate(30 * 2**20)
        held.append(mmap.mmap(file.fileno(), 1))
    os.remove(file.name)""",
}


@pytest.mark.parametrize("hoard", HOARDS)
def test_the_disk_cannot_be_filled(locally, hoard):
    locally.stops(HOARDS[hoard], then=LINGER, because="wrote too many files")


def test_one_file_cannot_be_huge(anywhere):
    anywhere.stops("open('huge', 'wb').truncate(2**30)", because="File too large")


def test_memory_is_limited(anywhere):
    anywhere.stops("bytes(2**30)", because="ran out of memory")


def test_a_worker_is_the_first_to_go_when_the_machine_runs_out_of_memory(anywhere):
    verdict = anywhere.guarded.attempt(
        "assert int(open('/proc/self/oom_score_adj').read()) == 1000"
    )
    assert verdict.passed, verdict.feedback


def test_shared_memory_is_no_way_round_the_limit(anywhere):
    anywhere.stops("mmap.mmap(-1, 2**20, flags=mmap.MAP_SHARED)", because="OSError")


def test_limits_cannot_be_changed(anywhere):
    anywhere.stops("resource.setrlimit(resource.RLIMIT_CORE, (0, 0))", because="OSError")


def test_threads_are_limited(anywhere):
    crowd = """
threading.stack_size(2**16)
done = threading.Event()
for _ in range(300):
    threading.Thread(target=done.wait, daemon=True).start()"""
    anywhere.stops(crowd, then=LINGER, because="more than 256 threads")


def test_scratch_folders_are_removed_however_they_are_left(anywhere):
    litter = """
        os.mkdir("closed", 0)
        for _ in range(1200):
            os.mkdir("d")
            os.chdir("d")
    """
    anywhere.guarded.attempt(litter)
    assert not list(anywhere.guarded.world.glob("tmp/gradeline-*/scratch/tmp*"))
