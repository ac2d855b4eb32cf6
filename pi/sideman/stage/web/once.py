"""Carries out a page's request once however often it arrives, and never after the page has given it up."""

import asyncio
import time
from collections.abc import Callable
from math import inf

from aiohttp import web
from aiohttp.typedefs import Handler

from sideman.errors import InputError, number_within
from sideman.stage.messages import TOO_LATE

REQUEST_ID, UNTIL = "Sideman-Request", "Sideman-Until"
ANSWERS_KEPT = 1000
LONGEST_PATIENCE_S = 60.0  # A later deadline was reckoned from the clock of an earlier boot.


class OnceOnly:
    def __init__(self, paired: Callable[[web.Request], bool]) -> None:
        self._paired = paired
        self._answers: dict[str, asyncio.Future[web.Response]] = {}

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.method != "POST" or request.content_type != "application/json":
            return await handler(request)
        await request.read()  # A body may come long after its headers.
        if not (name := request.headers.get(REQUEST_ID)):
            return await handler(request)
        if (key := f"{request.remote} {request.path} {name[:64]}") not in self._answers:
            self._answers[key] = asyncio.ensure_future(_answer(request, handler))
        first = await asyncio.shield(self._answers[key])
        if first.status != web.HTTPOk.status_code and not self._paired(request):
            self._answers.pop(key, None)  # Strangers cannot crowd out the operator's answers.
        elif len(self._answers) > ANSWERS_KEPT:
            del self._answers[next(iter(self._answers))]
        again = web.Response(status=first.status, body=first.body, headers=first.headers)
        again.cookies.update(first.cookies)
        return again


def deadline_s(request: web.Request) -> float | None:
    """On the monotonic clock, which the page follows through the scene."""
    return number_within(request.headers[UNTIL], -inf, inf, "a time") if UNTIL in request.headers else None


def refuse_if_late(request: web.Request) -> None:
    if (until_s := deadline_s(request)) is not None and not 0 <= until_s - time.monotonic() <= LONGEST_PATIENCE_S:
        raise InputError(TOO_LATE)


async def _answer(request: web.Request, handler: Handler) -> web.Response:
    try:
        response = await handler(request)
    except web.HTTPException as refusal:
        return refusal
    assert isinstance(response, web.Response)
    return response
