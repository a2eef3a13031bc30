"""What every HTTP request passes through: a check of where it is from, and errors as JSON."""

import ipaddress
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from aiohttp import web

from textclf import limits
from textclf.errors import LimitError, TextclfError

log = logging.getLogger("textclf")

BODY_BYTES = 16 * limits.MIB
SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def guarded_app(host_names: frozenset[str]) -> web.Application:
    guard = web.middleware(partial(_guard, host_names))
    return web.Application(middlewares=[guard], client_max_size=BODY_BYTES)


async def _guard(
    names: frozenset[str], request: web.Request, handler: Handler
) -> web.StreamResponse:
    try:
        _check_origin(names, request)
        response = await handler(request)
    except web.HTTPException as error:
        response = web.json_response({"error": error.text}, status=error.status)
    except TextclfError as error:
        status = 413 if isinstance(error, LimitError) else 400
        response = web.json_response({"error": str(error)}, status=status)
    except Exception as error:
        if not isinstance(error, ConnectionError):
            log.error("A request failed with %s.", type(error).__name__)  # Never the text.
        response = web.json_response({"error": "The request failed."}, status=500)
    response.headers.update(SAFETY_HEADERS)
    return response


def _check_origin(names: frozenset[str], request: web.Request) -> None:
    """Another site can point its own name at this machine, but cannot then hide that name."""
    authority = request.headers.get("Host", "localhost").lower()
    host = authority[1:].partition("]")[0] if authority[:1] == "[" else authority.partition(":")[0]
    if host not in names and not _is_address(host):
        raise web.HTTPForbidden(text="Unknown host name. Start the server with --allow-host NAME.")
    origin = request.headers.get("Origin")
    if origin is not None and origin.lower().partition("://")[2] != authority:
        raise web.HTTPForbidden(text="Pages of other sites may not use this server.")


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


async def send_file(path: Path, _: web.Request) -> web.StreamResponse:
    return web.FileResponse(path)
