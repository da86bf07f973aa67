import pytest
from podman import Podman


@pytest.fixture(scope="session")
def podman():
    return Podman()


@pytest.fixture(scope="session")
def base(podman):
    return podman.base_like_gradescopes()
