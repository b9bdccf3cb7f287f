"""Drafting a folder's manifest, and checking one that exists."""

from dataclasses import replace
from pathlib import Path

from bearinglab.datasets.files import Entry, Files, manifest_table
from bearinglab.datasets.files_entry import channel_choices, conflict, named_apart
from bearinglab.datasets.readers import ALL, EACH, ChannelInfo
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.labelling.manifest_findings import Findings
from bearinglab.reports.tables import write_csv
from bearinglab.support.progress import progress
from bearinglab.support.text import encodable


def draft_manifest(files: Files, output: str | None) -> str:
    """Writes one row for each channel that can be used. Returns the report for the terminal."""
    target = Path(output).absolute() if output else files.path / "manifest.csv"
    if not files.path.is_dir():
        raise BearingLabError(f"{files.path} is not a folder. Give one to draft a manifest from.")
    if target.suffix.lower() != ".csv":
        raise BearingLabError(f"{target} would hold CSV. Give a name that ends in .csv.")
    _require_new(target)
    readable: list[Entry] = []
    unread: list[Entry] = []
    problems = []
    for file in progress("Listing", "files", files.listing.entries or files.entries()):
        try:
            for entry in _channel_entries(file):
                (readable if entry.rate_hz else unread).append(entry)
        except BearingLabError as error:
            problems.append(str(error))
    findings = Findings(readable, unread)
    findings.problems += problems
    if not findings.rows:
        heading = f"No file in {files.path} can be used:"
        raise BearingLabError("\n  ".join([heading, *findings.problems]))
    table = manifest_table([each.entry for each in findings.rows], target.parent)
    table["seconds"] = [each.seconds for each in findings.rows]
    table["note"] = [encodable("; ".join(each.doubts)) for each in findings.rows]
    _require_new(target)  # reading may have taken minutes
    write_csv(table, target)
    return "\n\n".join([findings.report("Left out"), *files.listing.notices(), f"Wrote {target}."])


def check_manifest(files: Files) -> tuple[str, bool]:
    """The report for the terminal, and whether the manifest can be used."""
    findings = Findings(files.entries())
    report = f"{findings.report('Unusable')}\n\nChecked {files.manifest}, and left it unchanged."
    is_sound = not (findings.problems or findings.conflicts)
    return "\n".join([report, *files.notices()]), is_sound


def _require_new(target: Path) -> None:
    if target.exists():
        raise BearingLabError(f"{target} exists, and is never overwritten. Give another --output.")


def _channel_entries(file: Entry) -> list[Entry]:
    """A draft is how files of several rates get into one table, so each keeps its own rate."""
    if file.problem:
        raise BearingLabError(file.problem)
    channels = channel_choices(file.path)
    if file.channel and file.channel.lower() not in (ALL, EACH):
        if not any(each.rate_hz for each in channels.values()):
            return [_with_stated(file, next(iter(channels.values())))]
        chosen = replace(file, rate_hz=None).read_each()
        return [_with_stated(replace(entry, rate_hz=file.rate_hz), each) for entry, each in chosen]
    entries = [
        _with_stated(replace(file, channel=choice if len(channels) > 1 else None), channel)
        for choice, channel in channels.items()
        if file.tacho not in (channel.name, str(channel.position))
    ]
    return named_apart(entries)


def _with_stated(entry: Entry, channel: ChannelInfo | Recording) -> Entry:
    rate_hz = channel.rate_hz or entry.rate_hz
    flags = conflict("rate_hz", rate_hz, entry.rate_hz, "it was given")
    rpm = entry.shaft_rpm or channel.shaft_rpm
    return replace(entry, rate_hz=rate_hz, shaft_rpm=rpm, flags=(*entry.flags, *flags))
