"""Opens the pages' ports, and finds the addresses at which phones reach them."""

import fcntl
import socket
from contextlib import suppress

from sideman.errors import InputError

PORT = 8080
TO_TLS_PORT = 363  # 80 has 443, and 8080 has 8443.
EVERYWHERE = "0.0.0.0"  # IPv4 alone: a phone has one such address, and so one voice, but many of IPv6.
WAITING_PHONES = 1024
SIOCGIFADDR = 0x8915


def listen_on(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), backlog=WAITING_PHONES)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(
            f"The pages cannot be served at {host}:{port} ({cause}). If Sideman is not running already,"
            " choose another --port or --host."
        ) from error


def listen_for_tls(listener: socket.socket) -> list[socket.socket]:
    """None is needed on loopback. Any port will do if the usual one is taken, since the plain address leads there."""
    host, port = listener.getsockname()
    if is_loopback(host):
        return []
    with suppress(InputError, OverflowError):
        return [listen_on(host, port + TO_TLS_PORT)]
    return [listen_on(host, 0)]


def addresses(listener: socket.socket) -> list[str]:
    """Those that a phone can reach come first."""
    host, port = listener.getsockname()
    hosts = sorted(own_hosts(), key=is_loopback) if host == EVERYWHERE else [host]
    return [f"http://{host}:{port}/" for host in hosts]


def is_loopback(host: str) -> bool:
    return host.startswith("127.")


def own_hosts() -> list[str]:
    hosts = []
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        for _, name in socket.if_nameindex():
            with suppress(OSError):  # It has no address, or this is not Linux.
                hosts.append(socket.inet_ntoa(fcntl.ioctl(probe, SIOCGIFADDR, name.encode().ljust(40, b"\0"))[20:24]))
    return hosts or ["127.0.0.1"]
