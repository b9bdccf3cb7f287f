"""Datasets that the `bearing-datasets` package has built. Nothing is downloaded here."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bearinglab.domain.bearing import FAULTS, HEALTHY, ORDER_NAMES, FaultOrders
from bearinglab.domain.errors import BearingLabError, install_command, require_choice
from bearinglab.domain.recording import Recording
from bearinglab.domain.units import known_unit

if TYPE_CHECKING:
    import pandas as pd

OUR_NAMES = {"normal": HEALTHY, "rolling_element": "ball"}
QUANTITIES = ("acceleration", "velocity", "displacement", "sound_pressure")
NOT_STATED = ("unknown", "none", "", "nan", "None")
SAME_SHAFT = 0.05
"""Rounded orders add up to the number of balls within this share."""


@dataclass
class BearingDatasets:
    """See conf/dataset/bearing_datasets.yaml for the meaning of each setting."""

    name: str | None = None
    root: str | None = None
    faults: Sequence[str] | None = (HEALTHY, *FAULTS)
    channels: Sequence[str] | None = None
    far_sensors: bool = False
    where: Mapping[str, Any] | None = None
    exclude: Sequence[str] = ()
    rpm: float | None = None
    bearing_type: str | int | None = None

    def recordings(self) -> Iterator[Recording]:
        given = None if self.bearing_type is None else FaultOrders.parse(str(self.bearing_type))
        for row in self._rows:
            orders, shaft_ratio, flags = _orders(row)
            rpm = _steady_rpm(row) or self.rpm
            tags = {"sensor": str(row["channel"])}
            if shaft_ratio != 1:
                tags["shaft_ratio"] = f"{shaft_ratio:.4g}"
            yield Recording(
                name=row["signal_id"],
                samples=self._built.signal(row["signal_id"]),
                rate_hz=float(row["fs"]),
                label=None if row["label"] == "unknown" else row["label"],
                # A run to failure wears out one set of bearings.
                bearing=_stated(row, "bearing_id") or _stated(row, "run_id"),
                take=str(row["recording_id"]),
                channels=(str(row["channel"]),),
                units=known_unit(_stated(row, "unit") or ""),
                machine=str(row["dataset"]),
                point=_stated(row, "sensor_location"),
                shaft_rpm=rpm and rpm * shaft_ratio,
                orders=orders or given or _catalogued(row),
                load=_load(row),
                tags=tags,
                flags=flags,
            )

    def __length_hint__(self) -> int:
        return len(self._rows)

    @cached_property
    def _built(self) -> Any:
        try:
            import bearing_datasets
        except ImportError as error:
            raise BearingLabError(
                "dataset=bearing_datasets needs the extra `datasets`. "
                f"Install it with: {install_command('datasets')}"
            ) from error
        if not self.name:
            raise BearingLabError("dataset.name is not set. `bearing-datasets list` shows names.")
        try:
            return bearing_datasets.open(str(self.name), self.root and str(self.root))
        except (FileNotFoundError, ValueError) as error:
            raise BearingLabError(
                f"Cannot open the dataset {self.name} ({error}). "
                "dataset.root names the folder of built datasets."
            ) from error

    @cached_property
    def _rows(self) -> list[dict[str, Any]]:
        table = whole = self._built.metadata()
        table["label"] = [
            "+".join(OUR_NAMES.get(part, part) for part in fault.split("+"))
            for fault in table["fault_type"]
        ]
        wanted = dict(self.where or {})
        if self.channels is not None:
            wanted["channel"] = self.channels
        elif "quantity" not in wanted and "quantity" in table:
            wanted["quantity"] = _best_quantity(table)
        for column, values in wanted.items():
            require_choice("A column in dataset.where", column, whole.columns)
            table = table[_is_among(whole, column, _listed(values))[table.index]]
        if self.faults is not None:
            for fault in _listed(self.faults):
                require_choice("dataset.faults", fault, sorted({HEALTHY, *FAULTS, *whole.label}))
            table = table[table["label"].isin(_listed(self.faults))]
        if not self.far_sensors:
            if "sensor_at_fault" not in table:
                raise BearingLabError(
                    f"{self.name} was built by an older bearing-datasets, which does not say "
                    f"where the sensors are. Run `bearing-datasets build {self.name} --force`, "
                    "or set dataset.far_sensors=true to take them all."
                )
            table = _at_the_fault(table)
        excluded = set(map(str, _listed(self.exclude)))
        if unknown := excluded - {*whole["signal_id"], *whole["recording_id"]}:
            raise BearingLabError(
                f"dataset.exclude has {min(unknown)!r}, which is not in {self.name}. "
                "Give signal or recording ids."
            )
        table = table[~(table["signal_id"].isin(excluded) | table["recording_id"].isin(excluded))]
        if table.empty:
            raise BearingLabError(
                f"No signal of {self.name} fits the settings. Its classes are "
                f"{', '.join(sorted(set(whole.label)))}; dataset.faults=null takes them all."
            )
        return list(table.to_dict("records"))


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, list | tuple) else [values]


def _is_among(table: pd.DataFrame, column: str, values: list[Any]) -> pd.Series:
    held = table[column]
    if held.dtype.kind not in "fiub":
        held, values = held.astype(str), list(map(str, values))
    present = sorted(set(held))
    for value in values:
        require_choice(f"A chosen {column}", value, [value] if value in present else present[:30])
    return held.isin(values)


def _best_quantity(table: pd.DataFrame) -> str:
    """Currents, temperatures and tachometers are never taken for vibration."""
    if found := [each for each in QUANTITIES if (table["quantity"] == each).any()]:
        return found[0]
    raise BearingLabError(
        "No channel is known to hold vibration or sound. "
        f"Set dataset.channels to some of: {', '.join(sorted(set(table['channel'])))}."
    )


def _at_the_fault(table: pd.DataFrame) -> pd.DataFrame:
    """The sensors at the fault, or all of a recording's if none is known to be."""
    healthy = table["label"] == HEALTHY
    any_near = table.groupby("recording_id")["sensor_at_fault"].transform("any")
    faulty = ~healthy & (table["sensor_at_fault"] | ~any_near)
    # A sensor that appeared only in healthy recordings would give their class away.
    usual = table["channel"].isin(table["channel"][faulty])
    any_usual = usual.groupby(table["recording_id"]).transform("any")
    return table[faulty | (healthy & (usual | ~any_usual))]


