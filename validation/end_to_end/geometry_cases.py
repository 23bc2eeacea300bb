"""What the tests of molecules, lattices and starts share."""

import h5py
from model_text import model_text, preset

DIMER = {"name": "D", "sites": 2}
UNLIKE = {"name": "CO", "parts": ["C", "O"]}


def job(species, processes=(), lattice=None, time=1, replicas=1, **more):
    settings = {
        "lattice": lattice or preset("square", 6, 5),
        "species": species,
        "processes": list(processes),
        "run": {"time": time, "replicas": replicas, "seed": 3},
    }
    return model_text(settings | more)


def stored(run, name="lattice"):
    """[replica][site] of the first sweep point."""
    with h5py.File(run.folder / "results.h5") as file:
        states = file[name][0]
    return states.reshape(len(states), -1)


def events_per_cell(kmc, text, name="p"):
    lines = kmc("check", kmc.model_path(text)).stdout.splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(f"{name} "))


def refusal(kmc, text):
    return kmc("run", kmc.model_path(text), "-o", kmc.fresh_path("bad", ".out"), status=2).stderr
