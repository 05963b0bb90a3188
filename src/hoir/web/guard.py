"""Letting in only the user's own browser and scripts."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2**20  # of anything but an upload

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Checks the host, the origin, the token and the size of each request.

    The token starts every path. A cookie would also go to any other server on this machine.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app, self.token = app, token
        self.hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        app = self.app
        if refusal := self._refusal(scope):
            app = JSONResponse({"error": refusal[1]}, refusal[0])
        await app(scope | {"root_path": f"/{self.token}"}, receive, send_with_headers)  # type: ignore[operator]

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers, (token, _, path) = Headers(scope=scope), scope["path"][1:].partition("/")
        if (host := headers.get("host")) not in self.hosts:
            return 403, "hoir answers only at 127.0.0.1"
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "hoir answers only its own pages"
        if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return 403, "open the whole address that hoir serve printed; it is new each time"
        if "transfer-encoding" in headers:
            return 411, "send a Content-Length"
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES and path != "api/uploads":
            return 413, f"a request may have {MAX_BODY_BYTES // 2**20} MB at most"
        return None
