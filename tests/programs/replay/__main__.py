"""Replays the trace of an experiment directory, and compares it with the profile.

It prints a line `WHAT: NUMBER` for each kind of thing that it matched, or else the first fault.
"""

import argparse
import sys
from pathlib import Path

from archive import Fault
from checks import Options, replay


def main() -> None:
    parser = argparse.ArgumentParser(prog="replay", description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument(
        "--no-profile",
        dest="has_profile",
        action="store_false",
        help="do not compare the trace with a profile",
    )
    parser.add_argument(
        "--cut-short",
        dest="is_whole",
        action="store_false",
        help="the trace ended early, so check only what needs no later event",
    )
    parser.add_argument(
        "--unreceived",
        type=int,
        default=Options.unreceived,
        help="the number of messages whose receive the program freed, or let fail",
    )
    parser.add_argument(
        "--tolerance",
        type=float,
        default=Options.tolerance,
        help="the fraction by which a time may differ (default %(default)s)",
    )
    arguments = vars(parser.parse_args())
    directory = arguments.pop("directory")
    try:
        matched = replay(directory, Options(**arguments))
    except Fault as fault:
        sys.exit(f"replay: {directory}: {fault}")
    for what, number in matched.items():
        print(f"{what}: {number}")


if __name__ == "__main__":
    main()
