#!/usr/bin/env python3
"""Times kmc, and any peers beside it, and prints a Markdown table.

Speed is executed events per second, with sampling and without set-up. Short runs are repeated with
new seeds until a second has been timed; set-up and output are then the mean of one run, and memory
and launch the largest. Peers run on one core, over the same simulated time.
"""

import argparse
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

from kmc_run import time_kmc
from peers import Programs, time_peer
from rows import ROWS, Row
from timing import BenchmarkError, events_per_second

COLUMNS = (
    "Row",
    "Device",
    "To time",
    "Events/s",
    "Set-up, s",
    "Output, s",
    "Peak memory, MB",
    "Longest launch, ms",
    "Peer, events/s",
    "Ratio",
    "Target",
)


def existing_path(text: str) -> Path:
    # Links stay unresolved: a virtual environment's Python is one.
    path = Path(text).absolute()
    if not path.exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return path


def parse_arguments() -> tuple[Programs, list[Row]]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "filter", nargs="?", type=re.compile, default="", help="a regular expression for row names"
    )
    parser.add_argument("--device", choices=("cpu", "gpu"), default="cpu", help="default: cpu")
    built = str(Path(__file__).resolve().parents[2] / "build" / "kmc")
    models = sorted({row.workload.kmcos_model for row in ROWS if row.workload.kmcos_model})
    for option, default, purpose in (
        ("--kmc", built, "the program to time (default: build/kmc)"),
        ("--kmcos-python", None, "a Python that can import kmcos"),
        ("--kmcos-models", None, f"a folder of compiled kmcos models: {', '.join(models)}"),
        ("--spparks", None, "the serial SPPARKS program"),
    ):
        parser.add_argument(
            option, type=existing_path, default=default, metavar="PATH", help=purpose
        )
    arguments = parser.parse_args()
    if bool(arguments.kmcos_python) != bool(arguments.kmcos_models):
        parser.error("--kmcos-python and --kmcos-models go together")
    on_device = [row for row in ROWS if row.device == arguments.device]
    chosen = [row for row in on_device if arguments.filter.search(row.name)]
    if not chosen:
        parser.error(f"the filter matches none of: {'; '.join(row.name for row in on_device)}")
    programs = Programs(
        arguments.kmc, arguments.kmcos_python, arguments.kmcos_models, arguments.spparks
    )
    return programs, chosen


def short_number(value: float) -> str:
    """Writes 12345678 as 1.23e7."""
    mantissa, exponent = f"{value:.2e}".split("e")
    return f"{mantissa}e{int(exponent)}"


def measure(programs: Programs, row: Row) -> list[str]:
    """Returns the cells from "Events/s" to "Ratio"."""
    runs = time_kmc(programs.kmc, row)
    speed = events_per_second(runs)
    launches = [run.longest_launch_ms for run in runs if run.longest_launch_ms is not None]
    peer = time_peer(programs, row)
    return [
        short_number(speed),
        f"{mean(run.setup_seconds for run in runs):.3f}",
        f"{mean(run.output_seconds for run in runs):.3f}",
        f"{max(run.peak_megabytes for run in runs):.0f}",
        f"{max(launches):.2f}" if launches else "",
        f"{peer.name}: {short_number(peer.events_per_second)}" if peer else "",
        f"{speed / peer.events_per_second:.2f}x" if peer else "",
    ]


def print_line(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> int:
    programs, rows = parse_arguments()
    print_line(COLUMNS)
    print_line("---" for _ in COLUMNS)
    status = 0
    for row in rows:
        try:
            print_line([row.name, row.device, f"{row.time:g}", *measure(programs, row), row.target])
        except BenchmarkError as error:
            print(f"{row.name} failed: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
