"""What kmc and its peers share: running a program, and adding up runs to a long enough time."""

import re
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

STOPPED = 75  # kmc's exit status at --max-walltime


class BenchmarkError(Exception):
    """A program failed, or did not print its speed."""


@dataclass(frozen=True)
class Timing:
    events: int
    seconds: float  # executing and sampling events, without set-up


@dataclass(frozen=True)
class Effort:
    """How long to go on with one measurement."""

    least_seconds: float  # of timed events
    most_seconds: float  # on the wall clock, set-up included


AnyTiming = TypeVar("AnyTiming", bound=Timing)


def execute(command: Sequence[str | Path], folder: Path) -> str:
    """Returns all that the command printed, on either stream."""
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
    except OSError as error:
        raise BenchmarkError(f"cannot run {command[0]}: {error}") from error
    output = result.stdout + result.stderr
    if result.returncode not in (0, STOPPED):
        raise BenchmarkError(
            f"{command[0]} ended with status {result.returncode}:\n{output[-2000:]}"
        )
    return output


def find_all(pattern: str, output: str) -> list[re.Match[str]]:
    """Returns at least one match."""
    matches = list(re.finditer(pattern, output, re.MULTILINE))
    if not matches:
        raise BenchmarkError(f"no line matches '{pattern}' in:\n{output[-2000:]}")
    return matches


def repeat(run_seed: Callable[[int], AnyTiming], effort: Effort) -> list[AnyTiming]:
    """Runs seeds 1, 2, ... until enough has been timed, or one more run would take too long."""
    start = time.monotonic()
    runs = [run_seed(1)]
    while (
        sum(run.seconds for run in runs) < effort.least_seconds
        and (time.monotonic() - start) * (1 + 1 / len(runs)) < effort.most_seconds
    ):
        runs.append(run_seed(len(runs) + 1))
    return runs


def events_per_second(runs: Sequence[Timing]) -> float:
    return sum(run.events for run in runs) / sum(run.seconds for run in runs)
