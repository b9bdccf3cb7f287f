"""Drafting a folder's manifest, and checking one that exists."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from bearinglab.datasets.files import Entry, Files, manifest_table
from bearinglab.datasets.files_folder import folder_entries
from bearinglab.datasets.manifest import named_apart
from bearinglab.datasets.readers import ChannelInfo, list_channels
from bearinglab.domain.errors import BearingLabError
from bearinglab.ingest.manifest_findings import Findings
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
    findings = Findings()
    for file in progress("Reading", "files", folder_entries(files.path)):
        try:
            _inspect_file(file, files, findings)
        except BearingLabError as error:
            findings.problems.append(str(error))
    if not findings.found:
        heading = f"No file in {files.path} can be used:"
        raise BearingLabError("\n  ".join([heading, *findings.problems]))
    table = manifest_table([each.entry for each in findings.found], target.parent)
    table["seconds"] = [each.seconds for each in findings.found]
    table["note"] = [encodable("; ".join(each.doubts)) for each in findings.found]
    _require_new(target)  # reading may have taken minutes
    write_csv(table, target)
    return f"{findings.report('Left out')}\n\nWrote {target}."


def check_manifest(files: Files) -> tuple[str, bool]:
    """The report for the terminal, and whether the manifest can be used."""
    findings = Findings()
    for entry in progress("Reading", "recordings", files.entries()):
        findings.inspect(entry)
    report = f"{findings.report('Unusable')}\n\nChecked {files.manifest}, and left it unchanged."
    is_sound = not (findings.problems or findings.conflicts())
    return "\n".join([report, *files.unlisted_notices()]), is_sound


def _require_new(target: Path) -> None:
    if target.exists():
        raise BearingLabError(f"{target} exists, and is never overwritten. Give another --output.")


def _inspect_file(file: Entry, files: Files, findings: Findings) -> None:
    """What the file states comes first; the options fill in the rest."""
    channels = list_channels(file.path)
    names = Counter(each.name for each in channels)
    states_rate: dict[str | None, bool]
    if files.channel is not None or len(channels) == 1:
        states_rate = {files.channel: any(each.rate_hz for each in channels)}
    else:
        states_rate = {_channel_cell(each, names): bool(each.rate_hz) for each in channels}
    described = replace(file, shaft_rpm=files.rpm, rpm_is_default=True, orders=files.orders)
    entries = named_apart([replace(described, channel=channel) for channel in states_rate])
    for entry in entries:
        if states_rate[entry.channel]:
            findings.inspect(entry)
        elif files.rate_hz:
            findings.inspect(replace(entry, rate_hz=files.rate_hz))
        else:
            findings.add_unread(replace(entry, shaft_rpm=channels[0].shaft_rpm or files.rpm))


def _channel_cell(channel: ChannelInfo, names: Counter[str]) -> str:
    name = channel.name.strip()
    is_clear = name and names[channel.name] == 1 and not name.isdecimal()
    return name if is_clear else str(channel.position)
