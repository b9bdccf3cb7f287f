"""Finding, downloading and verifying CWRU files."""

import os
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from pathlib import Path

from bearinglab.datasets.cwru_catalogue import CwruRecord
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.progress import working
from bearinglab.support.storage import cache_dir, file_sha256
from bearinglab.support.urls import without_credentials

OFFICIAL_URL = "https://engineering.case.edu/sites/default/files/"
DATA_DIR = Path("data")
PAUSES_S = (1, 3)  # before the second and the third try of a file
MAX_UNREACHED = 3  # after this many files in a row without a connection, the source is down
BUSY_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
MAX_NAMES_LISTED = 10
NO_CONNECTION = "the connection failed"


class _DownloadError(Exception):
    """The message is the cause."""

    def __init__(self, cause: str, *, may_pass: bool = True) -> None:
        super().__init__(cause)
        self.may_pass = may_pass


def locate(records: Sequence[CwruRecord]) -> dict[CwruRecord, Path]:
    """A verified local file for each record: from `data/` if there, else from the source."""
    source = os.environ.get("BEARINGLAB_CWRU") or OFFICIAL_URL
    is_url = source.startswith(("http://", "https://"))
    folders = [DATA_DIR] if is_url else [DATA_DIR, Path(source).expanduser()]
    paths = {
        record: path
        for folder in reversed(folders)
        for record in records
        if (path := folder / record.file_name).is_file()
    }
    missing = [record for record in records if record not in paths]
    if missing and not is_url:
        raise _unavailable({"not in that folder": missing}, source)
    for record, path in paths.items():
        _verify(record, path)
    return paths | _download_all(missing, source)


def _verify(record: CwruRecord, path: Path) -> None:
    found = file_sha256(path)
    if found != record.sha256:
        raise BearingLabError(
            f"{path} is truncated or altered: its SHA-256 starts {found[:12]}, the official "
            f"file's {record.sha256[:12]}. Replace it with {OFFICIAL_URL}{record.file_name}."
        )


def _download_all(records: Sequence[CwruRecord], base_url: str) -> dict[CwruRecord, Path]:
    """A file that fails does not stop the others. What arrives stays in the cache."""
    paths, failed, unreached = {}, defaultdict(list), 0
    for position, record in enumerate(records):
        if unreached == MAX_UNREACHED:
            failed["not tried, as the source seems to be down"] = list(records[position:])
            break
        try:
            with working(f"Fetching {record.file_name}"):
                paths[record] = _download_with_retries(record, base_url)
            unreached = 0
        except _DownloadError as error:
            failed[str(error)].append(record)
            unreached = unreached + 1 if str(error) == NO_CONNECTION else 0
    if failed:
        raise _unavailable(failed, base_url, n_kept=len(paths))
    return paths


def _download_with_retries(record: CwruRecord, base_url: str) -> Path:
    for pause_s in PAUSES_S:
        try:
            return _download(record, base_url)
        except _DownloadError as error:
            if not error.may_pass:
                raise
        time.sleep(pause_s)
    return _download(record, base_url)


def _download(record: CwruRecord, base_url: str) -> Path:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    try:
        path = pooch.retrieve(
            f"{base_url.rstrip('/')}/{record.file_name}",
            known_hash=f"sha256:{record.sha256}",
            fname=record.file_name,
            path=cache_dir("cwru"),
            downloader=pooch.HTTPDownloader(timeout=30),
        )
    except requests.HTTPError as error:
        response = error.response
        status, reason = (0, "") if response is None else (response.status_code, response.reason)
        is_busy = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in BUSY_STATUSES
        raise _DownloadError(f"the server answered {status} {reason}", may_pass=is_busy) from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise _DownloadError("the transfer broke off") from error
    except requests.RequestException as error:
        raise _DownloadError(NO_CONNECTION) from error
    except ValueError as error:
        raise _DownloadError("the download is truncated or altered (wrong SHA-256)") from error
    return Path(path)


def _unavailable(
    by_cause: Mapping[str, Sequence[CwruRecord]], source: str, n_kept: int = 0
) -> BearingLabError:
    lines = [
        f"Cannot get CWRU file {_listed(records)} from {without_credentials(source)}: {cause}."
        for cause, records in by_cause.items()
    ]
    if n_kept:
        lines.append(f"Files that arrived are kept ({n_kept}). Run the command again for the rest.")
    first = next(iter(by_cause.values()))[0]
    return BearingLabError(
        f"{' '.join(lines)} The original is {OFFICIAL_URL}{first.file_name}. Put the files in a "
        "folder and set BEARINGLAB_CWRU to that folder, or to a mirror's URL."
    )


def _listed(records: Sequence[CwruRecord]) -> str:
    names = ", ".join(record.file_name for record in records[:MAX_NAMES_LISTED])
    n_more = len(records) - MAX_NAMES_LISTED
    return f"{names} and {n_more} more" if n_more > 0 else names
