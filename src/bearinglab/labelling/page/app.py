"""The routes. A request names a recording by its digest; none takes a path."""

import mimetypes
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic_core import to_json

from bearinglab.domain.errors import BearingLabError
from bearinglab.labelling.log import LogError
from bearinglab.labelling.page import state
from bearinglab.labelling.page.guard import Guard
from bearinglab.labelling.page.signals import Signals
from bearinglab.labelling.session import Conflict, Session
from bearinglab.reports.plots import PLOTS_FOLDER
from bearinglab.support.text import encodable

STATIC = Path(__file__).with_name("static")
Text = Annotated[str, Body(embed=True)]


class UnknownRecording(BearingLabError):
    pass


STATUS: dict[type, int] = {UnknownRecording: 404, Conflict: 409, LogError: 507}


def create_app(
    session: Session,
    title: str,
    export: Callable[[], dict[str, str]],
    notices: Callable[[], list[str]],
) -> FastAPI:
    app = FastAPI(openapi_url=None)  # its documentation pages would load from a CDN
    folder_id = session.ledger.identity()
    app.add_middleware(Guard, folder_id=folder_id)
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/plots", StaticFiles(directory=PLOTS_FOLDER))
    for kind in (BearingLabError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    signals = Signals(session.collection)

    def at(digest: str) -> int:
        if digest not in session.collection.position:
            raise UnknownRecording("That recording is not in the source. Reload the page.")
        return session.collection.position[digest]

    @app.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/api/state")
    def current() -> Response:
        texts = {"title": encodable(title), "notices": list(map(encodable, notices()))}
        return _json(state.state(session) | texts | {"folder_id": folder_id})

    @app.get("/api/doubts")
    def doubts() -> Response:
        return _json(state.doubts(session))

    @app.get("/api/recordings")
    def recordings(predictions: bool = False) -> Response:
        return _json(state.recordings(session, predictions))

    @app.get("/api/recordings/{digest}")
    def details(digest: str) -> Response:
        return _json(state.details(session, at(digest)))

    @app.get("/api/recordings/{digest}/views")
    def views(digest: str, channel: int | None = None) -> Response:
        return _json(signals.views(at(digest), channel))

    @app.get("/api/recordings/{digest}/waveform")
    def waveform(digest: str, start: int, stop: int, channel: int = 0) -> Response:
        return _json(signals.waveform(at(digest), channel, start, stop))

    @app.get("/api/recordings/{digest}/audio")
    def audio(digest: str, start: int = 0, channel: int = 0) -> Response:
        return Response(signals.audio(at(digest), channel, start), media_type="audio/wav")

    @app.get("/api/recordings/{digest}/guess")
    def guess(digest: str) -> Response:
        return _json(state.guess(session, at(digest)))

    @app.post("/api/recordings/{digest}/answer")
    def answer(
        digest: str,
        label: Annotated[str | None, Body()] = None,
        skip: Annotated[bool, Body()] = False,
        replaces: Annotated[int | None, Body()] = None,
        saw_guess: Annotated[bool, Body()] = False,
    ) -> Response:
        if skip == (label is not None):
            raise BearingLabError("An answer needs either a label or skip.")
        session.answer(at(digest), label, replaces, saw_guess)
        return current()

    @app.post("/api/recordings/{digest}/notes")
    def add_note(digest: str, text: Text) -> Response:
        session.add_note(at(digest), text)
        return current()

    @app.post("/api/recordings/{digest}/notes/correct")
    def correct_note(digest: str, note: Text, text: Text) -> Response:
        session.correct_note(at(digest), note, text)
        return current()

    @app.post("/api/classes")
    def add_class(name: Text) -> Response:
        session.add_class(name)
        return current()

    @app.post("/api/classes/rename")
    def rename_class(name: Text, to: Text) -> Response:
        session.rename_class(name, to)
        return current()

    @app.post("/api/classes/merge")
    def merge_class(name: Text, to: Text) -> Response:
        session.merge_class(name, to)
        return current()

    @app.post("/api/classes/remove")
    def remove_class(name: Text) -> Response:
        session.remove_class(name)
        return current()

    @app.post("/api/undo")
    def undo(event: Annotated[int, Body(embed=True)]) -> Response:
        session.undo(event)
        return current()

    @app.post("/api/export")
    def export_files() -> Response:
        return _json({name: encodable(line) for name, line in export().items()})

    return app


def _json(content: Any) -> Response:
    # Many times quicker on the plots' long lists of numbers than FastAPI's own encoding.
    return Response(to_json(content, inf_nan_mode="null"), media_type="application/json")


def _refuse(_: Request, error: Exception) -> Response:
    message = str(error)
    if isinstance(error, RequestValidationError):
        message = " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
    elif isinstance(error, OSError):
        message = f"{error}. Check the permissions and the free disk space."
    return JSONResponse({"error": encodable(message)}, STATUS.get(type(error), 400))
