"""What every request passes first: who may ask, and how much they may send."""

import asyncio
import hashlib
import hmac
import ipaddress
import logging
import os
import re
import traceback
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seetell.core.errors import UsageError
from seetell.serve.options import KEY_VARIABLE
from seetell.serve.refusal import Refusal, too_large

log = logging.getLogger("ray.serve")
SHORTEST_KEY = 16
STALL, STALL_BYTES = 30, 10_000  # an upload that brings fewer bytes in so many seconds is ended
PUBLIC = re.compile(r"/(|docs|openapi\.json|health|assets/[\w.-]+)")  # a browser loads the page before it has the key
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="surrogateescape")).digest()


@dataclass(frozen=True)
class Access:
    key_digest: bytes | None  # Ray stores and shows a deployment's arguments, so the key itself is not among them
    loopback: bool
    host_names: tuple[str, ...] = ()  # by which a reverse proxy reaches a server on loopback

    @classmethod
    def from_environment(cls, loopback: bool, host_names: tuple[str, ...] = ()) -> "Access":
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if (key or host_names or not loopback) and not (len(key) >= SHORTEST_KEY and key.isascii()):
            raise UsageError(
                f"{'This key will not do' if key else 'A server that other machines reach needs an API key'}. Set "
                f"{KEY_VARIABLE} to {SHORTEST_KEY} or more random ASCII characters, as from `openssl rand -hex 24`."
            )
        return cls(digest(key) if key else None, loopback, tuple(name.lower() for name in host_names))

    def check(self, headers: Headers, public: bool) -> None:
        if self.loopback:
            # Any web page can make its visitor's browser call loopback, directly or by a name that resolves to it.
            host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
            name = re.sub(r":\d+\Z", "", host)
            if not (is_loopback(name) or name in self.host_names):
                raise Refusal(403, "foreign_host", "This server answers to localhost and to --host-name only.")
            if origin and origin.partition("://")[2] not in (host, *self.host_names):
                raise Refusal(403, "foreign_origin", "This server takes no requests from other sites' pages.")
        if self.key_digest and not public:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            key = token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
            if not hmac.compare_digest(digest(key), self.key_digest):
                raise Refusal(401, "api_key", "The API key is missing or wrong. Send `Authorization: Bearer KEY`.")


class Guard:
    """ASGI middleware. It also turns each `Refusal`, and each fault, into its answer."""

    def __init__(self, app: ASGIApp, access: Access, max_bytes: int, max_held: int) -> None:
        """`max_bytes` limits one body, and `max_held` the bodies of all unanswered requests together."""
        self.app, self.access, self.max_bytes, self.max_held, self.held = app, access, max_bytes, max_held, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, body = Headers(scope=scope), _Body(receive)

        async def counted() -> Message:
            message = await body.receive()
            self.held += len(message.get("body", b""))
            if body.received > self.max_bytes:
                raise too_large(self.max_bytes)
            if message.get("body") and self.held > self.max_held:
                raise Refusal(503, "overloaded", "The server has too many uploads in hand. Try again shortly.")
            return message

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        try:
            self.access.check(headers, bool(PUBLIC.fullmatch(scope["path"].removeprefix(scope.get("root_path", "")))))
            if int(headers.get("content-length", 0)) > self.max_bytes:
                raise too_large(self.max_bytes)
            return await self.app(scope, counted, stamped)
        except Refusal as error:
            refusal = error
        except ClientDisconnect:
            refusal = Refusal(400, "bad_request", "The upload broke off.")
        except Exception as error:  # its message may quote a document, so only its kind and place are logged
            log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            refusal = Refusal(500, "internal", f"seetell failed on this request ({type(error).__name__}).")
        finally:
            self.held -= body.received
        await refusal.response()(scope, receive, stamped)


class _Body:
    """A request's body, which has to keep coming. A byte now and then does not count as that."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self.received = receive, 0
        self.due, self.deadline = 0, 0.0  # the count of bytes that must be reached, and by when

    async def receive(self) -> Message:
        if self.received >= self.due:
            self.due, self.deadline = self.received + STALL_BYTES, asyncio.get_running_loop().time() + STALL
        try:
            async with asyncio.timeout_at(self.deadline):
                message = await self._receive()
        except TimeoutError:
            raise Refusal(408, "stalled", f"The upload brought under {STALL_BYTES:,} bytes in {STALL} s.") from None
        self.received += len(message.get("body", b""))
        return message
