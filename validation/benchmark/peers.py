"""Times the program that a row is compared with, on one core, over the row's simulated time."""

from dataclasses import dataclass, replace
from pathlib import Path

from kmc_run import time_kmc
from rows import Row
from timing import LEAST_SECONDS, Timing, events_per_second, execute, find_all, repeat

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Programs:
    kmc: Path
    kmcos_python: Path | None
    kmcos_models: Path | None
    spparks: Path | None


@dataclass(frozen=True)
class PeerSpeed:
    name: str
    events_per_second: float


def time_kmcos(python: Path, model: Path, row: Row) -> list[Timing]:
    # kmcos takes long to load, so one process runs many replicas.
    def run_from(seed: int) -> Timing:
        arguments = [str(value) for value in (row.edge, row.time, 1000 * seed, LEAST_SECONDS)]
        output = execute([python, HERE / "kmcos_driver.py", *arguments], model)
        replicas = find_all(r"^timed (\d+) (\S+)$", output)
        return Timing(sum(int(r[1]) for r in replicas), sum(float(r[2]) for r in replicas))

    return repeat(run_from)


def time_spparks(program: Path, input_file: Path, row: Row) -> list[Timing]:
    def run_seed(seed: int) -> Timing:
        command: list[str | Path] = [program, "-log", "none", "-in", input_file]
        for name, value in (("seed", seed), ("edge", row.edge), ("time", row.time)):
            command += ["-var", name, str(value)]
        output = execute(command, input_file.parent)
        # The last line of statistics starts with the time and the accepted events.
        end = find_all(r"^ *\S+ +(\d+) .*\nLoop time of (\S+)", output)[-1]
        return Timing(int(end[1]), float(end[2]))

    return repeat(run_seed)


def time_peer(programs: Programs, row: Row) -> PeerSpeed | None:
    """Returns None if the row's peer was not given."""
    workload = row.workload
    if row.threads > 1:
        one_share = replace(row, threads=1, replicas=max(1, row.replicas // row.threads))
        return PeerSpeed("kmc, 1 thread", events_per_second(time_kmc(programs.kmc, one_share)))
    if workload.kmcos_model and programs.kmcos_python and programs.kmcos_models:
        runs = time_kmcos(programs.kmcos_python, programs.kmcos_models / workload.kmcos_model, row)
        return PeerSpeed("kmcos", events_per_second(runs))
    if workload.spparks_input and programs.spparks:
        runs = time_spparks(programs.spparks, HERE / "spparks" / workload.spparks_input, row)
        return PeerSpeed("SPPARKS", events_per_second(runs))
    return None
