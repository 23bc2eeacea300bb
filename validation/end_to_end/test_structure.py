"""Measurements of structure, against independent code on the snapshots and exact answers."""

import numpy as np
import pytest
import xarray
from agreement import STANDARD_ERRORS
from model_text import cluster, model_text, preset, process, thermal
from program import CONFIGS
from structure_reference import Box, measure

MIXING = [process("swap", "A + B -> B + A", 1.0), process("hop", "A + * -> * + A", 1.0)]
TURNING = [process("gain", "* -> A", 0.3), process("turn", "A -> B", 0.2)]


def entry(kind, **settings):
    return {"kind": kind, **settings}


OF_ALLOYS = {
    "c": entry("clusters", species="A"),
    "wide": entry("clusters", species="B", shell=[1, 2], min_size=3, sizes=2),
    "both": entry("islands", species="A|B", cells={"x": [1, -2]}),
    "like": entry("order", species="A"),
    "unlike": entry("order", species=["A", "B"], shell=[1, 2, 3]),
    "g": entry("correlation", species=["B", "A|B"], distance=[0.0, 2.1]),
    "binned": entry("correlation", species="A", distance=[0.5, 2.5], bin=1.0),
}


def job(lattice, structure, processes=MIXING, **more):
    """Every row of every replica has its snapshot."""
    settings = {
        "lattice": lattice,
        "species": ["*", "A", "B"],
        "initial": [{"species": "A", "fraction": 0.35}, {"species": "B", "fraction": 0.2}],
        "processes": processes,
        "run": {"time": 1.0, "replicas": 2, "seed": 11},
        "output": {"interval": 0.4},
        "structure": structure,
        "snapshots": {"replicas": "all"},
    }
    return {name: value for name, value in (settings | more).items() if value is not None}


def with_payload(lattice, structure, processes, **more):
    return job(lattice, structure, processes, **{"species": ["G"], "initial": None} | more)


GRAINS = [process("take", "G + G -> G + G", 1.0, label_from=[2, 2])]
LANDING = [process("land", "G -> G", 2.0, height_change=1)]
FILM = {
    "film": entry("film", species="A|B"),
    "top": entry("film", species="B", cells={"y": [1, 2]}),
}
JOBS = {
    "chain": job(preset("chain", 192), OF_ALLOYS),
    "long_rows": job(preset("square", 131, 4, periodic=[False, True]), OF_ALLOYS | FILM),
    "long_grains": with_payload(
        preset("triangular", 70, 4),
        {"grains": entry("grains")},
        GRAINS,
        labels={"from": 1, "to": 2},
    ),
    "square": job(
        preset("square", 13, 11),
        OF_ALLOYS | FILM | {"ten": entry("correlation", species="A", shell=[2, 5])},
    ),
    "open_triangular": job(preset("triangular", 9, 12, periodic=[False, True]), OF_ALLOYS),
    "honeycomb": job(preset("honeycomb", 7, 6), OF_ALLOYS | FILM),
    "open_cubic": job(preset("cubic", 6, 5, 7, periodic=[False] * 3), OF_ALLOYS | FILM),
    "fcc_slab": job(preset("fcc", 3, 4, 3, periodic=[True, True, False]), OF_ALLOYS | FILM),
    "energies": job(
        preset("bcc", 4, 4, 4),
        {"ten": entry("correlation", species=["A", "B"]), "c": entry("clusters", species="A")},
        interactions=[cluster("A A", -0.3, shell=[1, 2, 3])],
        **thermal(1.0, "glauber"),
    ),
    "two_types": job(
        preset("bcc", 4, 4, 5, types=["a", "b"]),
        {
            "on_a": entry("clusters", species="A", on="a"),
            "across": entry("clusters", species="A", on=["a", "b"]),
            "any": entry("clusters", species="B", on="?", shell=[1, 2]),
            "order": entry("order", species=["A", "B"], on=["a", "b"], shell=[1, 2]),
            "film": entry("film", species="A", on="b"),
        },
        TURNING,
    ),
    "sweep_of_sizes": job(
        preset("square", 8, 8) | {"size": ["n", "7"]}, OF_ALLOYS, sweep={"n": [6, 9]}
    ),
    "molecules": job(
        preset("square", 9, 9),
        {"c": entry("clusters", species="D"), "order": entry("order", species=["D", "*"])},
        [process("land", "* + * -> D", 0.3)],
        species=[{"name": "*"}, {"name": "D", "sites": 2}],
        initial=None,
    ),
    "grains": with_payload(
        preset("cubic", 6, 7, 5, periodic=[True, False, True]),
        {"grains": entry("grains", shell=[1, 2, 3]), "faces": entry("grains", min_size=2)},
        GRAINS,
        labels={"from": 1, "to": 30},
    ),
    "heights": with_payload(
        preset("honeycomb", 8, 7),
        {"first": entry("islands"), "low": entry("islands", layer=-1), "film": entry("film")},
        LANDING,
        heights={"from": -3, "to": 0},
    ),
}


