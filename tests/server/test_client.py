"""The server answers only our client, and our client believes only its server."""

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from harness.model import HarnessError
from harness.server.client import Client
from tests.real_server import judge


@pytest.fixture
def address():
    return judge("1.34").client.address


@pytest.mark.parametrize("path", ["/version", "/api/v1/secrets"])
def test_only_our_token_is_answered(address, path):
    def status(token):
        with closing(Client(replace(address, token=token))) as client:
            return client.request("GET", path).status

    assert [status(token) for token in (address.token, "other", "")] == [200, 401, 401]


def test_another_server_is_not_believed(address):
    client = Client(replace(address, port=judge("1.29").client.address.port))
    with pytest.raises(HarnessError, match="CERTIFICATE_VERIFY_FAILED"):
        client.request("GET", "/version")


def test_the_token_and_etcd_are_in_a_private_folder(address):
    assert address.folder.stat().st_mode & 0o077 == 0
    assert (address.folder / "etcd:0").is_socket()
    assert address.token not in repr(address)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_listens_on_loopback_only(address):
    tables = (Path("/proc/net", name) for name in ("tcp", "tcp6"))
    rows = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{address.port:04X}")]
    assert listening == [f"0100007F:{address.port:04X}"]
