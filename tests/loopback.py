"""Keeps every connection that a test makes on this machine."""

import ipaddress
import os
import sys

PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")


def outside_host(event, arguments):
    """The host, if this audit event reaches beyond loopback."""
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in {"socket.connect", "socket.sendto"} and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return None
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return (
            None if host in {None, "localhost"} or ipaddress.ip_address(host).is_loopback else host
        )
    except ValueError:
        return host


def guard(record):
    """Both chat libraries catch errors and retry, so a violation is recorded as well as raised."""

    def refuse(event, arguments):
        if host := outside_host(event, arguments):
            record(host)
            raise OSError(f"tests may not connect to {host}")

    for name in PROXY_VARIABLES:
        os.environ.pop(name, None)
        os.environ.pop(name.upper(), None)
    sys.addaudithook(refuse)
