"""What the MATLAB files of CWRU and MFPT mean but do not say."""

import re

from bearinglab.datasets.readers.arrays import Variables
from bearinglab.datasets.readers.source import Role, Source
from bearinglab.datasets.readers.stated import stated_rpm

_CWRU_SIGNAL = re.compile(r"X(\d+)_(?:DE|FE|BA)_time")


def matlab_source(variables: Variables) -> Source:
    _add_mfpt_speed(variables)
    records = {
        name: match[1]
        for name in variables.signals
        if (match := _CWRU_SIGNAL.fullmatch(".".join(name)))
    }
    if not records:
        return variables.source()
    # Some CWRU files also hold another record's arrays, or a stray variable. The file's own
    # arrays go first, so that position 0 is its drive end.
    numbers = {int(number) for number in re.findall(r"\d+", variables.path.stem)}
    own = [name for name, record in records.items() if int(record) in numbers] or list(records)
    variables.signals = {name: variables.signals[name] for name in own} | variables.signals
    source = variables.source()
    for column in source.columns:
        if record := records.get((column.name,)):
            column.role = Role.VIBRATION if (column.name,) in own else Role.OTHER
            column.shaft_rpm = stated_rpm({"rpm": variables.numbers.get((f"X{record}RPM",), 0)})
        else:
            column.role = Role.INDEX if column.name == "i" else Role.OTHER
    return source


def _add_mfpt_speed(variables: Variables) -> None:
    """Beside the samples `gs` and the sampling rate `sr`, `rate` is the shaft's, in Hz."""
    numbers = variables.numbers
    for name in variables.signals:
        struct = name[:-1]
        if name[-1] == "gs" and (*struct, "sr") in numbers and (*struct, "rate") in numbers:
            numbers[(*struct, "rpm")] = 60 * numbers.pop((*struct, "rate"))