def open_file(run, name):
    return xarray.load_dataset(run.folder / name, engine="h5netcdf")


def assert_agrees_with_snapshots(run, structure):
    frames, results = open_file(run, "snapshots.h5"), open_file(run, "results.h5")
    assert (frames["lattice_time"] == results["time"]).all()
    for point in frames["point"].values:
        box = Box(frames, point)
        for replica, row in np.ndindex(frames["lattice_time"].shape[1:]):
            at = (point, replica, row)
            names = {"lattice", "labels", "heights"} & set(frames)
            state = {name: box.sites_of(frames[name].values[at]) for name in names}
            for name, settings in structure.items():
                expected = measure(box, settings, state)
                if "sizes" in expected:
                    edges = [*results[f"{name}.size"].values, np.inf]
                    expected["sizes"] = np.histogram(expected["sizes"], edges)[0]
                if settings["kind"] == "correlation":
                    expected = {"": list(expected.values())}
                for ending, value in expected.items():
                    found = results[f"series.{name}.{ending}".rstrip(".")].values[(..., *at)]
                    assert found == pytest.approx(value, nan_ok=True), (name, ending, at)


@pytest.mark.quick
@pytest.mark.parametrize("name", JOBS)
def test_against_independent_code(kmc, name):
    assert_agrees_with_snapshots(kmc.run(model_text(JOBS[name])), JOBS[name]["structure"])


@pytest.mark.parametrize("name", ["open_triangular", "grains", "heights"])
def test_against_independent_code_by_tiles(tiled, name):
    assert_agrees_with_snapshots(tiled.run(model_text(JOBS[name])), JOBS[name]["structure"])


def test_threads_share_a_large_lattice(kmc):
    """At the threshold of percolation, clusters wind through every thread's part."""
    structure = {"c": entry("clusters", species="A|B"), "film": entry("film", species="B")}
    settings = job(preset("square", 500, 400), structure, TURNING, output=None)
    text = model_text(settings | {"run": {"time": 0.3, "seed": 1}})
    alone, shared = (kmc.run(text, "--method", "thinning", "--threads", n) for n in (1, 3))
    assert alone.table_text == shared.table_text
    assert shared.table["c.largest"][-1] > 10000


@pytest.mark.parametrize("method", ["direct", "thinning", "relaxation", "auto"])
def test_looking_leaves_the_trajectory_alone(kmc, method):
    """Nothing can happen for a while, so all but `direct` pass rows without an engine."""
    settings = job(preset("square", 130, 128), OF_ALLOYS, snapshots={"interval": 0.07})
    settings |= {
        "parameters": {"k": 1.0},
        "processes": [process("hop", "A + * -> * + A", "k")],
        "stages": [
            {"name": "warm", "time": 0.3},
            {"name": "frozen", "time": 0.6, "set": {"k": 0.0}},
            {"name": "thawed", "time": 0.5, "set": {"k": 1.0}},
        ],
        "run": {"replicas": 2, "seed": 3},
    }
    plain = {name: settings[name] for name in settings.keys() - {"structure", "snapshots"}}
    run, bare = (kmc.run(model_text(each), "--method", method) for each in (settings, plain))
    for name, values in bare.table.items():
        assert np.array_equal(run.table[name], values)
    for name in bare.summary.keys() - {"status"}:
        assert np.array_equal(run.summary[name], bare.summary[name], equal_nan=True)
    assert list(run.table["time"]) == [0, 0.3, 0.4, 0.8, 0.9, 1.2, 1.4]
    assert len(set(run.table["c.count"][1:5])) == 1
    assert len(set(run.table["like.1"] + run.table["g.2"])) == 4
    assert np.isfinite(open_file(run, "snapshots.h5")["lattice_time"]).all()


