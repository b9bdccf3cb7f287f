"""`bearinglab label`."""

import argparse
import shlex
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bearinglab.cli.label_options import SIGNAL_OPTIONS, as_flags, fill_in, worth_keeping
from bearinglab.cli.signal_options import add_signal_options, signal_options
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.progress import working

if TYPE_CHECKING:
    from bearinglab.labelling.collection import Collection
    from bearinglab.labelling.session import Session

WORK_FOLDER = ".bearinglab"
PRINTED_NOTICES = 10


def label(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    with ExitStack() as starting:
        starting.enter_context(working("Starting"))
        _label(options, started=starting.close)


def _label(options: argparse.Namespace, started: Callable[[], None]) -> None:
    from bearinglab.cli.label_settings import LabelSettings
    from bearinglab.datasets.files import Files
    from bearinglab.domain.health import healthy_classes, require_healthy
    from bearinglab.labelling.collection import collect
    from bearinglab.labelling.export import export, require_current_log, require_own_folder
    from bearinglab.labelling.ledger import Ledger, class_name
    from bearinglab.labelling.log import LabelLog
    from bearinglab.labelling.page.app import create_app
    from bearinglab.labelling.page.server import (
        listen,
        outliving_the_terminal,
        serve,
        server_for,
        url_of,
    )
    from bearinglab.labelling.remembered import FILE_NAME, recall, remember
    from bearinglab.labelling.session import Session
    from bearinglab.labelling.tracker import tracked_session
    from bearinglab.support.process import tie_workers_to_this_process

    tie_workers_to_this_process()
    classes = [class_name(name) for name in options.classes.split(",") if name.strip()]
    source = Files(options.source).path
    beside = source if source.is_dir() else source.parent
    folder = (options.work_dir or beside / WORK_FOLDER).absolute()
    notices = []
    if reused := shlex.join(fill_in(options, recall(folder))):
        notices.append(f"As last time: {reused}. To forget that, delete {folder / FILE_NAME}")
    try:
        settings = LabelSettings(options.overrides, options.config_dir)
    except BearingLabError as error:
        raise BearingLabError("\n".join([str(error), *notices])) from error
    files = Files.with_options(options.source, signal_options(options))
    entries = [replace(e, label=None) if options.ignore_labels else e for e in files.entries()]
    require_own_folder(folder, files.manifest)
    with ExitStack() as stack:
        ledger = Ledger(stack.enter_context(closing(LabelLog(folder))))
        require_current_log(folder, ledger)
        listener = None if options.export else stack.enter_context(listen(options.port))
        collection = collect(entries, settings.recipe, ledger.digests())
        method = replace(settings.method, healthy=(options.healthy,) if options.healthy else ())
        session = Session(collection, method, ledger, classes)
        former = [str(change.subject) for change in ledger.class_changes()]
        if not healthy_classes(former, options.healthy):
            require_healthy("--healthy", options.healthy, session.classes)
        remember(folder, worth_keeping(options))
        notices += files.notices()
        notices += _notices(session, from_folders=files.manifest is None)
        usage = _diagnose_arguments(options, collection, is_listed=files.manifest is not None)
        if listener is None:
            exported = export(session, folder)
            started()
            _warn(notices)
            _report(exported.lines(usage))
            return
        provenance = settings.provenance(collection)
        params = {**provenance.params, "source": files.path}
        tracker = stack.enter_context(
            tracked_session(session, f"label {files.path.name}", params, provenance.tags())
        )
        exporting = threading.Lock()

        def export_and_log() -> dict[str, str]:
            with exporting:
                exported = export(session, folder)
                tracker.log_export(exported)
                return exported.lines(usage)

        app = create_app(
            session, files.path.name, export_and_log, lambda: notices + tracker.notices
        )
        server, url = server_for(app), url_of(listener)
        stack.enter_context(outliving_the_terminal(server))
        started()
        _warn(notices)
        print(f"{len(collection.entries)} recordings, {len(session.labels)} labelled.")
        print(f"Answers are saved in {folder}; `bearinglab ui` shows the run.")
        print(f"Label at {url} and press Ctrl-C here when you are done.", flush=True)
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        serve(server, listener)
        with working("Exporting"):
            lines = export_and_log()
        _report(lines)
    _warn(tracker.notices)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "bearinglab label", description="Label recordings on a local page, the most useful first."
    )
    parser.add_argument("source", metavar="SOURCE", help="a folder of recordings, or a manifest")
    parser.add_argument(
        "overrides",
        nargs="*",
        default=[],
        metavar="KEY=VALUE",
        help="as for `run`: features, classifier, strategy, window, seed",
    )
    add_signal_options(parser)
    parser.add_argument(
        "--classes",
        default="",
        metavar="A,B",
        help="default: the source's labels, or healthy,inner,outer,ball",
    )
    parser.add_argument(
        "--healthy", metavar="CLASS", help="the class that is no fault, if its name is unusual"
    )
    parser.add_argument(
        "--ignore-labels",
        action="store_true",
        help="the source's subfolders or labels do not count",
    )
    parser.add_argument(
        "--work-dir",
        type=Path,
        metavar="FOLDER",
        help=f"for the answers and the exports; default: {WORK_FOLDER} in the source's folder",
    )
    parser.add_argument("--config-dir", type=Path, metavar="FOLDER", help="configs of your own")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8765, or a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--export", action="store_true", help="write the exports; open no page")
    return parser


def _notices(session: Session, from_folders: bool) -> list[str]:
    notices = []
    if from_folders and (count := sum(bool(entry.label) for entry in session.collection.entries)):
        notices.append(
            f"Subfolder names count as the labels of {count} recordings. "
            "If they are not classes, start with --ignore-labels."
        )
    if absent := session.absent():
        others = f" and {len(absent) - 1} more" if absent[1:] else ""
        notices.append(
            f"The answers about {absent[0].name}{others} are kept but not used: the source has "
            "no recording with those samples. Check --rate, --channel and the files."
        )
    return notices + session.collection.notices


def _warn(notices: list[str]) -> None:
    for notice in notices[:PRINTED_NOTICES]:
        print(notice, file=sys.stderr)
    if hidden := notices[PRINTED_NOTICES:]:
        print(f"{len(hidden)} more such notices are on the page.", file=sys.stderr)


def _diagnose_arguments(
    options: argparse.Namespace, collection: Collection, is_listed: bool
) -> list[str]:
    values = {name: getattr(options, name) for name in SIGNAL_OPTIONS if name != "pattern"}
    if is_listed:  # the manifest gives the rest, so the command works as it is printed
        return [str(options.source), *as_flags(values)]
    if collection.extractor.uses_speed:
        values["rpm"] = options.rpm or "N"
        values["bearing"] = options.bearing or (None if options.orders else "TYPE")
    return ["FILE", *as_flags(values)]


def _report(lines: dict[str, str]) -> None:
    for name, value in lines.items():
        print(f"{name}: {value}")
