"""Keeping other sites, and other folders' tabs, away from the recordings and the labels."""

import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, so that the page also works through an SSH tunnel.
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
MAX_BODY_BYTES = 32_000
POLICY = b"default-src 'self'; media-src blob:; frame-ancestors 'none'; base-uri 'none'"
HEADERS = [
    (b"content-security-policy", POLICY),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Guard:
    def __init__(self, app: ASGIApp, folder_id: str) -> None:
        self._app, self._folder_id = app, folder_id

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        handler = self._app
        if refusal := _refusal(scope) or _stale_tab(scope, self._folder_id):
            handler = JSONResponse({"error": refusal[1]}, refusal[0])
        await handler(scope, receive, send_with_headers)


def _refusal(scope: Scope) -> tuple[int, str] | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not LOOPBACK.fullmatch(host):
        return 403, "This page answers only at 127.0.0.1 and localhost."
    # Browsers leave Origin out of plain GETs, but they still say where a request comes from.
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if headers.get("origin", f"http://{host}") != f"http://{host}" or (
        from_elsewhere and scope["path"] != "/"  # a link to the page may be anywhere
    ):
        return 403, "Requests from other sites are refused."
    if scope["method"] == "POST":
        # No form can send this type, and another site's script may not without asking first.
        if headers.get("content-type", "").split(";")[0] != "application/json":
            return 415, "Send application/json."
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, f"Send at most {MAX_BODY_BYTES} bytes, with a Content-Length."
    return None


def _stale_tab(scope: Scope, folder_id: str) -> tuple[int, str] | None:
    """A tab names the folder that it shows. One that names none may only read."""
    headers = Headers(scope=scope)
    is_a_tabs_action = scope["method"] == "POST" and "origin" in headers
    if headers.get("bearinglab-folder", None if is_a_tabs_action else folder_id) == folder_id:
        return None
    return 409, "This tab is from another labelling folder, so nothing was changed. Reload it."
