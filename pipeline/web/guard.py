"""Who may use the server. Without a token, that is a program or a page of this machine, and no other site."""

import secrets
from base64 import b64decode
from contextlib import suppress

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK_NAMES = {"localhost", "127.0.0.1", "[::1]"}
OPEN_PATH = "/health"


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(HTTPConnection(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> JSONResponse | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        # Another site can point a name of its own at this machine, and a browser then takes us for that site.
        if not self.token and name not in {*LOOPBACK_NAMES, request.scope["server"][0]}:
            return JSONResponse({"detail": "the Host is not this machine; use localhost, or set a token."}, 403)
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return JSONResponse({"detail": "the request came from another site's page, which is not allowed."}, 403)
        if self.token and request.scope["path"] != OPEN_PATH:
            given = _token_in(request.headers.get("authorization", ""))
            if not secrets.compare_digest(given, self.token.encode()):
                detail = (
                    'the token is missing or wrong; send "Authorization: Bearer TOKEN", or give it as the password.'
                )
                return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": 'Basic realm="Reasoned answers"'})
        return None


def _token_in(authorization: str) -> bytes:
    """A program sends it as a bearer token, and a browser as the password of any user."""
    scheme, _, credentials = authorization.partition(" ")
    with suppress(ValueError):
        if scheme.lower() == "basic":
            return b64decode(credentials).partition(b":")[2]
    return credentials.encode("latin-1") if scheme.lower() == "bearer" else b""
