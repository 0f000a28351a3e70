import asyncio
import os

import httpx
import pytest
import socksio

from glee_mcp import AsyncGleeClient, GleeAPIError
from glee_mcp.errors import UsageError
from glee_mcp.settings import proxy_for


@pytest.fixture(autouse=True)
def no_proxies(home, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({"HTTP_PROXY": "http://p:1"}, "http://127.0.0.1:8080/v1", None),
        ({"ALL_PROXY": "nonsense://"}, "http://[::1]:8080", None),
        ({"ALL_PROXY": "http://p:1"}, "http://LOCALHOST", None),
        ({"HTTP_PROXY": "http://p:1"}, "https://a.example", None),
        ({"https_proxy": "ann:pw@p:1", "ALL_PROXY": "http://p:2"}, "https://a.example", "http://ann:pw@p:1"),
        ({"ALL_PROXY": "socks://p:1/"}, "https://a.example", "socks5://p:1/"),
        ({"ALL_PROXY": "socks5h://p:1"}, "http://a.example", "socks5h://p:1"),
        ({"ALL_PROXY": "http://p:1", "NO_PROXY": "b.test, .example"}, "https://a.example:8/v1", None),
        ({"ALL_PROXY": "http://p:1", "NO_PROXY": "*"}, "https://a.example", None),
    ],
)
def test_the_proxy_follows_the_usual_variables_but_never_for_loopback(monkeypatch, variables, url, proxy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(url) == proxy


@pytest.mark.parametrize("proxy", ["socks4://ann:secret@p:1", "http://ann:secret@p:port", "http://", "http://[p"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy)
    with pytest.raises(UsageError, match=r"^ALL_PROXY is not") as raised:
        AsyncGleeClient("key", "https://arena.example")
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("scheme", "host", "asked"),
    [("http", "arena.example", "http://arena.example/api"), ("socks", "arena.example", "/api"), ("http", None, "/api")],
)
async def test_the_platforms_client_follows_the_rule(monkeypatch, scheme, host, asked):
    async def echo_target(reader, writer):
        for reply in [b"\5\0", b"\5\0\0\1" + bytes(6)] if scheme == "socks" else []:
            await reader.read(1000)
            writer.write(reply)
        target = (await reader.readuntil(b"\r\n\r\n")).split()[1]
        writer.write(b'HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n{"target": "%s"}' % target)
        writer.close()

    async with await asyncio.start_server(echo_target, "127.0.0.1", 0) as server:
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{address}")
        async with AsyncGleeClient("key", f"http://{host or address}") as client:
            assert await client.stats() == {"target": f"{asked}/agent/stats"}


async def test_a_socks_proxy_that_speaks_something_else_is_an_outage():
    def garbled(request):
        raise socksio.ProtocolError("Malformed reply")  # httpx passes it on as it is

    async with AsyncGleeClient("key", "http://127.0.0.1:9", transport=httpx.MockTransport(garbled)) as client:
        with pytest.raises(GleeAPIError, match="Cannot reach"):
            await client.stats()


def test_the_platforms_client_reads_the_certificate_variables(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    with pytest.raises(FileNotFoundError):
        AsyncGleeClient("key", "https://arena.example")
