import pytest

from tests.loopback import outside_host


@pytest.mark.parametrize(
    ("event", "arguments", "host"),
    [
        ("socket.connect", (None, ("127.0.0.1", 80)), None),
        ("socket.connect", (None, ("::1", 80, 0, 0)), None),
        ("socket.connect", (None, "/run/some.sock"), None),
        ("socket.getaddrinfo", ("localhost", 80), None),
        ("socket.connect", (None, ("192.0.2.1", 80)), "192.0.2.1"),
        ("socket.getaddrinfo", (b"chat.example", 443), "chat.example"),
    ],
)
def test_only_loopback_passes(event, arguments, host):
    assert outside_host(event, arguments) == host