def _stated(row: Mapping[str, Any], column: str) -> str | None:
    text = str(row.get(column, ""))
    return None if text in NOT_STATED else text


def _steady_rpm(row: Mapping[str, Any]) -> float | None:
    steady = _stated(row, "speed_profile") in (None, "constant")
    return abs(float(row["speed_rpm"])) if steady and _stated(row, "speed_rpm") else None


def _orders(row: Mapping[str, Any]) -> tuple[FaultOrders | None, float, tuple[str, ...]]:
    """The orders, the turns of the bearing's shaft per stated turn, and flags.

    Some datasets count orders in turns of another shaft. BPFO / FTF is the number of balls on
    any shaft, but BPFI + BPFO only on the bearing's own.
    """
    if not all(_stated(row, name) for name in ORDER_NAMES):
        return None, 1.0, ()
    try:
        bpfi, bpfo, bsf, ftf = (float(row[name]) for name in ORDER_NAMES)
        ratio = (bpfi + bpfo) / round(bpfo / ftf)
        outer_ring_turns = abs(ftf * (bpfi + bpfo) / bpfi - 1) < SAME_SHAFT / 5
        if abs(ratio - 1) < SAME_SHAFT or outer_ring_turns:
            ratio = 1.0
        return FaultOrders(bpfi / ratio, bpfo / ratio, bsf / ratio, ftf / ratio), ratio, ()
    except (BearingLabError, ValueError, ArithmeticError) as error:
        return None, 1.0, (f"has fault orders in its dataset that were not used ({error})",)


def _catalogued(row: Mapping[str, Any]) -> FaultOrders | None:
    with suppress(BearingLabError):
        return FaultOrders.parse(str(row.get("bearing_model", "")))
    return None


def _load(row: Mapping[str, Any]) -> str | None:
    if isinstance(load := row.get("load"), int | float):
        return f"{load:g} {_stated(row, 'load_unit') or ''}".strip()
    return _stated(row, "operating_condition")
