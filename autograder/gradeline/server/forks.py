"""The warm server. It imports the libraries once, and every other process is its fork.

    server ── spawner ─┬─ judge    reads the suites only after it has been forked
                       ├─ workers
                       └─ a second spawner ── workers that start with pyplot

The second imports pyplot when it is first asked, since that is slow and makes each fork slower.
Neither the server nor a spawner ever reads a secret or a submission, so no worker inherits one:
all that they pass on is sockets.
"""

import contextlib
import gc
import importlib
import os
import pickle
import signal
import socket
import traceback
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from gradeline.core.errors import UserError
from gradeline.core.scratch import remove_tree
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import CONFINED, NUMBER, GuardsUnavailable, Role, Site, WorkerSetup
from gradeline.server.confine import Confiner

Roles = dict[Role, Callable[[Channel], None]]  # the whole life of each kind of confined process


def run_server(control_descriptor: int) -> NoReturn:
    control = Channel(socket.socket(fileno=control_descriptor))
    site: Site = pickle.loads(control.receive())
    spawners = []
    try:
        try:
            confiner = Confiner(site)
            roles = _warm_up(site)
        except (GuardsUnavailable, UserError) as error:
            control.send(pickle.dumps(error))
        else:
            control.send(pickle.dumps(None))
            while descriptors := socket.recv_fds(control.stream, 1, 1)[1]:
                with socket.socket(fileno=descriptors[0]) as caller:
                    spawners.append(
                        _fork(lambda: _spawner(caller, confiner, roles), control.stream)
                    )
    except (EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        for spawner in spawners:
            with contextlib.suppress(OSError):
                os.killpg(spawner, signal.SIGKILL)
            with contextlib.suppress(OSError):
                os.kill(spawner, signal.SIGKILL)
        for spawner in spawners:
            os.waitpid(spawner, 0)
        remove_tree(site.folder)
        os._exit(0)


def _warm_up(site: Site) -> Roles:
    """Its imports are slow, so they wait until the guards are known to exist."""
    gc.disable()
    if site.runs_notebooks:
        from gradeline.server.warm_notebooks import warm_up
    else:
        from gradeline.server.warm_up import warm_up
    roles = warm_up(site)
    gc.freeze()  # a collection in a fork would otherwise copy every page
    gc.enable()
    return roles


def _fork(life: Callable[[], object], *parent_only: socket.socket) -> int:
    if process := os.fork():
        return process
    try:
        for stream in parent_only:
            stream.close()
        life()
    except (EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def _spawner(caller: socket.socket, confiner: Confiner, roles: Roles) -> None:
    os.setpgid(0, 0)
    plain, to_plain = socket.socketpair()
    drawing, to_drawing = socket.socketpair()

    def judge() -> None:
        # Workers need no pytest in memory.
        if confiner.site.runs_notebooks:
            from gradeline.judge.confined.notebook_main import run_judge
        else:
            from gradeline.judge.confined.main import run_judge
        from gradeline.judge.confined.workers import ForkedWorkers

        run_judge(Channel(caller), partial(ForkedWorkers, to_plain, to_drawing, confiner.site))

    def spawn(requests: socket.socket, prepare: Callable[[], None] = lambda: None) -> None:
        try:
            if requests.recv(1, socket.MSG_PEEK):
                prepare()
                confiner.confine_server()
                _fork_workers(requests, confiner, roles)
        except Exception:
            traceback.print_exc()
        finally:
            os.killpg(0, signal.SIGKILL)

    _fork(judge, plain, drawing)
    for judges_own in (caller, to_plain, to_drawing):
        judges_own.close()
    _fork(lambda: spawn(drawing, _import_pyplot), plain)
    drawing.close()
    spawn(plain)


def _import_pyplot() -> None:
    with contextlib.suppress(Exception):  # it fails again for the code that asks for it
        importlib.import_module("matplotlib.pyplot")
    gc.freeze()


def _fork_workers(requests: socket.socket, confiner: Confiner, roles: Roles) -> None:
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, NUMBER.size, 1)
        if not message:
            return
        if descriptors:
            with socket.socket(fileno=descriptors[0]) as stream:
                reply = _fork(lambda: _worker(Channel(stream), confiner, roles), requests)
        else:
            (worker,) = NUMBER.unpack(message)
            os.kill(worker, signal.SIGKILL)
            reply = os.waitpid(worker, 0)[1]
        requests.sendall(NUMBER.pack(reply))


def _worker(channel: Channel, confiner: Confiner, roles: Roles) -> None:
    setup: WorkerSetup = pickle.loads(channel.receive())
    try:
        confiner.confine_worker(setup.scratch, setup.memory_mb)
    except GuardsUnavailable as error:
        channel.send(str(error).encode())
        return
    os.dup2(1, 2)  # until here, our own errors reach the instructor
    channel.send(CONFINED)
    roles[setup.role](channel)
