import sys
from pathlib import Path

import pytest

sys.path.extend(str(Path(__file__).parents[1] / name) for name in ("gradebook", "peers"))

from desk_fixtures import browser, desk, grader, own_grader, warm_grader  # noqa: F401
from markers import Server, open_room


@pytest.fixture
def room(desk):  # noqa: F811
    """Opens the page's application on the desk's folder, without a browser or a publisher."""
    with open_room(desk) as opener:
        yield opener


@pytest.fixture
def serve(desk):  # noqa: F811
    servers = []

    def start(*options):
        servers.append(Server(desk.out, *options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
