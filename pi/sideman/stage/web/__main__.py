"""Runs the web server on the sockets that the night hands it, until the line to the night closes."""

import os
import resource
import socket
import sys

NICENESS = 10
OPEN_FILES = 8192

if __name__ == "__main__":
    os.nice(NICENESS)
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(OPEN_FILES, most), most))

    import asyncio

    from sideman.stage.web.server import serve

    asyncio.Runner().run(serve(*(socket.socket(fileno=int(number)) for number in sys.argv[1:])))
    os._exit(0)  # Without waiting for phones or jobs.
