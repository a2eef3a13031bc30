"""The page on which a person labels documents."""

import asyncio
import json
from functools import partial
from typing import Any

from aiohttp import web

from textclf.errors import TextclfError
from textclf.labelling.job import Job
from textclf.server.api import FILES, STATIC
from textclf.server.connections import Gate
from textclf.server.guard import guarded_app, send_file
from textclf.server.running import listen

PAGES = {"/": STATIC / "label.html", "/label.js": STATIC / "label.js"}
PAGES |= {name: FILES[name] for name in ("/style.css", "/page.css")}


def serve_job(job: Job, port: int) -> None:
    """On loopback only, until interrupted. Requests are dealt with one at a time."""
    asyncio.run(_serve(job, port))


async def _serve(job: Job, port: int) -> None:
    app = guarded_app(frozenset(["localhost"]))
    for route, path in PAGES.items():
        app.router.add_get(route, partial(send_file, path))
    app.router.add_post("/{action}", partial(_act, job))
    await (runner := web.AppRunner(app, access_log=None)).setup()
    assert runner.server is not None
    await (await listen("http", Gate(runner.server), "127.0.0.1", port, "--port")).serve_forever()


async def _act(job: Job, request: web.Request) -> web.Response:
    body = await request.read()
    try:
        _apply(job, request.match_info["action"], json.loads(body))
    except (json.JSONDecodeError, KeyError, TypeError):
        raise TextclfError("That request is not one that the page makes.") from None
    except OSError as error:
        raise TextclfError(f"That was not saved: {error.strerror}. Check the disk.") from error
    return web.json_response(job.state())


def _apply(job: Job, action: str, given: Any) -> None:
    if action == "answer":
        job.answer(given["row"], [*map(str, given["labels"])])
    elif action == "skip":
        job.skip(given["row"])
    elif action == "undo":
        job.undo()
    elif action == "rename":
        job.rename(str(given["old"]), str(given["new"]))
    elif action != "state":
        raise KeyError(action)
