"""Models with closed-form answers. test_formulas.py checks the formulas without the program."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from model_text import Settings, cluster, preset, process, thermal
from numpy.typing import NDArray
from scipy.special import comb, ellipk, ive
from small_models import model

SQUARE_EXCLUSION_JAMMING = 0.364132


@dataclass
class KnownAnswer:
    model: Settings
    times: list[float]  # the last one ends the run
    series: dict[str, Callable[[NDArray], NDArray]] = field(default_factory=dict)
    averages: dict[str, float] = field(default_factory=dict)
    average_from: float = 0.0
    replicas: int = 64
    depends_on_rate: bool = True  # whether a few percent on the first process show in the answer


def ising(lattice: Settings, temperature: float, law: str) -> Settings:
    """H = -sum of s_i s_j, from all spins up."""
    return model(
        lattice,
        "up down",
        [process("flip_down", "up -> down", 1.0), process("flip_up", "down -> up", 1.0)],
        interactions=[cluster("up up", -1), cluster("down down", -1), cluster("up down", 1)],
        observe={"m": "2 * coverage.up - 1"},
        **thermal(temperature, law),
    )


def onsager(temperature: float) -> dict[str, float]:
    """Energy and spontaneous magnetisation of the infinite square Ising lattice."""
    coupling = 2 / temperature
    modulus = 2 * np.sinh(coupling) / np.cosh(coupling) ** 2
    elliptic = 2 / np.pi * (2 * np.tanh(coupling) ** 2 - 1) * ellipk(modulus**2)
    return {
        "energy": -(1 + elliptic) / np.tanh(coupling),
        "m": max(0, 1 - np.sinh(coupling) ** -4) ** (1 / 8),
    }


def ising_equilibrium(temperature: float, law: str, depends_on_rate: bool) -> KnownAnswer:
    return KnownAnswer(
        ising(preset("square", 32, 32), temperature, law),
        times=[400],
        averages=onsager(temperature),
        average_from=150,
        replicas=32,
        depends_on_rate=depends_on_rate,
    )


def dissociative_langmuir(edge: int, adsorb: float, desorb: float) -> KnownAnswer:
    """The coverage tends to sqrt(K) / (1 + sqrt(K)) on a large lattice, but only as 1 / t.

    A small one settles quickly, and is as exact: each of its two sublattices holds n atoms, with
    the weight K^n for every arrangement.
    """
    half = edge**2 // 2
    atoms = np.arange(half + 1)
    weights = comb(half, atoms) ** 2 * (adsorb / desorb) ** atoms
    coverage = atoms / half
    return KnownAnswer(
        model(
            preset("square", edge, edge),
            "* A",
            [
                process("adsorb", "* + * -> A + A", adsorb),
                process("desorb", "A + A -> * + *", desorb),
            ],
        ),
        times=[600],
        averages={
            "coverage.A": np.average(coverage, weights=weights),
            "rate.adsorb": 2 * adsorb * np.average((1 - coverage) ** 2, weights=weights),
        },
        average_from=100,
    )


def exclusion(lattice: Settings) -> Settings:
    """Monomers land for good wherever no neighbour is taken."""
    taken = {"n": {"species": "A", "shell": 1}}
    return model(lattice, "* A", [process("land", "* -> A", 1.0, neighbours=taken, when="n == 0")])


def walkers(meeting: Settings) -> Settings:
    """A full chain of particles that hop at 1/2 each way."""
    return model(preset("chain", 10007), "A *", [meeting, process("hop", "A + * -> * + A", 0.5)])


HOP_RIGHT = process("hop", "A + * -> * + A", 1.0, at=["(0)", "(1)"], symmetry=False)


def open_tasep(length: int) -> Settings:
    ends = [
        process("enter", "* -> A", 1.0, cells={"x": [0, 0]}),
        process("leave", "A -> *", 1.0, cells={"x": [-1, -1]}),
    ]
    lattice = preset("chain", length, periodic=[False])
    return model(lattice, "* A", [HOP_RIGHT, *ends], initial=[{"species": "A", "fraction": 0.5}])


def open_tasep_rates(length: int) -> dict[str, float]:
    """The same current passes both ends and each of the bonds. Rates are per cell."""
    through_one = (length + 2) / (2 * (2 * length + 1)) / length
    return {
        "rate.enter": through_one,
        "rate.leave": through_one,
        "rate.hop": through_one * (length - 1),
    }


KNOWN_ANSWERS = {
    "langmuir": KnownAnswer(
        model(
            preset("square", 64, 64),
            "* A",
            [process("adsorb", "* -> A", 2.0), process("desorb", "A -> *", 1.0)],
        ),
        times=[0.1, 0.5, 1, 3],
        series={"coverage.A": lambda t: 2 / 3 * (1 - np.exp(-3 * t))},
    ),
    "dissociative_langmuir": dissociative_langmuir(edge=12, adsorb=2.0, desorb=0.5),
    "dimer_adsorption": KnownAnswer(
        model(preset("chain", 10007), "* A", [process("land", "* + * -> A + A", 1.0)]),
        times=[0.5, 1, 50],
        series={"coverage.A": lambda t: 1 - np.exp(-2 * (1 - np.exp(-t)))},
    ),
    "exclusion_on_a_chain": KnownAnswer(
        exclusion(preset("chain", 10007)),
        times=[0.3, 1, 50],
        series={"coverage.A": lambda t: (1 - np.exp(-2 * (1 - np.exp(-t)))) / 2},
    ),
    "exclusion_on_a_square": KnownAnswer(
        exclusion(preset("square", 128, 128)),
        times=[50],
        averages={"coverage.A": SQUARE_EXCLUSION_JAMMING},
        average_from=40,
        depends_on_rate=False,
    ),
    "glauber_chain": KnownAnswer(
        ising(preset("chain", 10007), 2.0, "glauber"),
        times=[1, 2, 5],
        series={"m": lambda t: np.exp(-(1 - np.tanh(1)) * t)},
        replicas=128,
    ),
    "ising_cold": ising_equilibrium(1.5, "metropolis", depends_on_rate=False),
    "ising_ordered": ising_equilibrium(2.0, "glauber", depends_on_rate=False),
    "ising_disordered": ising_equilibrium(3.0, "metropolis", depends_on_rate=True),
    # All arrangements are equally likely in the steady state, so the run starts in it.
    "tasep_ring": KnownAnswer(
        model(preset("chain", 100), "* A", [HOP_RIGHT], initial=[{"species": "A", "count": 30}]),
        times=[1000],
        averages={"rate.hop": 30 * 70 / (100 * 99)},
    ),
    "tasep_open": KnownAnswer(
        open_tasep(100),
        times=[3000],
        averages=open_tasep_rates(100),
        average_from=1000,
        replicas=32,
    ),
    "annihilation": KnownAnswer(
        walkers(process("annihilate", "A + A -> * + *", 1.0)),
        times=[0.3, 1, 10, 100],
        series={"coverage.A": lambda t: ive(0, 2 * t)},
    ),
    "coalescence": KnownAnswer(
        walkers(process("coalesce", "A + A -> A + *", 0.5)),
        times=[0.5, 5, 50],
        series={"coverage.A": lambda t: ive(0, 2 * t) + ive(1, 2 * t)},
    ),
}
