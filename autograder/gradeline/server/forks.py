"""The warm server. It imports the libraries once, and every other process is its fork.

    server ── lane ─┬─ judge    reads the suites only after it has been forked
                    └─ workers

Neither the server nor a lane ever reads a secret or a submission, so no worker inherits one:
all that they pass on is sockets.
"""

import contextlib
import gc
import importlib
import os
import pickle
import pkgutil
import signal
import socket
import traceback
from collections.abc import Callable
from typing import NoReturn

from gradeline.core.scratch import remove_tree
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import NUMBER, GuardsUnavailable, Site
from gradeline.server.confine import Confiner


def main(control_descriptor: int) -> NoReturn:
    control = Channel(socket.socket(fileno=control_descriptor))
    site: Site = pickle.loads(control.receive())
    lanes = []
    try:
        try:
            confiner = Confiner(site)
            _warm_up(site.preload)
        except (GuardsUnavailable, ImportError) as error:
            control.send(pickle.dumps(error))
        else:
            control.send(pickle.dumps(None))
            while descriptors := socket.recv_fds(control.stream, 1, 1)[1]:
                with socket.socket(fileno=descriptors[0]) as caller:
                    lanes.append(_fork(lambda: _lane(caller, confiner), control.stream))
    finally:
        for lane in lanes:
            with contextlib.suppress(OSError):
                os.killpg(lane, signal.SIGKILL)
            with contextlib.suppress(OSError):
                os.kill(lane, signal.SIGKILL)
        for lane in lanes:
            os.waitpid(lane, 0)
        remove_tree(site.folder)
        os._exit(0)


def _warm_up(preload: tuple[str, ...]) -> None:
    gc.disable()
    for module in ("gradeline.judge.confined.probe", "gradeline.server.warm_up", *preload):
        importlib.import_module(module)
    gc.freeze()  # a collection in a fork would otherwise copy every page
    gc.enable()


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


def _lane(caller: socket.socket, confiner: Confiner) -> None:
    os.setpgid(0, 0)
    requests, judge_end = socket.socketpair()

    def judge() -> None:
        channel = Channel(caller)
        pkgutil.resolve_name(channel.receive().decode())(channel, judge_end, confiner.site)

    _fork(judge, requests)
    caller.close()
    judge_end.close()
    try:
        confiner.confine_server()
        _fork_workers(requests, confiner)
    except Exception:
        traceback.print_exc()
    finally:
        os.killpg(0, signal.SIGKILL)


def _fork_workers(requests: socket.socket, confiner: Confiner) -> None:
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, NUMBER.size, 1)
        if not message:
            return
        if descriptors:
            with socket.socket(fileno=descriptors[0]) as stream:
                reply = _fork(lambda: _worker(Channel(stream), confiner), requests)
        else:
            (worker,) = NUMBER.unpack(message)
            os.kill(worker, signal.SIGKILL)
            reply = os.waitpid(worker, 0)[1]
        requests.sendall(NUMBER.pack(reply))


def _worker(channel: Channel, confiner: Confiner) -> None:
    scratch, memory_mb, life = pickle.loads(channel.receive())
    confiner.confine_worker(scratch, memory_mb)
    os.dup2(1, 2)  # until here, our own errors reach the instructor
    channel.send(b"confined")
    life(channel)
