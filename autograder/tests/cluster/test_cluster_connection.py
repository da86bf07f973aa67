"""Reaching the scheduler: over TLS, or not at all."""

import shutil
import subprocess
import sys

import dask.config
import pytest
from dask_cluster import Cluster, closed_port
from tiny_course import script

from gradeline.cluster import client as cluster
from gradeline.core.errors import UserError


@pytest.fixture(autouse=True)
def _give_up_quickly(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)


def refusal(assignment, address):
    with pytest.raises(UserError) as refused, cluster.ClusterGrader(assignment, address):
        pass
    assert "\n" not in str(refused.value)
    return str(refused.value)


def test_an_unreachable_scheduler(tiny, capfd):
    with closed_port() as port:
        message = refusal(tiny, f"tcp://127.0.0.1:{port}")
    assert message.startswith(f"Cannot reach the scheduler at tcp://127.0.0.1:{port}")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("address", ["nonsense://127.0.0.1", "tcp://127.0.0.1:port"])
def test_a_malformed_address(tiny, address):
    assert refusal(tiny, address).startswith("Cannot reach the scheduler")


def test_the_command_prints_one_line_for_tls_without_certificates(tmp_path):
    (tmp_path / "s001.py").write_text("def predict(x, m, b): ...")
    command = [sys.executable, "-m", "gradeline", "grade", "linear-regression", "s001.py"]
    with closed_port() as port:
        done = subprocess.run(
            [*command, "--scheduler", f"tls://127.0.0.1:{port}"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "no certificate is configured" in line


def test_the_missing_extra(tiny, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with closed_port() as port:
        assert "gradeline[cluster]" in refusal(tiny, f"tcp://127.0.0.1:{port}")


def tls_settings(folder):
    """As docs/cluster.md makes them."""
    folder.mkdir()
    request = "openssl req -x509 -newkey rsa:3072 -nodes -days 180 -subj /CN=gradeline"
    outputs = "-keyout cluster.key -out cluster.pem"
    subprocess.run(f"{request} {outputs}".split(), cwd=folder, check=True, capture_output=True)
    pair = {"cert": str(folder / "cluster.pem"), "key": str(folder / "cluster.key")}
    tls = {"ca-file": pair["cert"], "scheduler": pair, "worker": pair, "client": pair}
    return {"distributed": {"comm": {"require-encryption": True, "tls": tls}}}


def configured(settings):
    tls = settings["distributed"]["comm"]["tls"]
    return dask.config.set({f"distributed.comm.tls.{key}": value for key, value in tls.items()})


@pytest.mark.skipif(not shutil.which("openssl"), reason="makes its certificates with openssl")
def test_tls_admits_only_the_clusters_certificate(tiny, tmp_path, monkeypatch):
    ours, another = tls_settings(tmp_path / "ours"), tls_settings(tmp_path / "another")
    environment = {"DASK_INTERNAL_INHERIT_CONFIG": dask.config.serialize(ours)}
    with Cluster(tmp_path, "tls", environment) as secured:
        secured.add_worker()
        assert "certificates" in refusal(tiny, secured.address)
        with configured(another):
            assert "certificate" in refusal(tiny, secured.address)
        monkeypatch.undo()
        with configured(ours):
            secured.wait_for_workers()
            with cluster.ClusterGrader(tiny, secured.address) as remote:
                assert remote.grade({"tiny.py": script()}).score == 7
