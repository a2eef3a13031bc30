"""Limits on connections, for HTTP and spamd alike, so that a slow client harms no one else."""

import asyncio
from collections.abc import Callable
from typing import cast

from textclf import limits

MOST_CONNECTIONS = 400  # For each protocol. Together they stay under the usual 1,024 files.
REQUEST_SECONDS = 60.0  # From connecting, or from the start of each later request.
MOST_BYTES = 512 * limits.MIB  # In requests under way, all together.


class Gate:
    """When connections or bytes run out, the oldest or largest connection makes room."""

    def __init__(self, make_protocol: Callable[[], asyncio.Protocol]) -> None:
        self._make_protocol = make_protocol
        self.open: dict[Guarded, int] = {}  # Oldest first, with the bytes of its present request.
        self._bytes = 0

    def protocol(self) -> "Guarded":
        return Guarded(self, self._make_protocol())

    def admit(self, connection: "Guarded") -> None:
        self.release(connection)
        if len(self.open) >= MOST_CONNECTIONS:
            next(iter(self.open)).drop()
        self.open[connection] = 0

    def charge(self, connection: "Guarded", size: int) -> None:
        self.open[connection] += size
        self._bytes += size
        if self._bytes > MOST_BYTES:
            max(self.open, key=self.open.__getitem__).drop()

    def release(self, connection: "Guarded") -> None:
        self._bytes -= self.open.pop(connection, 0)


class Guarded(asyncio.Protocol):
    """Passes a connection's events on to the real protocol, under a Gate and a deadline."""

    def __init__(self, gate: Gate, inner: asyncio.Protocol) -> None:
        self._gate, self._inner = gate, inner
        self._deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.renew()
        self._inner.connection_made(transport)

    def renew(self) -> None:
        """Start the allowance for one more request."""
        if self._deadline:
            self._deadline.cancel()
        self._deadline = asyncio.get_running_loop().call_later(REQUEST_SECONDS, self.drop)
        self._gate.admit(self)

    def drop(self) -> None:
        self._gate.release(self)
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        self._gate.charge(self, len(data))
        self._inner.data_received(data)

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()

    def connection_lost(self, error: Exception | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._gate.release(self)
        self._inner.connection_lost(error)
