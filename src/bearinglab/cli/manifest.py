"""`bearinglab manifest`."""

import argparse

from bearinglab.cli.signal_options import add_signal_options, signal_options
from bearinglab.domain.errors import BearingLabError


def manifest(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "bearinglab manifest",
        description="Read every recording in a folder, show what was found, and draft "
        "FOLDER/manifest.csv. A manifest that exists is checked, and never changed.",
    )
    parser.add_argument("folder", metavar="FOLDER", help="a folder of recordings, or a manifest")
    parser.add_argument("--output", metavar="FILE.csv", help="draft a new manifest there instead")
    add_signal_options(parser)
    options = parser.parse_args(arguments)
    signal = signal_options(options)
    from bearinglab.datasets.files import Files
    from bearinglab.labelling.manifest_draft import check_manifest, draft_manifest

    files = Files.with_options(options.folder, signal)
    if options.output or not files.manifest:
        print(draft_manifest(files, options.output))
        return
    report, is_usable = check_manifest(files)
    print(report, flush=True)
    if not is_usable:
        raise BearingLabError(f"{files.manifest} cannot be used as it is. See above.")
