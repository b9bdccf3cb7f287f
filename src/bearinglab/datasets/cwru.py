"""A selection of CWRU records as recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bearinglab.datasets.cwru_catalogue import CwruRecord, catalogue
from bearinglab.datasets.cwru_files import locate
from bearinglab.datasets.readers import read_recording
from bearinglab.domain.bearing import FAULTS, HEALTHY, SKF_6203, SKF_6205
from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.domain.recording import Recording

ORDERS = {"drive": SKF_6205, "fan": SKF_6203}
SENSOR_AT = {"drive": "DE", "fan": "FE"}
END_OF = {sensor: end for end, sensor in SENSOR_AT.items()}
SAME_LOAD = 0.015  # a stated speed further than this from the nominal one is another record's
CHOICES: dict[str, Sequence[object]] = {
    "ends": ("drive", "fan"),
    "faults": (HEALTHY, *FAULTS),
    "diameters_mil": (7, 14, 21, 28),
    "loads_hp": (0, 1, 2, 3),
    "healthy_loads_hp": (0, 1, 2, 3),
    "rates_hz": (12000, 48000),
    "clocks": (6, 3, 12),
    "channels": ("near", "DE", "FE", "BA"),
}


@dataclass
class Cwru:
    """See conf/dataset/cwru.yaml for the meaning of each setting."""

    ends: Sequence[str] = ("drive",)
    faults: Sequence[str] = (HEALTHY, *FAULTS)
    diameters_mil: Sequence[int] = (7, 14, 21)
    loads_hp: Sequence[int] = (0,)
    healthy_loads_hp: Sequence[int] | None = None
    rates_hz: Sequence[int] = (12000,)
    clocks: Sequence[int] = (6, 3, 12)
    every_clock: bool = False
    channels: Sequence[str] = ("near",)
    far_end_is_healthy: bool = False
    exclude: Sequence[int] = ()
    label_by: str = "fault"

    def __post_init__(self) -> None:
        if self.healthy_loads_hp is None:
            self.healthy_loads_hp = self.loads_hp
        require_choice("dataset.label_by", self.label_by, ("fault", "fault_and_diameter"))
        for name in (*CHOICES, "exclude"):
            value = getattr(self, name)
            values = list(value) if isinstance(value, list | tuple) else [value]
            setattr(self, name, values)
            for item in values if name in CHOICES else ():
                require_choice(f"An entry of dataset.{name}", item, CHOICES[name])

    def records(self) -> list[CwruRecord]:
        chosen = [record for record in catalogue() if self._selects(record)]
        if not self.every_clock:
            chosen = [r for r in chosen if not any(self._prefers(other, r) for other in chosen)]
        absent = [fault for fault in self.faults if all(r.fault != fault for r in chosen)]
        if absent or not chosen:
            raise BearingLabError(
                f"No CWRU record matches the selection for: {', '.join(absent) or 'any fault'}. "
                "Fan-end and 28 mil faults exist only at 12 kHz, and 28 mil only as inner and "
                "ball faults at the drive end. Widen the selection or change dataset.faults."
            )
        return chosen

    def recordings(self) -> Iterator[Recording]:
        records = self.records()
        paths = locate(records)
        for record in records:
            for sensor in self._sensors(record):
                yield self._recording(record, paths[record], sensor)

    def _selects(self, record: CwruRecord) -> bool:
        if record.fault not in self.faults or record.number in self.exclude:
            return False
        if record.fault == HEALTHY:
            return record.load_hp in (self.healthy_loads_hp or ())
        return (
            record.end in self.ends
            and record.diameter_mil in self.diameters_mil
            and record.load_hp in self.loads_hp
            and record.rate_hz in self.rates_hz
            and record.clock in (0, *self.clocks)
        )

    def _prefers(self, one: CwruRecord, other: CwruRecord) -> bool:
        """Whether `one` is the same test as `other` at a clock position listed earlier."""
        return (
            one.clock != other.clock
            and (one.bearing, one.load_hp, one.rate_hz)
            == (other.bearing, other.load_hp, other.rate_hz)
            and self.clocks.index(one.clock) < self.clocks.index(other.clock)
        )

    def _sensors(self, record: CwruRecord) -> list[str]:
        near = [SENSOR_AT[end] for end in ([record.end] if record.end else self.ends)]
        sensors = [s for name in self.channels for s in (near if name == "near" else [name])]
        return list(dict.fromkeys(sensors))

    def _recording(self, record: CwruRecord, path: Path, sensor: str) -> Recording:
        try:
            found = read_recording(path, channel=f"_{sensor}_time", rate_hz=record.rate_hz)
        except BearingLabError as error:  # the file is verified, so only the channel can be wrong
            raise BearingLabError(
                f"CWRU file {record.file_name} has no {sensor} channel. "
                f"Change dataset.channels, or add {record.number} to dataset.exclude."
            ) from error
        rpm = found.shaft_rpm
        # 3001-3008 hold no speed, and 279 holds that of another load.
        if rpm is None or abs(rpm / record.nominal_rpm - 1) >= SAME_LOAD:
            rpm = record.nominal_rpm
        end = record.end or END_OF.get(sensor, "drive")
        label, bearing = record.fault, record.bearing
        if self.label_by == "fault_and_diameter" and record.fault != HEALTHY:
            label = f"{record.fault}_{record.diameter_mil:02d}"
        if self.far_end_is_healthy and END_OF.get(sensor, end) != end:
            end = END_OF[sensor]
            label, bearing = HEALTHY, f"cwru-{end}-undamaged"
        return Recording(
            name=f"{record.file_name}:{sensor}",
            samples=found.samples,
            channels=(sensor,),
            rate_hz=record.rate_hz,
            label=label,
            bearing=bearing,
            take=record.file_name,
            shaft_rpm=rpm,
            orders=ORDERS[end],
            load=f"{record.load_hp} hp",
            tags={
                "sensor": sensor,
                "fault": f"{record.end} {record.fault}",
                "size": str(record.diameter_mil),
            },
        )
