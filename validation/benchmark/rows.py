"""The benchmark's workloads and rows. A new measurement is one more Row."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Workload:
    """One model, as each program knows it."""

    name: str
    config: str  # in configs/, or a whole path
    overrides: tuple[str, ...] = ()  # for --set
    kmcos_model: str | None = None  # in the folder given by --kmcos-models
    spparks_input: str | None = None  # in spparks/
    spparks_lattice: str = ""  # for an input that takes several
    has_kmc_gpu: bool = False
    dimensions: int = 2  # axes that a row's edge applies to


@dataclass(frozen=True)
class Row:
    workload: Workload
    edge: int  # cells along each side of the box
    replicas: int
    time: float  # simulated, in the model's unit
    device: Literal["cpu", "gpu"]
    target: str = ""  # events/s, or with an "x" the ratio to the peer
    threads: int = 1  # on the CPU; with more than one, the peer is kmc on one thread
    start: float = 0  # the time from which the run is timed
    floor: str = ""  # the least events/s that is acceptable on an H200, on the way to the target
    has_peers: bool = True  # False where they would take minutes
    events: float = 0  # of each replica, if they end the run in place of `time`

    @property
    def interval(self) -> str:
        return f"{self.events:g} events" if self.events else f"{self.start:g} to {self.time:g}"

    @property
    def name(self) -> str:
        replicas = f" x {self.replicas}" if self.replicas > 1 else ""
        threads = f", {self.threads} threads" if self.threads > 1 else ""
        return f"{self.workload.name} {self.edge}^{self.workload.dimensions}{replicas}{threads}"


CO = Workload("co", "co.cfg", kmcos_model="co")
RUO2_A = Workload("ruo2 A", "ruo2.cfg", ("parameters.p_CO=1",), kmcos_model="ruo2_A")
RUO2_B = Workload("ruo2 B", "ruo2.cfg", ("parameters.p_CO=5",), kmcos_model="ruo2_B")
EXPANSION = Workload("cluster expansion", "co_cluster_expansion.cfg", ("p_CO=3",))
ALLOY = Workload("alloy ageing", "alloy_ageing.cfg", dimensions=3)
IONS = Workload("ion conductor", "ion_conductor.cfg", ("E=0.01",), dimensions=3)
TWO_SITE = Workload("two-site", "two_site.cfg", ("flux=0.1",))
PARTICLE = Workload("nanoparticle", "nanoparticle.cfg", ("T=500",), dimensions=3)
ISING = Workload("ising", "ising.cfg", spparks_input="ising.in", has_kmc_gpu=True)
GAS = Workload("gas", "lattice_gas.cfg", spparks_input="lattice_gas.in")
TPD = Workload("tpd", "tpd.cfg", ("parameters.dose=2",))
HEAT = Workload("heat source", "heat_source.cfg")
POTTS = Workload("potts", "potts.cfg", spparks_input="potts.in", dimensions=3)
PINNED = Workload("pinned grains", "pinned_grains.cfg", ("f=0.3",), dimensions=3)
VACANCY = Workload(
    "vacancy", "vacancy.cfg", spparks_input="vacancy.in", spparks_lattice="sc/6n", dimensions=3
)
VACANCY_FCC = Workload(
    "vacancy fcc",
    "vacancy.cfg",
    ("lattice.type=fcc",),
    spparks_input="vacancy.in",
    spparks_lattice="fcc",
    dimensions=3,
)
FILM_HEIGHTS = Workload("film heights", "film_heights.cfg", ("E_step=0.15",))
FILM_LATTICE = Workload("film lattice", "film_lattice.cfg", dimensions=3)

# Oxygen covers a small co lattice for good in the end, so its times are short enough to be rarely
# absorbed.
REPLICA_ROWS = (
    Row(CO, 32, 32768, 400, "gpu", "5e9", floor="2.4e9"),
    Row(CO, 32, 1024, 1000, "gpu", "1.5e9", floor="9.6e8"),
    Row(RUO2_B, 20, 4096, 2e-4, "gpu", "2e9"),
    Row(EXPANSION, 18, 2048, 2e-6, "gpu"),
    Row(ALLOY, 16, 2048, 1e-4, "gpu"),
    Row(IONS, 8, 2048, 2e-9, "gpu"),
    Row(ISING, 32, 4096, 2000, "gpu"),
    Row(GAS, 32, 4096, 1500, "gpu"),
    Row(TPD, 32, 2048, 51, "gpu"),
    Row(HEAT, 64, 2048, 64, "gpu"),
    Row(POTTS, 12, 1024, 10, "gpu"),
    Row(PINNED, 12, 1024, 10, "gpu"),
    Row(VACANCY, 20, 4096, 10000, "gpu"),
    Row(FILM_HEIGHTS, 32, 4096, 5, "gpu"),
    Row(FILM_LATTICE, 32, 2048, 5, "gpu"),
    Row(TWO_SITE, 32, 4096, 1000, "gpu"),
    Row(PARTICLE, 1, 4096, 1000, "gpu"),
)

# A GPU is through the short intervals in milliseconds, so each has a long one beside it. The
# floors of ising and gas hold at later times too.
LARGE_ROWS = (
    Row(ISING, 4096, 1, 6, "gpu", "1e10", start=3, floor="3.3e9"),
    Row(ISING, 4096, 1, 1000, "gpu", floor="3.3e9", has_peers=False),
    Row(ISING, 1024, 1, 6, "gpu", "1.5e9", start=3, floor="4.1e8"),
    Row(ISING, 1024, 1, 3000, "gpu", floor="4.1e8", has_peers=False),
    Row(GAS, 4096, 1, 4, "gpu", "3e9", start=2, floor="1.2e9"),
    Row(GAS, 4096, 1, 300, "gpu", floor="1.2e9", has_peers=False),
    Row(CO, 4096, 1, 4, "gpu", "1e9", start=2, floor="4.7e8"),
    Row(CO, 4096, 1, 100, "gpu", has_peers=False),
    Row(VACANCY, 256, 1, 10, "gpu", "2e8", floor="5.8e7"),
    Row(VACANCY, 256, 1, 1000, "gpu", "2e8", floor="5.8e7", has_peers=False),
    Row(POTTS, 256, 1, 100, "gpu", "1e8", has_peers=False),
)

CPU_ROWS = (
    Row(CO, 32, 64, 400, "cpu", "2x"),
    Row(CO, 128, 1, 1200, "cpu", "2x"),
    Row(CO, 1024, 1, 4, "cpu", "5x"),
    Row(RUO2_A, 20, 1, 0.6, "cpu", "2x"),
    Row(EXPANSION, 18, 4, 3e-6, "cpu"),
    Row(ALLOY, 16, 1, 1e-3, "cpu"),
    Row(IONS, 8, 4, 3e-9, "cpu"),
    Row(ISING, 128, 1, 1600, "cpu", "2x"),
    Row(ISING, 2048, 1, 10, "cpu", "10x"),
    Row(GAS, 1024, 1, 10, "cpu", "5x"),
    Row(TPD, 32, 12, 51, "cpu"),
    Row(HEAT, 64, 8, 64, "cpu"),
    Row(POTTS, 100, 1, 100, "cpu", "5x"),
    Row(PINNED, 16, 1, 200, "cpu"),
    Row(VACANCY_FCC, 63, 1, 100, "cpu", "10x"),
    Row(FILM_HEIGHTS, 32, 8, 5, "cpu"),
    Row(FILM_LATTICE, 32, 8, 5, "cpu"),
    Row(TWO_SITE, 32, 8, 1500, "cpu"),
    Row(PARTICLE, 1, 8, 1000, "cpu"),
    Row(CO, 32, 64 * CORES, 400, "cpu", f"{0.9 * CORES:.1f}x", threads=CORES),
    Row(ISING, 2048, 1, 50, "cpu", f"{max(1, 0.375 * CORES):.1f}x", threads=CORES),
)


def wide_rows(
    name: str, dimensions: int, small: tuple[int, float], large: tuple[int, float]
) -> list[Row]:
    """A model of models/, at two pairs of an edge and a time that take a core about a second."""
    config = str(Path(__file__).resolve().parent / "models" / f"{name}.cfg")
    workload = Workload(f"wide {name}", config, dimensions=dimensions)
    return [
        *(Row(workload, small[0], count, small[1] / count, "cpu") for count in (1, 64, 4096)),
        Row(workload, large[0], 1, large[1], "cpu"),
        *(Row(workload, small[0], count, small[1] / 16, "gpu") for count in (1, 64, 4096)),
        Row(workload, large[0], 1, 16 * large[1], "gpu"),
    ]


# Models unlike the examples, with no edge that is a power of two.
WIDE_ROWS = (
    *wide_rows("predators", 2, (31, 20000), (1999, 5)),
    *wide_rows("blume_capel", 3, (11, 5000), (151, 2)),
    *wide_rows("channel", 2, (23, 8000), (1201, 3)),
    *wide_rows("spinodal", 3, (7, 200), (91, 0.3)),
    *wide_rows("adlayer", 2, (30, 1000), (1501, 1.5)),
    *wide_rows("traffic", 1, (997, 30000), (3000017, 5)),
    *wide_rows("nitric", 2, (29, 8000), (1499, 2)),
    *wide_rows("stripes", 2, (27, 4000), (1301, 1)),
    *wide_rows("dopant", 3, (5, 20000), (67, 5)),
    *wide_rows("etching", 3, (9, 8000), (113, 5)),
)

ROWS = (
    *(replace(row, has_peers=False) for row in REPLICA_ROWS),
    *LARGE_ROWS,
    *CPU_ROWS,
    *WIDE_ROWS,
)


def reforming_rows(folder: Path) -> tuple[Row, ...]:
    """Dry reforming on Pt/HfC, from its Zacros folder, with its stiffness scaling."""
    point = Workload("reforming", str(folder))
    grid = Workload(
        "reforming, 225 points,",
        str(folder),
        (
            'sweep.p_CH4={ from = 1e-4; to = 10; points = 15; scale = "log"; }',
            'sweep.p_CO2={ from = 1e-5; to = 1; points = 15; scale = "log"; }',
            "output.times.per_decade=1",
        ),
    )
    return (
        Row(point, 3, 1, 0, "cpu", "5e4", events=1e6),
        Row(grid, 3, 1, 0, "cpu", threads=CORES, events=1e7),
        Row(grid, 3, 16, 0, "gpu", "5e7", events=1e7 / 16),
        Row(grid, 3, 1, 0, "gpu", events=1e7),
    )
