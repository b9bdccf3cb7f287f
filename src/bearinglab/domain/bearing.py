"""How often each part of a bearing is struck, per turn of the shaft."""

import math
import re
from dataclasses import dataclass, fields

from bearinglab.domain.errors import BearingLabError, require_number

HEALTHY = "healthy"
FAULTS = ("inner", "outer", "ball")
HOW_TO_DESCRIBE = (
    "Give orders per shaft turn, as in bpfi=5.415,bpfo=3.585,bsf=2.357,ftf=0.398, "
    "or the geometry, as in balls=9,ball=7.94,pitch=39.04,angle=0."
)


@dataclass(frozen=True)
class FaultOrders:
    """Ball-pass (inner, outer), ball-spin and cage frequencies as multiples of shaft speed."""

    bpfi: float
    bpfo: float
    bsf: float
    ftf: float

    def __post_init__(self) -> None:
        for field in fields(self):
            require_number(field.name, getattr(self, field.name))
        if self.ftf >= 1:
            raise BearingLabError(
                f"ftf is {self.ftf:g}, but a cage turns slower than its shaft. "
                "Give orders, not Hz: divide each frequency by the shaft's."
            )

    @classmethod
    def from_geometry(
        cls, balls: float, ball: float, pitch: float, angle: float = 0.0
    ) -> "FaultOrders":
        """Ball and pitch diameters in any one unit, the contact angle in degrees.

        The inner ring turns and the outer ring stands still.
        """
        require_number("balls", balls, low=2)
        require_number("The ball diameter", ball, high=pitch)
        ratio = ball / pitch * math.cos(math.radians(angle))
        return cls(
            bpfi=balls / 2 * (1 + ratio),
            bpfo=balls / 2 * (1 - ratio),
            bsf=pitch / (2 * ball) * (1 - ratio**2),
            ftf=(1 - ratio) / 2,
        )

    @classmethod
    def parse(cls, text: str) -> "FaultOrders":
        """From a catalogue name, from the four orders, or from the geometry."""
        if "=" not in text:
            return _from_catalogue(text)
        pairs = re.findall(r"(\w+)\s*=\s*(\d+(?:[.,]\d+)?|\.\d+)", text.lower())
        values = {name: float(value.replace(",", ".")) for name, value in pairs}
        if len(values) == text.count("="):
            if set(values) == {field.name for field in fields(cls)}:
                return cls(**values)
            if set(values) - {"angle"} == {"balls", "ball", "pitch"}:
                return cls.from_geometry(**values)
        raise BearingLabError(f"Cannot read the fault orders {text!r}. {HOW_TO_DESCRIBE}")

    def impacts(self, fault: str) -> float:
        # A ball's defect strikes both races in each spin.
        return {"inner": self.bpfi, "outer": self.bpfo, "ball": 2 * self.bsf}[fault]

    def modulation(self, fault: str) -> float:
        """How often the defect passes through the load zone; 0 if it stays there."""
        return {"inner": 1.0, "outer": 0.0, "ball": self.ftf}[fault]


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
    # A maker's name and suffixes for seals or clearance do not change the orders; a type prefix
    # such as NU does, so only known makers are dropped.
    bare = re.sub(r"^(SKF|NSK|FAG|NTN|KOYO|TIMKEN)[\s_-]*", "", text.strip().upper())
    for name, orders in CATALOGUE.items():
        if re.match(r"[\s-]?".join(name) + r"($|[^\d\s]|\s|2RS|2Z)", bare):
            return orders
    raise BearingLabError(
        f"Bearing {text!r} is not in the catalogue ({', '.join(CATALOGUE)}). {HOW_TO_DESCRIBE}"
    )
