"""Heights: exact small cases, the same film on a 3D lattice, and the width exponent."""

import math

import h5py
import numpy as np
import pytest
from agreement import WRONG_RATE, assert_agreement, assert_disagreement, deviation
from model_text import cluster, model_text, preset, process, thermal
from program import CONFIGS
from small_chain import expectations, with_site

DEPOSITION = process("deposition", "H -> H", 1.0, height_change=1)


def film(lattice, heights, processes, times, replicas, **more):
    run = {"time": times[-1], "replicas": replicas, "seed": 5}
    return model_text(
        {"lattice": lattice, "species": ["H"], "heights": heights, "processes": processes}
        | {"run": run, "output": {"times": times}, "observe": {"variance": "roughness^2"}}
        | more
    )


def single_step(neighbours):
    above = {"above": {"relative_height": 1}}
    return DEPOSITION | {"height_change": 2, "neighbours": above, "when": f"above == {neighbours}"}


@pytest.mark.quick
@pytest.mark.parametrize("start", [0, 10**9, -(10**9)])
def test_random_deposition_at_any_height(kmc, start):
    times = np.array([0.0, 1.0, 4.0])
    run = kmc.run(film(preset("square", 16, 16), start, [DEPOSITION], list(times), 40))
    table = run.table
    assert table["height"] - start == pytest.approx(table["events"], abs=1e-5)
    assert_agreement(
        [
            deviation(table, "variance", times * 255 / 256),
            deviation(run.summary, "growth_rate", 1.0),
        ]
    )
    assert run.summary["status"][0] == "converged"
    with h5py.File(run.folder / "results.h5") as results:
        heights = results["heights"][0].reshape(40, -1) - start
        assert results["series.roughness"][0, :, -1] == pytest.approx(heights.std(axis=1))


def compare_ring(kmc, factor=1.0):
    """A staircase decays by hops that break bonds, and are slower down a step."""
    times = [0.0, 0.5, 3.0]

    def energy(state):
        return sum(0.4 * (abs(state[i] - state[i - 1]) == 1) for i in range(5))

    def moves(state):
        for site in range(5):
            for way in (-1, 1):
                target = (site + way) % 5
                drop = state[site] - state[target]
                after = with_site(
                    with_site(state, site, state[site] - 1), target, state[target] + 1
                )
                bonds = state[(site - way) % 5] >= state[site]
                rate = 0.5**bonds * (0.3 if drop > 1 else 1)
                if drop > 0:
                    yield after, rate * min(1, math.exp(energy(state) - energy(after)))

    counts = {
        "bonds": {"relative_height": ">= 0"},
        "down": {"position": 2, "relative_height": "< -1"},
    }
    hop = process(
        "hop",
        "H + H -> H + H",
        f"{factor} * 0.5^bonds * 0.3^down",
        height_change=[-1, 1],
        relative_height="<= -1",
        neighbours=counts,
    )
    steps = [cluster("H H", 0.4, relative_height=1)]
    more = {"interactions": steps} | thermal(1.0, "metropolis")
    table = kmc.run(film(preset("chain", 5), "2 * x", [hop], times, 12000, **more)).table
    variances, events = expectations((0, 2, 4, 6, 8), moves, np.var, times)
    energies, _ = expectations((0, 2, 4, 6, 8), moves, energy, times)
    return [
        deviation(table, "variance", variances),
        deviation(table, "events", events / 5),
        deviation(table, "energy", energies / 5),
    ]


def test_ring_follows_its_master_equation(kmc):
    assert_agreement(compare_ring(kmc))


def test_one_wrong_rate_is_caught(kmc):
    assert_disagreement(compare_ring(kmc, WRONG_RATE))


def test_reversible_single_step_ring_has_the_exclusion_current(kmc):
    """Its slopes are an asymmetric exclusion process at half filling, all states equally likely."""
    step = single_step(2) | {"reaction": "H <-> H", "reverse_rate": 0.25}
    run = kmc.run(film(preset("chain", 10), "mod(x, 2)", [step], [2000.0], 32))
    assert_agreement([deviation(run.summary, "growth_rate", 2 * 0.75 * 25 / 90)])


def test_heights_and_lattice_grow_the_same_film(kmc):
    settings = {"run.time": 1.5, "run.replicas": 16, "E_step": 0.1}
    columns = kmc.run(CONFIGS / "film_heights.cfg", settings=settings).table
    run = kmc.run(CONFIGS / "film_lattice.cfg", settings=settings)
    with h5py.File(run.folder / "results.h5") as results:
        atoms = results["lattice"][0, ..., 0].astype(int)
    assert (np.diff(atoms, axis=1) <= 0).all(), "an overhang"
    widths = atoms.sum(axis=1).std(axis=(1, 2))
    found = {"roughness": (widths.mean(), widths.std(ddof=1) / 4)}
    for name in ("events.hop", "events.descent"):
        found[name] = (20 * run.table[name][-1], 20 * run.table[f"{name}.error"][-1])
    last = {name: values[-1:] for name, values in columns.items()}
    assert_agreement(
        [
            deviation(last, name, mean, np.hypot(error, last[f"{name}.error"]))
            for name, (mean, error) in found.items()
        ]
    )


def test_a_step_edge_barrier_roughens_the_film(kmc):
    table = kmc.run(CONFIGS / "film_heights.cfg").table
    smooth, mounded = table["roughness"][table["time"] == 5]
    assert mounded > 2 * smooth


# The squared width is a constant plus a power of time, so differences give the exponent. The
# tolerance is three standard errors (0.010 and 0.003), and 0.01 for early times and a finite box.
@pytest.mark.parametrize(
    ("edge", "first_time", "replicas", "tolerance"),
    [(256, 2.0, 4, 0.04), pytest.param(512, 2.0, 12, 0.02, marks=pytest.mark.slow)],
)
def test_octahedron_model_has_the_kpz_width_exponent(kmc, edge, first_time, replicas, tolerance):
    times = [first_time, 4 * first_time, 16 * first_time]
    text = film(preset("square", edge, edge), "mod(x + y, 2)", [single_step(4)], times, replicas)
    gains = np.diff(kmc.run(text).table["variance"][1:])
    exponent = math.log(gains[1] / gains[0], 4) / 2
    assert exponent == pytest.approx(0.2414, abs=tolerance)
