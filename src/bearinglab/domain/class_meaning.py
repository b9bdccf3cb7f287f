"""What the name of a user's class says about the bearing."""

import re

# A short code counts only as a word of its own or before a size, as in CWRU's IR007.
PART_PATTERNS = {
    "inner": r"inner|bpfi|(?<![a-z])ir(?![a-z])",
    "outer": r"outer|bpfo|(?<![a-z ])or(?![a-z])",
    "ball": r"ball|roller|rolling|bsf",
    "cage": r"cage|retainer|ftf",
}
MACHINE_TROUBLES = r"balanc|align|loose|bent|gear|tooth|cavitat|(?<![a-z])rub"


def parts_named(name: str) -> list[str]:
    """The parts of a bearing that a class name mentions.

    >>> parts_named("IR007"), parts_named("Inner or ball"), parts_named("worn")
    (['inner'], ['inner', 'ball'], [])
    """
    return [part for part, pattern in PART_PATTERNS.items() if re.search(pattern, name.lower())]


def is_machine_trouble(name: str) -> bool:
    """True for a class such as `imbalance`, in which the bearing itself is sound."""
    return not parts_named(name) and bool(re.search(MACHINE_TROUBLES, name.lower()))
