"""The spamd protocol: one request on each connection, and one reply."""

import asyncio
import logging
import re
import zlib
from dataclasses import dataclass

from textclf import limits
from textclf.document import Document
from textclf.errors import TextclfError
from textclf.mail.marking import REQUIRED_POINTS, Score, header_length, marked
from textclf.mail.scoring import score_mail
from textclf.model import Model
from textclf.readers.mail.mime import parse_mail
from textclf.server.users import Users

log = logging.getLogger("textclf")

REQUEST_LINE = re.compile(rb"([A-Z_]+) SPAMC/(\d{1,3})\.(\d{1,3})\s*")
SCANNING_VERBS = {"CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS"}
MOST_HEADERS = 100
REPORTED_TERMS = 10
UNAVAILABLE, SOFTWARE, PROTOCOL = 69, 70, 76  # From sysexits.h.

SMALL_BYTES = 1 << 16


class Refusal(Exception):
    def __init__(self, code: int, reason: str) -> None:
        # One line and nothing more. After an empty line, spamc would take it for success.
        self.reply = f"SPAMD/1.0 {code} {reason}\r\n".encode()


@dataclass
class Request:
    verb: str
    version: tuple[int, int]
    headers: dict[str, str]
    message: bytes = b""


async def serve_connection(
    users: Users, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    try:
        try:
            request = await _read_request(reader)
            reply = (
                _answer(users, request)
                if _is_quick(users, request)
                else await asyncio.to_thread(_answer, users, request)
            )
        except Refusal as refusal:
            reply = refusal.reply
        writer.write(reply)
        await writer.drain()
        if reply.startswith(b"SPAMD/1.0"):  # Closing with input unread would lose the reply.
            writer.write_eof()
            while await reader.read(limits.MIB):
                pass
    except OSError:
        pass  # The client has gone.
    finally:
        writer.close()


async def _read_request(reader: asyncio.StreamReader) -> Request:
    match = REQUEST_LINE.fullmatch(await _read_line(reader))
    if not match or (verb := match[1].decode()) not in {*SCANNING_VERBS, "TELL", "PING", "SKIP"}:
        raise Refusal(PROTOCOL, "Bad request line")
    request = Request(verb, (int(match[2]), int(match[3])), {})
    if verb in ("PING", "SKIP"):
        return request
    for _ in range(MOST_HEADERS):
        line = await _read_line(reader)
        if line in (b"\r\n", b"\n"):
            request.message = await _read_message(reader, request.headers)
            return request
        name, colon, value = line.decode("utf-8", "surrogateescape").partition(":")
        if not colon:
            break
        request.headers[name.strip().lower()] = value.strip()
    raise Refusal(PROTOCOL, "Bad header line")


async def _read_line(reader: asyncio.StreamReader) -> bytes:
    try:
        return await reader.readline()
    except ValueError:
        raise Refusal(PROTOCOL, "Line too long") from None


async def _read_message(reader: asyncio.StreamReader, headers: dict[str, str]) -> bytes:
    stated = headers.get("content-length")
    if stated is not None and not re.fullmatch("[0-9]{1,18}", stated):
        raise Refusal(PROTOCOL, "Bad Content-length")
    too_large = Refusal(PROTOCOL, "Message too large")
    length = limits.MESSAGE_BYTES + 1 if stated is None else int(stated)
    if stated is not None and length > limits.MESSAGE_BYTES:
        raise too_large
    try:
        message = await reader.readexactly(length)
    except asyncio.IncompleteReadError as short:
        if stated is not None:
            raise Refusal(PROTOCOL, "Content-length mismatch") from None
        message = short.partial
    if "compress" in headers:
        message = await asyncio.to_thread(_inflated, message, headers["compress"])
    if len(message) > limits.MESSAGE_BYTES:
        raise too_large
    return message


def _inflated(data: bytes, method: str) -> bytes:
    inflater = zlib.decompressobj()
    try:
        message = inflater.decompress(data, limits.MESSAGE_BYTES + 1)
    except zlib.error:
        message = b""
    if method.lower() != "zlib" or not (inflater.eof or len(message) > limits.MESSAGE_BYTES):
        raise Refusal(PROTOCOL, "Bad compression")
    return message


def _is_quick(users: Users, request: Request) -> bool:
    """Then handing it to a thread would take nearly as long as answering it."""
    is_small = len(request.message) < SMALL_BYTES and request.verb != "TELL"
    return is_small and users.is_at_hand(request.headers.get("user", ""))


def _answer(users: Users, request: Request) -> bytes:
    if request.verb in ("PING", "SKIP"):
        return b"SPAMD/1.5 0 PONG\r\n" if request.verb == "PING" else b""
    user = request.headers.get("user", "")
    try:
        if request.verb == "TELL":
            return _tell(users, user, request)
        return _scan(users.model(user), request)
    except Refusal:
        raise
    except TextclfError as error:
        log.error("%s failed: %s", request.verb, error)
        raise Refusal(UNAVAILABLE, "Service unavailable; see the server's log") from None
    except Exception as error:
        log.error("%s failed with %s.", request.verb, type(error).__name__)  # Never the mail.
        raise Refusal(SOFTWARE, "Internal error") from None


def _reply(headers: list[str], body: bytes = b"") -> bytes:
    return "\r\n".join(["SPAMD/1.1 0 EX_OK", *headers, "", ""]).encode() + body


def _scan(model: Model, request: Request) -> bytes:
    mail = parse_mail(request.message).document
    score = score_mail(model, mail)
    verdict = f"Spam: {score.is_spam} ; {score.points} / {REQUIRED_POINTS}"
    if request.verb == "CHECK":
        return _reply([verdict])
    body = _body(model, request, mail, score)
    length = f"Content-length: {len(body)}"
    if request.version >= (1, 3):
        return _reply([length, verdict], body)
    # Exim speaks 1.2, and fails on a second header.
    return _reply([length if request.verb in ("PROCESS", "HEADERS") else verdict], body)


def _body(model: Model, request: Request, mail: Document, score: Score) -> bytes:
    if request.verb == "SYMBOLS":
        kind = "SPAM" if score.is_spam else "UNSURE" if score.unsure else "HAM"
        return f"TEXTCLF_{kind}".encode() + b"\r\n" * (request.version < (1, 3))
    if request.verb in ("PROCESS", "HEADERS"):
        message = marked(request.message, score)
        return message if request.verb == "PROCESS" else message[: header_length(message)]
    if request.verb == "REPORT_IFSPAM" and not score.is_spam:
        return b""
    return _report(model, mail, score).encode("ascii", "backslashreplace")


def _report(model: Model, mail: Document, score: Score) -> str:
    """Exim copies this into a header, so terms are in ASCII, and never hold a line end."""
    why = model.explain(mail)
    terms = (f" {value:+.2f} {term}\n" for term, value, _ in why.contributions[:REPORTED_TERMS])
    heading = f"textclf: {score.points} points, {REQUIRED_POINTS} required.\n"
    heading += f"Unsure: {score.unsure}.\n" * bool(score.unsure)
    return f"{heading}Strongest terms for {why.label!a}:\n" + "".join(terms)


def _tell(users: Users, user: str, request: Request) -> bytes:
    if not users.allow_tell:
        log.error(reason := "TELL is off; start the server with --allow-tell")  # spamc hides it.
        raise Refusal(UNAVAILABLE, reason)
    sets, removes = (
        "local" in re.split(r"[\s,]+", request.headers.get(name, "").lower())
        for name in ("set", "remove")
    )
    label = request.headers.get("message-class", "").lower()
    if sets and (removes or label not in ("spam", "ham")):
        raise Refusal(PROTOCOL, "Set needs Message-class spam or ham, and no Remove")
    mail = parse_mail(request.message).document
    if mail.is_blank or not users.profile_path(user):
        raise Refusal(PROTOCOL, "TELL needs a user name and a message")
    if sets:
        mail.label = label
        return _reply(["DidSet: local"] * users.learn(user, mail))
    return _reply(["DidRemove: local"] * (removes and users.forget(user, mail)))
