"""A judge process that needs neither fork nor /proc. Each worker imports the libraries anew."""

import contextlib
import importlib
import socket
from collections.abc import Callable
from functools import partial

from gradeline.checks.process import LocalWorker, WorkerProcess
from gradeline.core.spec import Limits
from gradeline.judge.confined.workers import Workers
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import Role, Site


def run_plain_judge(stream: socket.socket, site: Site) -> None:
    if site.runs_notebooks:
        from gradeline.judge.confined.notebook_main import run_judge
    else:
        from gradeline.judge.confined.main import run_judge
    with contextlib.suppress(EOFError, ConnectionError):
        run_judge(Channel(stream), partial(_PlainWorkers, site))


class _PlainWorkers(Workers):
    def __init__(self, site: Site, limits: Limits) -> None:
        super().__init__(site, limits)
        self._started: list[LocalWorker] = []
        places = ((site.data, "data/"), (site.supplied, ""))
        self._given = {
            place + path.relative_to(folder).as_posix(): path
            for folder, place in places
            for path in folder.rglob("*")
            if path.is_file()
        }

    def start(self, role: Role = "answers") -> LocalWorker:
        prepare = partial(_life_of, role, self.site)
        process = WorkerProcess(self._given, self.limits, (), prepare, method="spawn")
        self._started.append(LocalWorker(process))
        return self._started[-1]

    def reset(self) -> None:
        while self._started:
            self._started.pop().close()


def _life_of(role: Role, site: Site) -> Callable[[Channel], None]:
    if site.runs_notebooks:
        from gradeline.server.warm_notebooks import warm_up

        return warm_up(site)[role]
    from gradeline.worker.session import serve

    for module in site.preload:
        with contextlib.suppress(ImportError):  # it fails again for the code that asks for it
            importlib.import_module(module)
    return serve
