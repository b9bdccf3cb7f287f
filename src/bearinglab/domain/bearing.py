"""How often each part of a bearing is struck, per turn of the shaft."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

from bearinglab.domain.bearing_table import VARIABLE, read_table, table_path
from bearinglab.domain.errors import BearingLabError

HEALTHY = "healthy"
FAULTS = ("inner", "outer", "ball")
HOW_TO_DESCRIBE = (
    "Give orders per shaft turn, as in bpfi=5.415,bpfo=3.585,bsf=2.357,ftf=0.398, "
    "or the geometry, as in balls=9,ball=7.94,pitch=39.04,angle=0."
)
ORDER_NAMES = ("bpfi", "bpfo", "bsf", "ftf")
GEOMETRY_NAMES = ("balls", "ball", "pitch", "angle")
LOOSELY = 1.3
"""Orders are impossible only if off by more than this factor: published sets are rounded."""

_NOT_HZ = "Give orders, not Hz: divide each frequency by that of the bearing's own shaft."
_DECIMAL = r"(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:e[+-]?\d+)?"
_NUMBER = re.compile(rf"(\+?{_DECIMAL})(?:\s*/\s*({_DECIMAL}))?", re.I)
_MAKER = re.compile(r"^(SKF|NSK|FAG|INA|NTN|KOYO|TIMKEN|NACHI|REXNORD|MB)[\s_-]*")


@dataclass(frozen=True)
class FaultOrders:
    """Ball-pass (inner, outer), ball-spin and cage frequencies as multiples of shaft speed.

    Orders that no bearing can have raise `BearingLabError` with the likely cause.

    Examples
    --------
    >>> FaultOrders.parse("SKF 6205-2RS").bpfo
    3.5848
    """

    bpfi: float
    bpfo: float
    bsf: float
    ftf: float

    def __post_init__(self) -> None:
        for name in ORDER_NAMES:
            _require_positive(name, getattr(self, name))
        if self.ftf >= 1:
            raise BearingLabError(
                f"ftf is {self.ftf:g}, but a cage turns slower than its shaft. {_NOT_HZ}"
            )
        if self.bpfi < self.bpfo:
            raise BearingLabError(
                f"bpfi is {self.bpfi:g} and bpfo {self.bpfo:g}, but the inner race is never "
                "struck less often than the outer. They are probably swapped."
            )
        if self.bpfi > self.bpfo:  # In a thrust bearing they are equal, and tell nothing.
            self._require_one_geometry()

    def _require_one_geometry(self) -> None:
        """The two ball-pass orders fix the cage's order, and the most that the spin's can be."""
        ratio = (self.bpfi - self.bpfo) / (self.bpfi + self.bpfo)
        most_bsf = (1 - ratio**2) / (2 * ratio)  # A contact angle only lowers it.
        spin, cage = self.bsf / most_bsf, self.ftf / ((1 - ratio) / 2)
        is_scaled = not _is_near(cage, 1) and _is_near(spin, cage)
        if is_scaled or spin > 2 * LOOSELY:
            raise BearingLabError(
                f"bsf is {self.bsf:g} and ftf {self.ftf:g}, but bpfi and bpfo belong to a bearing "
                f"with about {most_bsf:.3g} and {(1 - ratio) / 2:.3g}. {_NOT_HZ}"
            )
        if spin > LOOSELY:
            raise BearingLabError(
                f"bsf is {self.bsf:g}, but with this bpfi and bpfo it is at most {most_bsf:.3g}. "
                "It is probably twice the ball spin, which many tables print as the rolling "
                f"element's frequency. If so, give bsf={self.bsf / 2:g}."
            )

    @classmethod
    def from_geometry(
        cls, balls: float, ball: float, pitch: float, angle: float = 0.0
    ) -> FaultOrders:
        """Ball and pitch diameters in any one unit, the contact angle in degrees.

        The inner ring turns and the outer ring stands still.
        """
        for name, value in (("balls", balls), ("ball", ball), ("pitch", pitch)):
            _require_positive(name, value)
        if balls < 3 or balls != int(balls):
            raise BearingLabError(f"balls is {balls:g}. Give a whole number of 3 or more.")
        if ball >= pitch:
            raise BearingLabError(
                f"The ball diameter is {ball:g} and the pitch diameter {pitch:g}, but the ball "
                "is the smaller. Give both in one unit."
            )
        if not 0 <= angle <= 90:
            raise BearingLabError(f"angle is {angle:g}. Give degrees from 0 to 90.")
        ratio = ball / pitch * math.cos(math.radians(angle))
        return cls(
            bpfi=balls / 2 * (1 + ratio),
            bpfo=balls / 2 * (1 - ratio),
            bsf=pitch / (2 * ball) * (1 - ratio**2),
            ftf=(1 - ratio) / 2,
        )

    @classmethod
    def parse(cls, text: str) -> FaultOrders:
        """From a bearing type, from the four orders, or from the geometry."""
        if "=" not in text:
            return _from_own_table(text) or _from_catalogue(text)
        before, *parts = re.split(r"([a-z]\w*)\s*=", text.lower())
        cells = dict(zip(parts[::2], parts[1::2], strict=True))
        is_complete = set(cells) == set(ORDER_NAMES) or {*cells, "angle"} == set(GEOMETRY_NAMES)
        if not is_complete or 2 * len(cells) != len(parts) or before.strip(" ([{"):
            raise BearingLabError(f"Cannot read the fault orders {text!r}. {HOW_TO_DESCRIBE}")
        return _from_cells({name: cell.strip(" ,;|)]}\t\r\n") for name, cell in cells.items()})

    def impacts(self, fault: str) -> float:
        # A ball's defect strikes both races in each spin.
        rates = {"inner": self.bpfi, "outer": self.bpfo, "ball": 2 * self.bsf, "cage": self.ftf}
        return rates[fault]

    def modulation(self, fault: str) -> float:
        """How often the defect passes through the load zone; 0 if it stays there."""
        return {"inner": 1.0, "outer": 0.0, "ball": self.ftf}[fault]


def _require_positive(name: str, value: object) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise BearingLabError(f"{name} is {value!r}. Give a number above 0.")


def _is_near(one: float, other: float) -> bool:
    return 1 / LOOSELY < one / other < LOOSELY


def _from_cells(cells: Mapping[str, str]) -> FaultOrders:
    if all(name in cells for name in ORDER_NAMES):
        return FaultOrders(*(_number(name, cells[name]) for name in ORDER_NAMES))
    geometry = {"angle": "0", **cells}
    if all(name in geometry for name in GEOMETRY_NAMES):
        return FaultOrders.from_geometry(*(_number(n, geometry[n]) for n in GEOMETRY_NAMES))
    raise BearingLabError(f"Some values are missing. {HOW_TO_DESCRIBE}")


def _number(name: str, text: str) -> float:
    if match := _NUMBER.fullmatch(text):
        above, below = (float(part.replace(",", ".")) for part in match.groups("1"))
        if below:
            return above / below
    raise BearingLabError(
        f"Cannot read {text!r} as {name}. Give a positive number with no unit, such as 5.415, "
        "1.08e1 or 5/16."
    )


# As published by the CWRU Bearing Data Center for its drive-end and fan-end bearings.
SKF_6205 = FaultOrders(bpfi=5.4152, bpfo=3.5848, bsf=4.7135 / 2, ftf=0.39828)
SKF_6203 = FaultOrders(bpfi=4.9469, bpfo=3.0530, bsf=3.9874 / 2, ftf=0.3817)

# Sources are listed in docs/diagnosis.md. One designation can differ between makers.
CATALOGUE = {
    "6203": SKF_6203,
    "6204": FaultOrders.from_geometry(8, 7.94, 34.57),
    "6205": SKF_6205,
    "6206": FaultOrders.from_geometry(9, 9.525, 46),
    "6207": FaultOrders.from_geometry(9, 11, 53.5),
    "6208": FaultOrders.from_geometry(9, 12, 60),
    "ER10K": FaultOrders.from_geometry(8, 0.3125, 1.319),
    "ER16K": FaultOrders.from_geometry(9, 7.94, 38.52),
    "NU2205": FaultOrders.from_geometry(13, 7.5, 39),
    "UER204": FaultOrders.from_geometry(8, 7.92, 34.55),
    "ZA2115": FaultOrders.from_geometry(16, 0.331, 2.815, 15.17),
}


def _from_catalogue(text: str) -> FaultOrders:
    for name, orders in CATALOGUE.items():
        if _is_variant(text, name):
            return orders
    raise BearingLabError(
        f"Bearing {text!r} is not in the catalogue ({', '.join(CATALOGUE)}). {HOW_TO_DESCRIBE} "
        f"Or add it to the CSV file that {VARIABLE} names."
    )


def _from_own_table(text: str) -> FaultOrders | None:
    if (path := table_path()) is None:
        return None
    rows = read_table(path)
    # `6310` also stands for `SKF 6310-2Z`, but `pump` not for `pump 2`.
    variants = [row for row in rows if re.search(r"\d{3}", row[0]) and _is_variant(text, row[0])]
    longest = max((len(_plain(name)) for name, _ in variants), default=0)
    matches = [row for row in rows if _plain(row[0]) == _plain(text)]
    matches = matches or [row for row in variants if len(_plain(row[0])) == longest]
    try:
        found = {_from_cells(cells) for _, cells in matches}
    except BearingLabError as error:
        raise BearingLabError(f"{path}, bearing {text!r}: {error}") from error
    if len(found) > 1:
        raise BearingLabError(f"{path} has rows that differ for bearing {text!r}. Keep one.")
    return found.pop() if found else None


def _is_variant(text: str, name: str) -> bool:
    # A maker's name and suffixes for seals or clearance do not change the orders; a type prefix
    # such as NU does, so only known makers are dropped.
    full = text.strip().upper()
    if _plain(name) not in _plain(full):
        return False
    pattern = r"[\s-]?".join(_plain(name)) + r"($|\D|2RS|2Z)"
    return any(re.match(pattern, each) for each in (full, _MAKER.sub("", full)))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.upper())
