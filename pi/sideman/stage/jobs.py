"""Runs long work, such as breeding and composing, in a process that ends with it and gives its memory back."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from typing import TypeVar

from sideman.errors import InputError

NICENESS = 15
Result = TypeVar("Result")


def start_job(work: Callable[[], Result]) -> Future[Result]:
    """Whatever befalls the job is raised by the future as an InputError."""
    waiter = ThreadPoolExecutor(1)
    future = waiter.submit(_wait_for, work)
    waiter.shutdown(wait=False)
    return future


def _wait_for(work: Callable[[], Result]) -> Result:
    # In a session of its own no Ctrl-C reaches it: training that has begun is finished and saved.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(command, input=pickle.dumps(work), stdout=subprocess.PIPE, start_new_session=True)
    except OSError as error:
        raise InputError(f"The work could not be started ({error.strerror}).") from error
    if done.returncode:
        raise InputError("The work broke off. The log says why.")
    result: Result | InputError = pickle.loads(done.stdout)
    if isinstance(result, InputError):
        raise result
    return result


def _work() -> None:
    os.nice(NICENESS)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # systemd sends it to every process of the service.
    work = pickle.load(sys.stdin.buffer)
    try:
        with redirect_stdout(sys.stderr):
            result = work()
    except InputError as error:
        result = error
    except OSError as error:
        result = InputError(f"Nothing could be saved ({error.strerror}).")
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as answer:
        pickle.dump(result, answer)


if __name__ == "__main__":
    _work()
