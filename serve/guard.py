"""What every request passes first: who may ask, and how much they may send."""

import asyncio
import hashlib
import hmac
import ipaddress
import logging
import re
import traceback
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seetell.serve.refusal import Refusal, too_large

log = logging.getLogger("ray.serve")
STALL = 30  # seconds without a byte after which an upload gives up its place in the queue
PUBLIC = re.compile(r"/(|docs|openapi\.json|health|assets/[\w.]+)")  # a browser must load the page to be asked the key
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

    def __init__(self, app: ASGIApp, access: Access, max_bytes: int) -> None:
        self.app, self.access, self.max_bytes = app, access, max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, received = Headers(scope=scope), 0

        async def counted() -> Message:
            nonlocal received
            try:
                message = await asyncio.wait_for(receive(), STALL)
            except TimeoutError:
                raise Refusal(408, "stalled", f"The upload stopped for {STALL} seconds.") from None
            received += len(message.get("body", b""))
            if received > self.max_bytes:
                raise too_large(self.max_bytes)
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
        await refusal.response()(scope, receive, stamped)
