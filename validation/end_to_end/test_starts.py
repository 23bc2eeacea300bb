"""Regions, fills that keep their distance, and starts from files and from other runs."""

import shutil

import h5py
import numpy as np
import pytest
from geometry_cases import DIMER, UNLIKE, job, refusal, stored
from model_text import preset, process

pytestmark = pytest.mark.quick

BOX = preset("square", 40, 30)
Y, X = np.divmod(np.arange(40 * 30), 40)
LANDING = [process("a", "* + * -> D", 1), process("b", "* + * -> CO", 1), process("c", "* -> A", 1)]


def test_listed_sites_are_taken_once(kmc):
    initial = [{"species": "A", "at": ["(3,1)", "(39,29)"]}, {"species": "B", "fraction": 0.5}]
    text = job(["*", "A", "B"], [], BOX, initial=initial)
    with h5py.File(kmc.run(text).folder / "results.h5") as file:
        assert list(np.flatnonzero(file["lattice"][:] == 1)) == [43, 1199]
    assert "at[1] is taken" in kmc.run(text.replace("(39,29)", "(3,1)"), status=2).stderr


def test_a_region_is_filled_and_counted(kmc):
    initial = [
        {"species": "A", "where": "r2 < radius^2"},
        {"species": "B", "where": "x >= 30", "fraction": 0.25},
    ]
    parameters = {"r2": "(position.x - 12)^2 + (position.y - 15)^2"}
    text = job(
        ["*", "A", "B"], [], BOX, initial=initial, parameters=parameters, sweep={"radius": [10, 5]}
    )
    with h5py.File(kmc.run(text).folder / "results.h5") as file:
        states = file["lattice"][:].reshape(2, -1)
    for state, radius in zip(states, (10, 5), strict=True):
        assert ((state == 1) == (radius**2 > (X - 12) ** 2 + (Y - 15) ** 2)).all()
        assert np.sum(state == 2) == np.sum(state[X >= 30] == 2) == 75


def test_a_fill_keeps_its_distance(kmc):
    initial = [
        {"species": "B", "cells": {"x": 0}},
        {"species": "A", "fraction": 0.15, "avoid": {"species": "A|B", "shell": [1, 2]}},
    ]
    states = stored(kmc.run(job(["*", "A", "B"], [], BOX, replicas=8, initial=initial)))
    layers = states.reshape(-1, 30, 40)
    assert (np.sum(states == 1, axis=1) == 180).all()
    for step in ((0, 1), (0, -1), (1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)):
        assert not ((layers == 1) & (np.roll(layers, step, (1, 2)) > 0)).any()


@pytest.mark.parametrize(
    ("entry", "jammed"), [({"species": "D"}, 0.9068), ({"species": "A", "avoid": {}}, 0.3641)]
)
def test_a_fill_jams_as_random_adsorption_does(kmc, entry, jammed):
    initial = [entry | {"fraction": 0.95}]
    message = refusal(kmc, job(["*", "A", DIMER], [], preset("square", 400, 400), initial=initial))
    reached = float(message.split("at a fraction of ")[1].split(";")[0])
    assert reached == pytest.approx(jammed, abs=0.002)


def test_a_background_takes_whole_molecules_away(kmc):
    initial = [{"species": "D", "fraction": 0.8}, {"species": "A", "where": "x < 9"}]
    run = kmc.run(job(["*", "A", DIMER], [], BOX, initial=initial))
    homes = stored(run, "lattice_molecule")[0][stored(run)[0] == 2]
    assert len(homes) > 600
    assert set(np.unique(homes, return_counts=True)[1]) == {2}


def test_a_filled_molecule_can_leave(kmc):
    leaving = [process("p", "D -> * + *", 1)]
    run = kmc.run(
        job(["*", DIMER], leaving, BOX, time=50, initial=[{"species": "D", "count": 300}])
    )
    assert list(run.table["coverage.D"][[0, -1]]) == [0.5, 0]


@pytest.mark.parametrize("source", ["", "/checkpoint.h5", "/results.h5"])
def test_a_start_from_a_run_goes_by_name_and_replica(kmc, source):
    first = kmc.run(job(["*", DIMER, UNLIKE, "A"], LANDING, BOX, replicas=2, labels="unique"))
    species = ["*", "A", UNLIKE, DIMER]
    initial = [{"from": first.folder.name + source}]
    second = kmc.run(job(species, [], BOX, replicas=3, labels=0, initial=initial))
    taken = [0, 1, 0]
    assert (stored(second) == np.array([0, 3, 2, 1])[stored(first)][taken]).all()
    assert (
        stored(second, "lattice_part")
        == np.array([0, 4, 2, 3, 1])[stored(first, "lattice_part")][taken]
    ).all()
    for name in ("lattice_molecule", "labels"):
        assert (stored(second, name) == stored(first, name)[taken]).all()


