"""Arrays that a researcher already has, as a dataset."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.support.arrays import as_table
from bearinglab.support.settings import Positive, check

Given = ArrayLike | str | Path


class Arrays:
    """A feature table, or with `rate_hz` one window of samples per row, and its labels.

    Parameters
    ----------
    X
        Shape (n_rows, n_features) or (n_rows, n_samples); an array, a list or a DataFrame.
    y
        Shape (n_rows,); text or numbers, which become text. A row with None or NaN is not used.
    groups
        Shape (n_rows,); each row's physical bearing. Give None only if no two rows share one,
        since scores are too high when a bearing is both trained on and tested.
    rate_hz
        The sampling rate, which makes the rows windows.
    rpm
        The shaft speed, one number or shape (n_rows,), for features of fault orders.
    bearing_type
        Such as 6205 or "bpfi=5.415,bpfo=3.585", for those features too.
    path
        An .npz file. Text in place of an array is then the name of an array in it; otherwise it is
        the path of an .npy file. Nothing is unpickled.

    Examples
    --------
    >>> data = Arrays(np.eye(3), ["inner", "outer", None], groups=[7, 8, 9])
    >>> data.X.shape, data.labels, data.groups
    ((3, 3), ['inner', 'outer', None], ['7', '8', '9'])
    """

    def __init__(
        self,
        X: Given,
        y: Given,
        groups: Given | None,
        *,
        rate_hz: float | None = None,
        rpm: Given | None = None,
        bearing_type: str | int | FaultOrders | None = None,
        path: str | Path | None = None,
    ) -> None:
        if rate_hz is not None:
            check("rate_hz", rate_hz, Positive)
        self.rate_hz = None if rate_hz is None else float(rate_hz)
        _require_same_index(X=X, y=y, groups=groups, rpm=rpm)
        column = "feature" if rate_hz is None else "sample"
        self.X = as_table("The rows of X", _loaded("X", X, path), row="row", column=column)
        n_rows = len(self.X)
        self.labels = _as_texts(_one_per_row("y", _loaded("y", y, path), n_rows))
        self.groups: list[str | None] = [None] * n_rows
        if groups is not None:
            self.groups = _as_texts(_one_per_row("groups", _loaded("groups", groups, path), n_rows))
            self._require_every_group()
        self.speeds_rpm = _speeds(_loaded("rpm", rpm, path), n_rows)
        if bearing_type is None or isinstance(bearing_type, FaultOrders):
            self.orders = bearing_type
        else:
            self.orders = FaultOrders.parse(str(bearing_type))

    def __len__(self) -> int:
        return len(self.X)

    def recordings(self) -> Iterator[Recording]:
        """Each window as a recording, for use beside other datasets."""
        if self.rate_hz is None:
            raise BearingLabError("A feature table holds no recordings. For windows, give rate_hz.")
        for row, samples in enumerate(self.X):
            yield Recording(
                name=f"row {row}",
                samples=samples,
                rate_hz=self.rate_hz,
                label=self.labels[row],
                bearing=self.groups[row],
                shaft_rpm=self.speeds_rpm[row],
                orders=self.orders,
            )

    def _require_every_group(self) -> None:
        for row, (label, group) in enumerate(zip(self.labels, self.groups, strict=True)):
            if label is not None and group is None:
                raise BearingLabError(
                    f"Row {row} has a label but no group. Name its bearing, or leave the row out."
                )


def _loaded(name: str, given: Any, archive: str | Path | None) -> Any:
    """`given` itself, unless it names an .npy file or an array in `archive`."""
    if not isinstance(given, str | Path):
        return given
    path = Path(archive or given).expanduser()
    if not path.is_file():
        raise BearingLabError(
            f"There is no file {path} for {name}. Set dataset.path to an .npz file, "
            f"or dataset.{name} to an .npy file."
        )
    try:
        with path.open("rb") as file:
            content = np.load(file, allow_pickle=False)
            is_archive = not isinstance(content, np.ndarray)
            names = list(content) if is_archive else []
            array = content[given] if given in names else None if is_archive else content
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise BearingLabError(
            f"Cannot read {name} from {path}: it is damaged, no NumPy file, or holds pickled "
            "objects, which are unsafe to load. Save numbers, and text as np.array(y, dtype=str)."
        ) from error
    if is_archive != bool(archive):
        raise BearingLabError(
            f"{path} holds {'several arrays' if is_archive else 'one array'}. Give an .npz file "
            "as dataset.path, and .npy files as dataset.X, dataset.y and dataset.groups."
        )
    if array is None:
        optional = ", or to null if no two rows share a bearing" if name == "groups" else ""
        raise BearingLabError(
            f"{path} has no array {given}. "
            f"Set dataset.{name} to one of {', '.join(names)}{optional}."
        )
    return array


def _require_same_index(**given: Any) -> None:
    """Rows are paired by position, which would be wrong for pandas objects in another order."""
    indexed = {k: v.index for k, v in given.items() if isinstance(v, pd.DataFrame | pd.Series)}
    first = next(iter(indexed), "")
    for name, index in indexed.items():
        other = indexed[first]
        if len(index) == len(other) and not index.equals(other) and index.isin(other).all():
            raise BearingLabError(
                f"{name} has the index of {first} in another order. Align them with "
                f"{name}.loc[{first}.index], or pair them by position with {name}.to_numpy()."
            )


def _one_per_row(name: str, values: Any, n_rows: int) -> np.ndarray:
    column = np.asarray(values, dtype=object)
    if column.shape not in ((n_rows,), (n_rows, 1)):
        raise BearingLabError(
            f"{name} has shape {column.shape}, but X has {n_rows} rows. Give one value per row."
        )
    return column.ravel()


def _as_texts(column: np.ndarray) -> list[str | None]:
    """A column of whole numbers with gaps holds floats: 3.0 is the class 3, and NaN is none."""
    codes, distinct = pd.factorize(column)
    texts = [_as_text(value) for value in distinct]
    return [texts[code] if code >= 0 else None for code in codes]


def _as_text(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace") or None
    return (str(value).removesuffix(".0") if isinstance(value, float) else str(value)) or None


def _speeds(rpm: Any, n_rows: int) -> list[float | None]:
    if rpm is None:
        return [None] * n_rows
    speeds = [np.asarray(rpm).item()] * n_rows if np.ndim(rpm) == 0 else rpm
    column = _one_per_row("rpm", speeds, n_rows)
    for speed in pd.unique(column):
        check("rpm", speed, Positive)
    return [float(speed) for speed in column]
