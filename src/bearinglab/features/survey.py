"""A first pass over a dataset, so that bad input shows before any long work."""

import hashlib
from collections.abc import Iterable

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.progress import progress
from bearinglab.domain.recording import Dataset, Recording, RecordingInfo
from bearinglab.domain.storage import digest_of
from bearinglab.features.windowing import Windowing

KEPT_BYTES = 256 * 2**20


class Survey:
    """A dataset's windows and digests. Samples stay in memory only if they are few."""

    def __init__(self, dataset: Dataset, windowing: Windowing) -> None:
        self._dataset = dataset
        self._kept: list[Recording] = []
        self.sample_digests: list[str] = []
        infos: list[RecordingInfo] = []
        n_samples, n_bytes = [], 0
        for recording in progress("Reading", "recordings", dataset.recordings()):
            infos.append(recording.info())
            n_samples.append(len(recording.samples))
            self.sample_digests.append(_samples_digest(recording))
            n_bytes += recording.samples.nbytes
            self._kept.append(recording)
            if n_bytes > KEPT_BYTES:
                self._kept.clear()
            del recording  # a long one must be gone before the next is read
        if not infos:
            raise BearingLabError("The dataset holds no recordings. Check its settings.")
        self.windows = windowing.plan(infos, n_samples)
        self.digest = digest_of(
            self.sample_digests, [(i.label, i.bearing, i.load, i.conditions()) for i in infos]
        )

    def recordings(self) -> Iterable[Recording]:
        if self._kept:
            yield from self._kept
            return
        for recording, digest in zip(self._dataset.recordings(), self.sample_digests, strict=True):
            if _samples_digest(recording) != digest:
                raise BearingLabError(f"{recording.name} changed while in use. Run again.")
            yield recording
            del recording


def _samples_digest(recording: Recording) -> str:
    return hashlib.sha256(recording.samples.data).hexdigest()
