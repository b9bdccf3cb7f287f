"""Which keys make a comparison's rows and columns, and where each entry goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.comparison import keys
from bearinglab.experiments.comparison.entries import Entry

Keys = str | Sequence[str] | None
ARM_TITLES = {"random": "random arm", "naive_bayes": "Naive Bayes arm"}
UNUSED_BY_ARM = {"random": ["strategy"], "naive_bayes": ["strategy", "classifier"]}
UNUSED_BY_RIVALS = ["strategy", "classifier", "features"]


@dataclass(frozen=True)
class Heading:
    """A row or a column."""

    settings: tuple[tuple[str, Any], ...] = ()
    arm: str | None = None
    """For a reference arm or a rival."""

    @property
    def text(self) -> str:
        """For a table, whose heading names the key."""
        is_alone = len(self.settings) == 1 and not self.arm
        return keys.as_text(self.settings[0][1]) if is_alone else self.phrase

    @property
    def phrase(self) -> str:
        """For a sentence or a legend: a value that is no name gets its key's last word."""
        words = [
            value if isinstance(value, str) else f"{key.rpartition('.')[2]}={keys.as_text(value)}"
            for key, value in self.settings
        ]
        text = ", ".join(word for word in words if word != keys.ABSENT) or keys.ABSENT * bool(words)
        if not self.arm:
            return text
        title = ARM_TITLES.get(self.arm, self.arm)
        return f"{title} ({text})" if text else title

    @property
    def is_number(self) -> bool:
        return len(self.settings) == 1 and keys.is_number(self.settings[0][1])

    @property
    def order(self) -> tuple[Any, ...]:
        """Numbers by size, then names; arms last."""
        values = [
            (0, value, "") if keys.is_number(value) else (1, 0, keys.as_text(value))
            for _, value in self.settings
        ]
        return self.arm is not None, self.arm != "random", self.arm or "", values


@dataclass(frozen=True)
class Layout:
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    averaged: tuple[str, ...]
    """Keys that vary within a cell, besides the seed and the number of repeats."""

    @classmethod
    def choose(
        cls,
        entries: Sequence[Entry],
        rows: Keys,
        columns: Keys,
        x: str | None,
        baseline: str | None,
    ) -> Layout:
        """Where keys are not given: methods as rows and tasks as columns."""
        row_keys, column_keys = _checked(entries, rows), _checked(entries, columns)
        if both := set(row_keys) & set(column_keys):
            raise BearingLabError(f"{both.pop()} cannot give both the rows and the columns.")
        column_keys += [key for key in _checked(entries, x) if key not in row_keys + column_keys]
        tasks = keys.tasks(entries)
        if not row_keys:
            row_keys = _default_rows(entries, column_keys, baseline)
        # A cell never mixes tasks, or windows cut in different ways.
        kinds = {entry: (tasks[entry], keys.cutting(entry)) for entry in entries}
        column_keys += keys.explaining(dict(kinds), row_keys + column_keys)
        rest = keys.separating(entries, keys.of_method(entries), row_keys + column_keys)
        if columns:
            return cls(tuple(row_keys), tuple(column_keys), tuple(rest))
        return cls(tuple(row_keys), tuple(column_keys + rest), ())

    @property
    def rows_title(self) -> str:
        return ", ".join(self.rows) or "arm"

    def row(self, entry: Entry) -> Heading:
        """An arm's heading leaves out the keys that cannot change it, so it is shown once."""
        if entry.is_own:
            return Heading(_settings(entry, self.rows) or (("arm", entry.arm),))
        unused = UNUSED_BY_ARM.get(entry.arm, UNUSED_BY_RIVALS)
        used = [key for key in self.rows if not keys.is_under(key, unused)]
        return Heading(_settings(entry, used), entry.arm)

    def column(self, entry: Entry) -> Heading:
        return Heading(_settings(entry, self.columns))


def _settings(entry: Entry, names: Sequence[str]) -> tuple[tuple[str, Any], ...]:
    return tuple(zip(names, keys.values(entry, names), strict=True))


def _checked(entries: Sequence[Entry], given: Keys) -> list[str]:
    names = given.split(",") if isinstance(given, str) else given or ()
    names = list(dict.fromkeys(name.strip() for name in names))
    for name in names:
        if all(keys.value(entry, name) == keys.ABSENT for entry in entries):
            varied = keys.separating(entries, [*keys.varying(entries), *keys.POOLED], ())
            raise BearingLabError(
                f"These runs have no key {name!r}. They differ in: {', '.join(varied) or 'run'}."
            )
    return names


def _default_rows(entries: Sequence[Entry], columns: list[str], baseline: str | None) -> list[str]:
    task_keys = keys.explaining(keys.tasks(entries), columns)
    given = columns + task_keys
    methods = keys.separating(entries, keys.of_method(entries), given)
    own = [entry for entry in entries if entry.is_own]
    if not methods:  # namesakes and reruns, which only seeds would otherwise tell apart
        methods = keys.separating(own, ["name", "run"], [*given, *keys.POOLED])[-1:]
    for key in [*methods, *task_keys] if baseline else ():
        if baseline in {keys.as_text(keys.value(entry, key)) for entry in own}:
            return [key]
    if not methods:
        has_arms = len(own) < len(entries)
        return [] if has_arms and len(task_keys) < 2 else task_keys[:1]
    # Names that the user gave, one for each method, read better than their settings.
    counts = {
        len({keys.values(entry, names) for entry in own})
        for names in (methods, ["name"], [*methods, "name"])
    }
    return ["name"] if len(counts) == 1 and methods != ["experiment"] else methods
