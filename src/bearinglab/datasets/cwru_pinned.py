"""The records that data.dvc pins: all 105 at 12 kHz, and the healthy record 97."""

import shutil

from bearinglab.datasets.cwru_catalogue import catalogue
from bearinglab.datasets.cwru_files import DATA_DIR, locate
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.progress import progress
from bearinglab.support.storage import written_whole


def fill_data_dir() -> int:
    """Add what is missing and verify the rest. Returns the number of records."""
    pinned = [record for record in catalogue() if record.rate_hz == 12000 or record.number == 97]
    names = {record.file_name for record in pinned}
    # DVC would quietly pin whatever else it found there.
    strays = [path for path in DATA_DIR.glob("*") if path.name not in names]
    for path in strays:
        if not path.name.startswith(".partial-"):
            raise BearingLabError(f"{path} is not one of the pinned records. Move it elsewhere.")
        path.unlink()  # left by a fetch that was killed
    for record, source in progress("Fetching", "files", locate(pinned).items()):
        if source.parent != DATA_DIR:
            with written_whole(DATA_DIR / record.file_name) as scratch:
                shutil.copyfile(source, scratch)
    return len(pinned)
