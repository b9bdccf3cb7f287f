"""The flags that say what a recording's file does not."""

import argparse
from typing import TYPE_CHECKING

from bearinglab.domain.levels import MACHINE_CLASSES
from bearinglab.support.settings import Positive, check

if TYPE_CHECKING:
    from bearinglab.datasets.signal_options import SignalOptions


def add_signal_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rate", type=float, metavar="HZ", help="sampling rate, unless the file has it"
    )
    parser.add_argument(
        "--rpm", type=float, metavar="N", help="shaft speed; wins over the file's own"
    )
    bearing = parser.add_mutually_exclusive_group()
    bearing.add_argument("--bearing", metavar="TYPE", help="a catalogued bearing, such as 6205")
    bearing.add_argument(
        "--orders",
        help="bpfi=…,bpfo=…,bsf=…,ftf=… per shaft turn, or balls=…,ball=…,pitch=…,angle=…",
    )
    parser.add_argument(
        "--channel",
        metavar="NAME_OR_INDEX",
        help="a name, a part of one, a position from 0, all (together) or each",
    )
    parser.add_argument("--units", help="of the samples as stored, such as g, m/s2, mm/s or V")
    parser.add_argument("--sensitivity", help="such as 100mV/g, for samples in V, mV or counts")
    parser.add_argument("--pattern", help="what file names mean, such as '{machine}_{rpm}_{time}'")
    parser.add_argument(
        "--tacho", metavar="CHANNEL", help="the channel with tachometer pulses or the speed"
    )
    parser.add_argument(
        "--pulses-per-turn", type=float, metavar="N", help="of the tachometer; default: 1"
    )


def signal_options(options: argparse.Namespace) -> SignalOptions:
    """The parsed flags as one object, checked before any file is read."""
    from bearinglab.datasets.signal_options import SignalOptions

    for name in ("rate", "rpm", "pulses_per_turn"):
        check(f"--{name.replace('_', '-')}", getattr(options, name), Positive | None)
    return SignalOptions(
        rate_hz=options.rate,
        rpm=options.rpm,
        bearing_type=options.bearing or options.orders,
        channel=options.channel,
        units=options.units,
        sensitivity=options.sensitivity,
        pattern=options.pattern,
        tacho=options.tacho,
        pulses_per_turn=options.pulses_per_turn,
    )


def add_zone_options(parser: argparse.ArgumentParser) -> None:
    """Either flag sets `machine_class`, which `ZoneLimits.parse` reads."""
    limits = parser.add_mutually_exclusive_group()
    limits.add_argument(
        "--machine-class",
        metavar="CLASS",
        help=f"for velocity zones: {', '.join(MACHINE_CLASSES)}; large is over 300 kW",
    )
    limits.add_argument(
        "--velocity-limits",
        dest="machine_class",
        metavar="B/C/D",
        help="your own limits in mm/s, above which zones B, C and D begin, as in 1.4/2.8/4.5",
    )
