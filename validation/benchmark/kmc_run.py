"""Times `kmc run` on one row."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from rows import Row
from timing import Timing, execute, find_all, repeat

CONFIGS = Path(__file__).resolve().parents[2] / "configs"
SAMPLES = 20  # in each run, whatever its length
SPEED_LINE = (
    r"^speed: (?P<events>\d+) events in (?P<seconds>\S+) s, .*; set-up (?P<setup>\S+) s, "
    r"output (?P<output>\S+) s, peak memory (?P<memory>\S+) MB"
)
LAUNCH_LINE = r"^launches: \d+, longest (\S+) ms"


@dataclass(frozen=True)
class KmcTiming(Timing):
    setup_seconds: float
    output_seconds: float
    peak_megabytes: float
    longest_launch_ms: float | None  # None on the CPU


def command_line(program: Path, row: Row, seed: int) -> list[str | Path]:
    command: list[str | Path] = [program, "run", CONFIGS / row.workload.config]
    command += ["--device", row.device]
    if row.device == "cpu":
        command += ["--threads", str(row.threads)]
    for override in (
        f"lattice.size={[row.edge] * row.workload.dimensions}",
        f"run.replicas={row.replicas}",
        f"run.time={row.time}",
        f"run.seed={seed}",
        f"output.interval={row.time / SAMPLES}",
        *row.workload.overrides,
    ):
        command += ["--set", override]
    return command


def run_once(program: Path, row: Row, seed: int) -> KmcTiming:
    with tempfile.TemporaryDirectory(prefix="kmc-benchmark-") as folder:
        output = execute(command_line(program, row, seed), Path(folder))
    speed = find_all(SPEED_LINE, output)[-1]
    launch = re.search(LAUNCH_LINE, output, re.MULTILINE)
    return KmcTiming(
        events=int(speed["events"]),
        seconds=float(speed["seconds"]),
        setup_seconds=float(speed["setup"]),
        output_seconds=float(speed["output"]),
        peak_megabytes=float(speed["memory"]),
        longest_launch_ms=float(launch[1]) if launch else None,
    )


def time_kmc(program: Path, row: Row) -> list[KmcTiming]:
    return repeat(lambda seed: run_once(program, row, seed))
