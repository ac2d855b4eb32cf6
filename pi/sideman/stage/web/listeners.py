"""Accepts connections, and keeps the operator's page to TLS wherever it would cross a network."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from sideman.stage.address import is_loopback

CONNECTIONS_AN_ADDRESS = 24
OUT_OF_FILES_S = 0.1


async def accept(listener: socket.socket, server: Callable[[], asyncio.Protocol], tls: ssl.SSLContext | None) -> None:
    """A new connection pushes out its own address's oldest, so one phone cannot use up everybody's."""

    async def serve(connection: socket.socket) -> None:
        with suppress(OSError):  # A browser that has yet to be told to trust the certificate hangs up.
            await loop.connect_accepted_socket(server, connection, ssl=tls)

    loop, greeting = asyncio.get_running_loop(), set[asyncio.Task[None]]()
    connections: dict[str, list[socket.socket]] = {}
    listener.setblocking(False)
    while True:
        try:
            connection, (address, _) = await loop.sock_accept(listener)
        except OSError:
            await asyncio.sleep(OUT_OF_FILES_S)
            continue
        held = connections[address] = [
            *(each for each in connections.get(address, ()) if each.fileno() >= 0),
            connection,
        ]
        if len(held) > CONNECTIONS_AN_ADDRESS:
            with suppress(OSError):
                held.pop(0).shutdown(socket.SHUT_RDWR)
        greeting.add(task := asyncio.create_task(serve(connection)))
        task.add_done_callback(greeting.discard)
        await asyncio.sleep(0)


def right_scheme(plain_port: int, tls_port: int) -> Middleware:
    """The paddles stay plain, so that nobody in the audience is asked about a certificate."""

    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        exposed = not request.secure and not is_loopback(request.get_extra_info("sockname", ("",))[0])
        host = request.headers["Host"].partition(":")[0]
        if request.secure and request.path == "/vote":
            raise web.HTTPTemporaryRedirect(f"http://{host}:{plain_port}/vote")
        if exposed and request.path == "/":
            raise web.HTTPTemporaryRedirect(f"https://{host}:{tls_port}/")
        if exposed and request.path.startswith("/api/"):
            raise web.HTTPForbidden(text=f"From another device, use https://{host}:{tls_port}/")
        return await handler(request)

    return middleware
