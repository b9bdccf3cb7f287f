"""Finding, downloading and verifying CWRU files."""

import os
from collections.abc import Sequence
from pathlib import Path

from bearinglab.datasets.cwru_catalogue import CwruRecord
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.storage import cache_dir, file_sha256

OFFICIAL_URL = "https://engineering.case.edu/sites/default/files/"
DATA_DIR = Path("data")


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
        raise _unavailable(missing, source, "not in that folder")
    for record, path in paths.items():
        _verify(record, path)
    return paths | {record: _download(record, source) for record in missing}


def _verify(record: CwruRecord, path: Path) -> None:
    found = file_sha256(path)
    if found != record.sha256:
        raise BearingLabError(
            f"{path} is truncated or altered: its SHA-256 starts {found[:12]}, the official "
            f"file's {record.sha256[:12]}. Replace it with {OFFICIAL_URL}{record.file_name}."
        )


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
            downloader=pooch.HTTPDownloader(progressbar=True, timeout=30),
        )
    except requests.HTTPError as error:
        raise _unavailable([record], base_url, str(error).split(" for url")[0]) from error
    except requests.RequestException as error:
        raise _unavailable([record], base_url, "the connection failed") from error
    except ValueError as error:
        cause = "the download is truncated or altered (wrong SHA-256)"
        raise _unavailable([record], base_url, cause) from error
    return Path(path)


def _unavailable(records: Sequence[CwruRecord], source: str, cause: str) -> BearingLabError:
    names = ", ".join(record.file_name for record in records)
    return BearingLabError(
        f"Cannot get CWRU file {names} from {source}: {cause}. The original is "
        f"{OFFICIAL_URL}{records[0].file_name}. Put the files in a folder and set "
        "BEARINGLAB_CWRU to that folder, or to a mirror's URL."
    )
