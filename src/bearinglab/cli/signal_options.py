"""The flags that say what a recording's file does not."""

import argparse
from typing import Any

from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import require_number


def add_signal_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rate", type=float, metavar="HZ", help="sampling rate, unless the file has it"
    )
    parser.add_argument("--rpm", type=float, metavar="N", help="shaft speed")
    bearing = parser.add_mutually_exclusive_group()
    bearing.add_argument("--bearing", metavar="TYPE", help="a catalogued bearing, such as 6205")
    bearing.add_argument(
        "--orders",
        help="bpfi=…,bpfo=…,bsf=…,ftf=… per shaft turn, or balls=…,ball=…,pitch=…,angle=…",
    )
    parser.add_argument(
        "--channel", metavar="NAME_OR_INDEX", help="a name, a part of one, or a position from 0"
    )


def signal_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Keyword arguments for `Files`, checked before any file is read."""
    for flag in ("rate", "rpm"):
        if (value := getattr(options, flag)) is not None:
            require_number(f"--{flag}", value)
    if bearing_type := options.bearing or options.orders:
        FaultOrders.parse(bearing_type)
    return {
        "rate_hz": options.rate,
        "rpm": options.rpm,
        "bearing_type": bearing_type,
        "channel": options.channel,
    }