@pytest.mark.parametrize("method", ["direct", "thinning"])
@pytest.mark.parametrize("rule", [{"until": "coverage.B >= 0.4"}, {"events": 10**6}])
def test_a_replica_that_ends_early_is_measured_at_its_end(kmc, rule, method):
    """With the limit on events, it is absorbed first."""
    structure = {"c": entry("clusters", species="B")}
    settings = job(preset("square", 12, 12), structure, TURNING, output={"times": [0.1, 900.0]})
    run = kmc.run(
        model_text(settings | {"run": rule | {"replicas": 3, "seed": 2}}), "--method", method
    )
    results = open_file(run, "results.h5")
    box = Box(results, 0)
    counts = [
        measure(box, structure["c"], {"lattice": last.ravel()})["count"]
        for last in results["lattice"].values[0]
    ]
    assert len(run.table["time"]) == 3
    assert run.table["c.count"][-1] == pytest.approx(np.mean(counts))


def langmuir_chain(time, interval, **run):
    """Sites are independent, and a third are full."""
    return job(
        preset("chain", 300),
        {"c": entry("clusters", species="A"), "order": entry("order", species=["A", "*"])},
        [process("on", "* -> A", 1.0), process("off", "A -> *", 2.0)],
        initial=None,
        snapshots=None,
        observe={"radius": "c.mean_size / 2", "twice": "2 * order.1"},
        run={"time": time, "seed": 1} | run,
        output={"interval": interval, "average_from": time / 4},
    )


def test_the_summary_of_a_random_chain(kmc):
    run = kmc.run(model_text(langmuir_chain(40.0, 1.0, replicas=16)))
    exact = {"c.density": 2 / 9, "c.mean_size": 1.5, "c.weighted_size": 2, "radius": 0.75}
    exact |= {f"c.sizes.{size}": 300 * 4 / 9 / 3**size for size in (1, 2, 3)}
    for name, value in (exact | {"order.1": -1 / 299, "twice": -2 / 299}).items():
        error = run.summary[f"{name}.error"][0]
        assert abs(run.summary[name][0] - value) < STANDARD_ERRORS * error < 0.1 * max(value, 0.5)
    assert run.summary["c.count"] == pytest.approx(run.table["c.count"][11:].mean())


@pytest.mark.parametrize("interval", [0.1, 2.0])
def test_one_replica_has_honest_errors(kmc, interval):
    settings = langmuir_chain(40.0, interval) | {"sweep": {"copy": list(range(200))}}
    settings["observe"] = {"unused": "copy"}
    summary = kmc.run(model_text(settings)).summary
    for name, value in {"c.density": 2 / 9, "c.mean_size": 1.5}.items():
        distances = np.abs(summary[name] - value) / summary[f"{name}.error"]
        assert np.isfinite(distances).mean() > 0.9
        assert 0.9 < (distances[np.isfinite(distances)] < 2).mean() < 0.995


@pytest.mark.parametrize("replicas", [1, 4])
def test_growing_islands_are_drifting(kmc, replicas):
    """Only the structure shows it: the rate of the one process stays the same."""
    settings = with_payload(preset("square", 40, 40), {"islands": {}}, LANDING, heights=0)
    settings |= {"run": {"time": 0.2, "replicas": replicas, "seed": 1}, "snapshots": False}
    settings["output"] = {"interval": 0.01}
    assert kmc.run(model_text(settings)).summary["status"] == ["drifting"]
    assert kmc.run(model_text(settings | {"structure": {}})).summary["status"] == ["converged"]


