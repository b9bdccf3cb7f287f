"""`bearinglab fetch`."""

import argparse


def fetch(arguments: list[str]) -> None:
    argparse.ArgumentParser(
        "bearinglab fetch",
        description="Fill data/ with the CWRU records that data.dvc pins, and verify them. "
        "BEARINGLAB_CWRU may name a folder or a mirror to take them from.",
    ).parse_args(arguments)
    from bearinglab.datasets.cwru_pinned import fill_data_dir

    print(f"data/ holds the {fill_data_dir()} pinned records, each checked by SHA-256.")
