"""Serving the page on the loopback interface."""

import gc
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from bearinglab.domain.errors import BearingLabError

HOST, USUAL_PORT = "127.0.0.1", 8765
OUTPUT_DESCRIPTORS = (1, 2)


def listen(port: int | None) -> socket.socket:
    """Without a port: the usual one, so that an open tab finds a restart, or else any free one."""
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return listen(0)
        cause = (
            os.strerror(error.errno or 0) if isinstance(error, OSError) else "it must be 0-65535"
        )
        raise BearingLabError(f"Cannot use port {port}: {cause}. Choose another.") from error
    # Otherwise a reply's body waits up to 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/"


def server_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(app, log_level="error", lifespan="off", ws="none", timeout_keep_alive=600)
    )


@contextmanager
def outliving_the_terminal(server: uvicorn.Server) -> Iterator[None]:
    """A terminal that closes ends `serve`, and the rest of the block still runs."""

    def hung_up(*_: object) -> None:
        server.should_exit = True
        with Path(os.devnull).open("w") as nowhere:  # writing to the terminal would now fail
            for descriptor in OUTPUT_DESCRIPTORS:
                os.dup2(nowhere.fileno(), descriptor)

    # Windows has no such signal, and `nohup` asks to go on serving.
    if not hasattr(signal, "SIGHUP") or signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        yield
        return
    before = signal.signal(signal.SIGHUP, hung_up)
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, before)


def serve(server: uvicorn.Server, listener: socket.socket) -> None:
    """Returns after Ctrl-C, which is how labelling ends."""
    gc.freeze()  # a full collection over everything imported would stall an answer
    # On matrices this small, BLAS threads only take the cores from the browser.
    with suppress(KeyboardInterrupt), threadpool_limits(1):
        server.run([listener])
