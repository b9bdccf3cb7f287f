"""Diagnoses for the terminal: a table with one line for each, and the reasons below it."""

import os
import shutil
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence

from bearinglab.diagnosis.judging import urgency
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.finding import FAULT, NO_EVIDENCE, SUSPECT
from bearinglab.domain.levels import ALERT, DANGER
from bearinglab.domain.superseded import superseded
from bearinglab.reports.tables import text_table

MAX_NAMED = 20
NAMES_PER_REASON = 3
WIDEST = 120  # also where the output is no terminal
ALWAYS_SHOWN = ("file", "status", "verdict")


def as_text(results: Sequence[Diagnosis]) -> str:
    """The table, the reasons and, for several recordings, a tally.

    Of a long history, only each point's latest recordings are shown in full.
    """
    width = min(WIDEST, shutil.get_terminal_size((WIDEST, 0)).columns)
    results, earlier = _shown_and_earlier(results)
    names = _names(results)
    table = _table(names, results)
    folder = os.path.commonprefix(names).rpartition(os.sep)[0]  # noqa: RUF071 (names are text)
    if folder and max(map(len, table.splitlines())) > width:
        names = [name.removeprefix(folder + os.sep) for name in names]
        table = f"In {folder}:\n{_table(names, results)}"
    paragraphs = [_reasons(names, results)]
    if len(results) > 1:
        lists = _needing_a_look(names, results) if len(results) > MAX_NAMED else []
        paragraphs.append([*lists, _tally(results)])
    paragraphs.append(_history(earlier))
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    wrapped = ("\n".join(map(wrapper.fill, lines)) for lines in paragraphs if lines)
    return "\n\n".join([table, *wrapped])


def _shown_and_earlier(results: Sequence[Diagnosis]) -> tuple[list[Diagnosis], list[Diagnosis]]:
    shown: list[Diagnosis] = []
    earlier: list[Diagnosis] = []
    for each, is_superseded in zip(results, superseded(results), strict=True):
        is_left_out = is_superseded and not each.error and len(results) > MAX_NAMED
        (earlier if is_left_out else shown).append(each)
    return shown, earlier


def _history(earlier: Sequence[Diagnosis]) -> list[str]:
    """What the superseded recordings showed, with a line for each finding at each point."""
    if not earlier:
        return []
    days = defaultdict(list)
    for each in earlier:
        for finding in _findings(each):
            place = " ".join(filter(None, [each.machine, each.point]))
            days[place, finding].append(f"{each.time:%Y-%m-%d}")
    lines = [
        f"  {place}: {finding} in {len(dates)}, {' to '.join(sorted({min(dates), max(dates)}))}"
        for (place, finding), dates in days.items()
    ]
    heading = (
        f"These are each point's latest. --csv, --json and --report have the {len(earlier)} earlier"
    )
    return [heading + (", among them:" if lines else " too."), *lines]


def _findings(result: Diagnosis) -> list[str]:
    """Whatever needs a look."""
    findings = [_outcome(result)] if result.status in (FAULT, SUSPECT) else []
    if result.alarm in (ALERT, DANGER):
        findings.append(result.alarm)
    return findings


def _names(results: Sequence[Diagnosis]) -> list[str]:
    """A file with several answers is named with the channel of each."""
    counts = Counter(each.file for each in results)
    return [
        f"{each.file}:{each.channel}" if counts[each.file] > 1 and each.channel else each.file
        for each in results
    ]


def _table(names: Sequence[str], results: Sequence[Diagnosis]) -> str:
    rows = [{"file": name} | _cells(each) for name, each in zip(names, results, strict=True)]
    header = [name for name in rows[0] if name in ALWAYS_SHOWN or any(row[name] for row in rows)]
    return text_table(header, [[row[name] for name in header] for row in rows])


def _cells(result: Diagnosis) -> dict[str, str]:
    levels, baseline = result.levels, result.baseline
    parts = "+".join(result.faults) if result.probability is None else ""

    def level(name: str, form: str) -> str:
        return _formatted(getattr(levels, name, None), form)

    return {
        "status": result.status.replace("_", " "),
        "verdict": parts or result.verdict or ("" if levels else "ERROR"),
        "rpm": _formatted(result.rpm, "{:.0f}"),
        "probability": _formatted(result.probability, "{:.0%}"),
        "agreement": _formatted(result.agreement, "{:.0%}"),
        "rms": level("rms", "{:.4g}") + level("units", " {}"),
        "peak": level("peak", "{:.4g}"),
        "kurtosis": level("kurtosis", "{:.1f}"),
        "mm/s": level("velocity_mm_s", "{:.2f}"),
        "zone": level("zone", "{}"),
        "baseline": baseline.brief if baseline else "",
    }


def _formatted(value: object, form: str) -> str:
    return "" if value is None else form.format(value)


def _reasons(names: Sequence[str], results: Sequence[Diagnosis]) -> list[str]:
    """The most urgent first. Recordings with the same reason share a paragraph."""
    files = defaultdict(list)
    for name, each in sorted(zip(names, results, strict=True), key=lambda pair: urgency(pair[1])):
        is_plain = each.status == NO_EVIDENCE and not each.hints and len(results) > MAX_NAMED
        sentences = [] if is_plain else [_without_name(each) or each.reason]
        sentences += [f"The signal {flag}." for flag in each.flags]
        if each.baseline and each.baseline.is_notable:
            sentences.append(each.baseline.reason)
        if each.levels and each.levels.note:
            sentences.append(each.levels.note)
        if sentences:
            files[" ".join(sentences)].append(name)
    if len(results) == 1:
        return list(files)
    return [f"{_some(alike, NAMES_PER_REASON)}: {reason}" for reason, alike in files.items()]


def _without_name(result: Diagnosis) -> str:
    """The error, less the name with which it begins."""
    error = (result.error or "").removeprefix(f"{result.file}:{result.channel}: ")
    return error.removeprefix(f"{result.file}: ")


def _needing_a_look(names: Sequence[str], results: Sequence[Diagnosis]) -> list[str]:
    files = defaultdict(list)
    for name, each in zip(names, results, strict=True):
        for finding in _findings(each):
            files[finding].append(name)
    return [f"{outcome}: {_some(alike, MAX_NAMED)}" for outcome, alike in sorted(files.items())]


def _some(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _outcome(result: Diagnosis) -> str:
    if result.status == FAULT or result.probability is not None:
        return str(result.verdict)
    return result.status.replace("_", " ")


def _tally(results: Sequence[Diagnosis]) -> str:
    counts = Counter(map(_outcome, results))
    return "Verdicts: " + ", ".join(f"{count} {name}" for name, count in counts.most_common()) + "."
