"""Which settings tell runs apart, and which of them set the task and which the method."""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Real
from typing import Any

from bearinglab.experiments.comparison.entries import Entry
from bearinglab.experiments.comparison.stored_settings import PARTS
from bearinglab.experiments.provenance import NO_EFFECT_ON_RESULTS

POOLED = ("seed", "repeats")
# These make a task harder or easier, so scores under different values are not ranked together.
CONDITIONS = ("noise", "imbalance", "held_out", "protocol.labeller")
TASK_FIRST = ("dataset", "split", *CONDITIONS)
ABSENT = "–"


def value(entry: Entry, key: str) -> Any:
    """A setting, or the run's name for `run`, or the start of a digest for `data` and `splits`."""
    own = {"run": entry.name, "data": entry.data[0][:6], "splits": entry.data[1][:6]}
    found = own[key] if key in own else entry.settings.get(key, ABSENT)
    return found if found is None or isinstance(found, str | Real) else str(found)


def values(entry: Entry, keys: Iterable[str]) -> tuple[Any, ...]:
    return tuple(value(entry, key) for key in keys)


def is_number(setting: Any) -> bool:
    return isinstance(setting, Real) and not isinstance(setting, bool)


def as_text(setting: Any) -> str:
    """As it is written in an override."""
    if setting is None:
        return "null"
    return str(setting).lower() if isinstance(setting, bool) else str(setting)


def is_under(key: str, groups: Iterable[str]) -> bool:
    return any(key == group or key.startswith(f"{group}.") for group in groups)


def tasks(entries: Sequence[Entry]) -> dict[Entry, Hashable]:
    """Equal for entries with the same data, kind of split, conditions and range of labels."""
    splits: dict[tuple[str, str], Hashable] = {}
    return {
        entry: (
            entry.data[0],
            # Equal folds are one kind of split, even if two releases describe it differently.
            splits.setdefault(entry.data, _described(entry, ["split"]) or entry.data[1]),
            tuple(each for each in _described(entry, CONDITIONS) if "_target_" not in each[0]),
            entry.labels[:1] + entry.labels[-1:],
        )
        for entry in entries
    }


def cutting(entry: Entry) -> Hashable:
    """Equal for entries of one task whose windows and steps are the same, so that they pool."""
    return entry.windows, _described(entry, ["window"]), entry.labels, entry.stated is None


def _described(entry: Entry, groups: Sequence[str]) -> tuple[tuple[str, Any], ...]:
    """The settings of these groups. A key that is null counts as absent."""
    keys = (key for key in entry.settings if is_under(key, groups) and key not in PARTS)
    return tuple((key, value(entry, key)) for key in sorted(keys) if value(entry, key) is not None)


def varying(entries: Sequence[Entry], first: Sequence[str] = ()) -> list[str]:
    """The keys whose values differ: those under `first`, then groups before their settings."""
    keys = {key for entry in entries for key in entry.settings}
    keys -= {*POOLED, *NO_EFFECT_ON_RESULTS}
    groups = ["experiment", *PARTS]

    def order(key: str) -> tuple[Any, ...]:
        is_internal = key.endswith(("._target_", ".digest", ".sides"))
        group = groups.index(key) if key in groups else len(groups)
        return not is_under(key, first), is_internal, group, key.count("."), key

    return sorted((key for key in keys if len({value(e, key) for e in entries}) > 1), key=order)


def of_method(entries: Sequence[Entry]) -> list[str]:
    """The varying keys that do not describe the task."""
    return [key for key in varying(entries) if not is_under(key, TASK_FIRST)]


def separating(
    entries: Sequence[Entry], candidates: Iterable[str], given: Iterable[str]
) -> list[str]:
    """Those candidates that tell entries apart which `given` and the earlier ones do not."""
    found, seen = [], [values(entry, given) for entry in entries]
    for key in candidates:
        finer = [(*old, value(entry, key)) for old, entry in zip(seen, entries, strict=True)]
        if len(set(finer)) > len(set(seen)):
            found.append(key)
            seen = finer
    return found


def explaining(kinds: dict[Entry, Hashable], given: Sequence[str]) -> list[str]:
    """Keys that, with `given`, leave no two kinds of entry alike."""
    entries = list(kinds)
    known = {entry: (kind, values(entry, given)) for entry, kind in kinds.items()}
    count = len(set(known.values()))

    def follows_kind(key: str) -> bool:
        return len({(known[entry], value(entry, key)) for entry in entries}) == count

    candidates = filter(follows_kind, [*varying(entries, TASK_FIRST), "name", "data", "splits"])
    found = separating(entries, candidates, given)
    if len(found) > 1 and follows_kind("experiment"):  # one name may stand for them all
        found = found if separating(entries, found, [*given, "experiment"]) else ["experiment"]
    keys = [*given, *found]
    places = {values(entry, keys) for entry in entries}
    is_enough = len({(kinds[entry], values(entry, keys)) for entry in entries}) == len(places)
    return found if is_enough else [*found, "run"]