def test_a_restart_needs_no_start_file_and_a_new_one_is_a_new_job(kmc):
    path = kmc.folder / "start.txt"
    path.write_bytes(b"\xef\xbb\xbf# rows along x\r\n" + b"A, B,\t* * * *\r\n" * 5)
    steps = [process("p", "B + * -> * + B", 1)]
    model = kmc.model_path(job(["*", "A", "B"], steps, initial=[{"from": path.name}]))
    whole = kmc.run(model, settings={"run.time": 3, "output.interval": 1})
    assert list(np.flatnonzero(stored(whole) == 1)) == [0, 6, 12, 18, 24]
    assert whole.table["events"][-1] > 0
    part = kmc.run(model, settings={"output.interval": 1})
    again = ("run", model, "-o", part.folder, "--set", "output.interval=1")
    path.write_text("A B * * * *\n" * 5)
    kmc(*again)
    path.write_text("B A * * * *\n" * 5)
    assert "the state that it starts from" in kmc(*again, status=2).stderr
    path.unlink()
    kmc("restart", part.folder, "--set", "run.time=3")
    assert part.table_text == whole.table_text


def test_an_xyz_start_goes_by_position(kmc):
    header = 'Lattice="6 0 0 0 5 0 0 0 9" Properties=species:S:1:pos:R:3:kind:S:1:height:I:1'
    rows = "X 4.1 2.9 1.5 A -3\nX -1 0 1.5 D 0\nX 0 0 1.5 D 7\n"
    (kmc.folder / "start.xyz").write_text(f"3\n{header}\n{rows}")
    initial = [{"from": "start.xyz", "unlisted": "*"}, {"species": "B", "count": 27}]
    run = kmc.run(job(["*", "A", DIMER, "B"], initial=initial, heights=0))
    expected = np.full(30, 3)
    expected[[22, 5, 0]] = 1, 2, 2
    assert (stored(run)[0] == expected).all()
    assert list(stored(run, "heights")[0][[22, 5, 0]]) == [-3, 0, 7]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.txt", "A " * 29, "lists 29 sites, but the box has 30"),
        ("s.txt", "A\nB\n", 's.txt:2: unknown species "B"'),
        ("s.txt", "D " + "* " * 29, "no part of a whole molecule"),
        ("s.txt", "D " * 30, "in more than one way"),
        ("s.xyz", "1\n\nA 0 0 0\n", "say what the others hold"),
        ("s.xyz", "1\n\nA 0.5 0 0\n", "s.xyz:3: no site of the box"),
        ("s.xyz", "2\n\nA 0 0 0\nA 6 0 0\n", "the same site"),
        ("s.xyz", '1\nLattice="7 0 0 0 5 0 0 0 1"\nA 0 0 0\n', "vector 1 of its Lattice"),
        ("s.bin", "A", "does not tell its format"),
    ],
)
def test_bad_start_files_are_refused(kmc, name, text, message):
    (kmc.folder / name).write_text(text)
    assert message in refusal(kmc, job(["*", "A", DIMER], initial=[{"from": name}]))


def test_a_file_without_the_last_states_says_what_to_do(kmc):
    folder = kmc.run(job(["*", "A"]), settings={"snapshots": "true"}).folder
    with h5py.File(folder / "results.h5", "r+") as results:
        del results["lattice"]
    for name, remedy in {"snapshots.h5": "kmc export --frame", "results.h5": "checkpoint"}.items():
        kmc.refuses(job(["*", "A"], initial=[{"from": str(folder / name)}]), f"holds.*{remedy}")


def test_a_run_that_does_not_fit_is_refused(kmc):
    landing = [process("p", "* -> A", "k")]
    first = kmc.run(job(["*", "A"], landing, sweep={"k": [1e-9, 1e9]}))
    shutil.move(first.folder, kmc.folder / "first.out")
    start = {"from": "first.out", "point": 1}
    assert stored(kmc.run(job(["*", "A"], initial=[start]))).all()
    for message, text in {
        "choose one to start from": job(["*", "A"], initial=[{"from": "first.out"}]),
        "replicas 0 to 0": job(["*", "A"], initial=[start | {"replica": 1}]),
        'unknown species "A"': job(["*", "B"], initial=[start]),
        "this model's covers 2": job(["*", {"name": "A", "sites": 2}], initial=[start]),
        "6 x 5 x 1 cells": job(["*", "A"], [], preset("square", 5, 6), initial=[start]),
        "not those of this model": job(["*", "A"], [], preset("triangular", 6, 5), initial=[start]),
        "no such file": job(["*"], initial=[{"from": "other.out"}]),
    }.items():
        assert message in refusal(kmc, text)


@pytest.mark.parametrize(
    ("initial", "message"),
    [
        ([{"species": "D"}], "add `count` or `fraction`"),
        ([{"species": "A", "at": "(0,-1)"}], "lies outside the box"),
        ([{"species": "A", "at": "(0,0)", "count": 1}], "cannot go with `at`"),
        ([{"species": "D", "at": ["(0,0)"]}], "list 2 for each"),
        ([{"species": "D", "at": ["(0,0)", "(1,1)"]}], "has no shape that covers"),
        ([{"species": "A", "count": 1, "shape": {"on": "site"}}], "several sites"),
        ([{"species": "A", "where": "x > 100"}], "holds on none of its sites"),
        ([{"species": "A", "where": "sqrt(x - 3) > 1"}], "has no value at (0, 0, 0)"),
        ([{"species": "A", "where": "z > 1"}], "no such axis"),
        ([{"species": "A"}, {"from": "s.txt"}], "must be the first entry"),
        ([{"from": "s.txt", "replica": 1}], 'unknown setting "replica"'),
    ],
)
def test_bad_entries_are_refused(kmc, initial, message):
    assert message in refusal(kmc, job(["*", "A", DIMER], initial=initial))
