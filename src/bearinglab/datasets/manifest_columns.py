"""What each column of a manifest means."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.units import known_unit

ORDER_COLUMNS = ("bpfi", "bpfo", "bsf", "ftf")
# Headers are compared without case, spaces, punctuation or a unit.
ALIASES = {
    "file": "files filename filepath path recording datafile",
    "channel": "ch chan channelname",
    "rate": "fs sr samplerate samplingrate samplefrequency samplingfrequency samplingfreq",
    "rpm": "speed shaft shaftspeed motorspeed rotationspeed rotationalspeed",
    "label": "labels class fault faulttype condition",
    "bearingid": "physicalbearing bearingserial serial serialnumber specimen",
    "bearingtype": "bearingmodel designation",
    "bearing": "bearingno bearingnumber bearingname",
    "orders": "faultorders",
    "load": "motorload",
    "machine": "machineid machineno machinenumber machinename asset assetid equipment",
    "point": "pointid measuringpoint measurementpoint",
    "time": "timestamp datetime recordedat acquiredat starttime",
    "date": "",
    "units": "",
    "unit": "",
    "sensitivity": "sensorsensitivity",
    "tacho": "tachochannel",
    "pulsesperturn": "ppr",
    "machineclass": "isoclass",
    "velocitylimits": "zonelimits",
    "restart": "newbaseline",
} | dict.fromkeys(ORDER_COLUMNS, "")
COLUMNS = {alias: name for name, more in ALIASES.items() for alias in (name, *more.split())}
UNIT = r"khz|hz|rpm|rps|1min|hp|kw|kn|nm|n|lbs?|kg"
NAME_AND_UNIT = re.compile(rf"({'|'.join(COLUMNS)})(?:(?:in)?({UNIT}))?")
# Nothing else would show that one of these was ignored.
EASILY_MISSED = {"label": "label", "bearingid": "bearing_id", "bearingtype": "bearing_type"}
EASILY_MISSED |= {"machine": "machine", "sensitivity": "sensitivity"}
DESIGNATION = r"(?<!\d)([67]\d{3}|[1-3]\d{4})(?!\d)"


def column_of(header: str) -> tuple[str | None, str]:
    """The column's meaning, if it has one, and the unit that the header names."""
    name, *bracketed = re.split(r"[(\[]", header, maxsplit=1)
    match = NAME_AND_UNIT.fullmatch(_bare(name))
    if not match:
        return None, ""
    meaning, unit = COLUMNS[match[1]], "".join(bracketed)
    if meaning == "sensitivity":  # its unit needs its slash
        return meaning, unit.rstrip(")] ")
    return meaning, match[2] or _bare(unit)


def find_columns(
    header: Sequence[str], values: Callable[[int], set[str]]
) -> tuple[dict[str, int], list[str]]:
    """Each meaning's position, and the problems. `values` gives what a position holds."""
    claims, problems = defaultdict(list), []
    for position, text in enumerate(header):
        if name := column_of(text)[0]:
            claims[name].append(position)
    for position in claims.pop("bearing", []):
        if meaning := _bearing_meaning(values(position)):
            claims[meaning].append(position)
        else:
            problems.append(
                f"Column {header[position]!r} could hold bearing types or physical bearings. "
                "Rename it bearing_type or bearing_id."
            )
    # A "unit" may also be a part of the plant.
    for position in claims.pop("unit", []):
        if all(map(known_unit, values(position))):
            claims["units"].append(position)
    columns = {}
    for name, positions in claims.items():
        # The column's own name beats an alias: beside `label`, `condition` is something else.
        exact = [p for p in positions if _bare(header[p]) in (name, "bearing")] or positions
        best = [position for position in exact if values(position)] or exact[:1]
        if len(best) > 1:
            rivals = " and ".join(repr(header[position]) for position in best)
            problems.append(f"Columns {rivals} mean the same. Rename or remove one.")
        columns[name] = best[0]
    missing = [name for name in EASILY_MISSED if name not in columns]
    for text in (text for text in header if not column_of(text)[0]):
        for name in difflib.get_close_matches(_bare(text), missing, n=1, cutoff=0.8):
            meant = EASILY_MISSED[name]
            problems.append(f"Column {text!r} is unknown. Did you mean {meant!r}? Rename it.")
    return columns, problems


def _bare(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())


def _bearing_meaning(values: set[str]) -> str | None:
    """6205 names a type, of which a rig may have had many; 6205-3 may be one of those."""
    typical = {text for text in values if re.search(DESIGNATION, text) or _is_type(text)}
    if not typical:
        return "bearingid"
    plain = r"(?i).*=.*|[a-z\s_-]*\d{2,5}k?([\s/-]*(2?RS[H1]?|2Z|ZZ|C3|JEM|SKF|NTN))*"
    return "bearingtype" if all(_is_type(t) and re.fullmatch(plain, t) for t in values) else None


def _is_type(text: str) -> bool:
    try:
        FaultOrders.parse(text)
    except BearingLabError:
        return False
    return True
