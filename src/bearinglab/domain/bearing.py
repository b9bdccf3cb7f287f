"""How often each part of a bearing is struck, per turn of the shaft."""

import re
from dataclasses import dataclass, fields

from bearinglab.domain.errors import BearingLabError, require_number

HEALTHY = "healthy"
FAULTS = ("inner", "outer", "ball")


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

    @classmethod
    def parse(cls, text: str) -> "FaultOrders":
        """From `bpfi=5.4,bpfo=3.6,bsf=2.4,ftf=0.4`."""
        pairs = re.findall(r"(\w+)\s*[=:]\s*(\d+(?:[.,]\d+)?|\.\d+)", text.lower())
        if sorted(name for name, _ in pairs) != sorted(field.name for field in fields(cls)):
            raise BearingLabError(
                f"Cannot read the fault orders {text!r}. Give all four as multiples of the "
                "shaft speed, such as bpfi=5.415,bpfo=3.585,bsf=2.357,ftf=0.398."
            )
        return cls(**{name: float(value.replace(",", ".")) for name, value in pairs})

    def impacts(self, fault: str) -> float:
        # A ball's defect strikes both races in each spin.
        return {"inner": self.bpfi, "outer": self.bpfo, "ball": 2 * self.bsf}[fault]

    def modulation(self, fault: str) -> float:
        """How often the defect passes through the load zone; 0 if it stays there."""
        return {"inner": 1.0, "outer": 0.0, "ball": self.ftf}[fault]


# As published by the CWRU Bearing Data Center for its drive-end and fan-end bearings.
SKF_6205 = FaultOrders(bpfi=5.4152, bpfo=3.5848, bsf=4.7135 / 2, ftf=0.39828)
SKF_6203 = FaultOrders(bpfi=4.9469, bpfo=3.0530, bsf=3.9874 / 2, ftf=0.3817)