@pytest.mark.parametrize(("replicas", "interval"), [(1, 0.3), (2, 1.0), (4, 5.0)])
def test_steady_clusters_seldom_seem_to_drift(kmc, replicas, interval):
    settings = langmuir_chain(30.0, interval, replicas=replicas)
    settings |= {"lattice": preset("chain", 30), "sweep": {"copy": list(range(200))}}
    settings["observe"] = {"unused": "copy"}
    measured, plain = (kmc.run(model_text(settings | more)) for more in ({}, {"structure": {}}))
    assert (measured.summary["status"] != plain.summary["status"]).sum() <= 2


def test_a_few_rows_give_one_replica_no_error_and_no_warm_up(kmc):
    run = kmc.run(model_text(langmuir_chain(40.0, 40.0)))
    assert run.summary["c.count"] == run.table["c.count"][-1]
    assert np.isnan(run.summary["c.count.error"])
    assert run.summary["coverage.A.error"] > 0


def test_the_results_hold_distributions_as_arrays(kmc):
    """Rate control adds points, which the file leaves out."""
    made = [process("gain", "* -> A", "k"), process("leave", "A -> *", 1.0, gas={"P": 1})]
    settings = job(preset("square", 9, 9), OF_ALLOYS, made, analysis={"rate_control": True})
    run = kmc.run(model_text(settings | {"sweep": {"k": [1.0, 2.0]}}))
    results = xarray.load_dataset(run.folder / "results.h5", engine="netcdf4")
    assert list(results["wide.size"].values[:9]) == [3, 4, 5, 6, 7, 8, 10, 12, 14]
    assert results["g.distance"].values == pytest.approx([1, 2**0.5, 2])
    for size in results["c.size"].values[:4]:
        column = f"c.sizes.{size}"
        means = results["series.c.sizes"].sel({"c.size": size}).mean("replica")
        assert means.values.ravel() == pytest.approx(run.table[column])
        stored = results["average_error.c.sizes"].sel({"c.size": size})
        assert list(stored) == list(run.summary[f"{column}.error"])
    assert results["average.g"].shape == (3, 2, 2)


def test_the_two_films_agree(kmc):
    tables = [
        kmc.run(CONFIGS / name, settings={"run.time": 0.5, "run.replicas": 12}).table
        for name in ("film_lattice.cfg", "film_heights.cfg")
    ]
    for name in ("film.height", "film.roughness", "islands.density"):
        values = [table[name][-1] for table in tables]
        error = np.hypot(*(table[f"{name}.error"][-1] for table in tables))
        assert abs(values[0] - values[1]) < STANDARD_ERRORS * error < 0.7 * values[0]


@pytest.mark.parametrize(
    ("structure", "message"),
    [
        ({"c": {"species": "A"}}, r"structure\.c: `kind` is missing"),
        ({"c": entry("cluster")}, r"structure\.c\.kind: .*clusters"),
        ({"clusters": {}}, "`species` is missing"),
        ({"clusters": {"species": "A", "layer": 2}}, "layer: applies only to a model with"),
        ({"grains": {}}, "no `labels`"),
        ({"order": {"species": ["A", "A|B"]}}, "equal or have nothing in common"),
        ({"order": {"species": ["A", "B", "*"]}}, "two species"),
        ({"order": {"species": "A", "shell": [2, 1]}}, "nearest first"),
        ({"order": {"species": "A", "min_size": 2}}, "unknown setting"),
        ({"correlation": {"species": "A", "bin": 1.0}}, "only with `distance`"),
        ({"correlation": {"species": "A", "distance": [0.1, 0.9]}}, "no two such sites"),
        ({"correlation": {"species": "A", "distance": [0.0, 40.0]}}, "limit is 200.*bin = "),
        ({"energy": entry("correlation", species="A")}, "two columns named"),
        ({"series": entry("clusters", species="A")}, r"structure\.series: .*choose another"),
    ],
)
def test_mistakes_are_named(kmc, structure, message):
    kmc.refuses(model_text(job(preset("square", 9, 9), structure)), message)


def test_a_lattice_too_large_for_clusters_is_refused(kmc):
    settings = job(preset("square", 50000, 50000), OF_ALLOYS, snapshots=None)
    kmc.refuses(model_text(settings), "at most 2147483647 sites")
