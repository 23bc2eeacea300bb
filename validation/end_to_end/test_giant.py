"""Lattices that are drawn in parallel, and that reach the files in pieces."""

import h5py
import numpy as np
import pytest
from agreement import STANDARD_ERRORS
from model_text import model_text, preset, process

THINNING = ("--method", "thinning")


def decay(*size, time=1e-3, **changes):
    return model_text(
        {
            "lattice": preset("square", *size),
            "species": ["*", "A"],
            "initial": [{"species": "A", "fraction": 0.3}],
            "processes": [process("decay", "A -> *", 1.0)],
            "run": {"time": time, "seed": 5},
        }
        | changes
    )


def dataset(run, file, name):
    with h5py.File(run.folder / file) as opened:
        return opened[name][...]


def test_a_large_fill_has_no_pattern(kmc, device):
    """The correlations of independent sites, at all separations, are normal with one variance."""
    run = kmc.run(decay(1024, 1024, time=1e-12), *THINNING, device=device)
    lattice = dataset(run, "results.h5", "lattice").squeeze()
    assert lattice.sum() == round(0.3 * lattice.size)
    spectrum = np.abs(np.fft.fft2((lattice - lattice.mean()) / lattice.std())) ** 2
    correlations = np.fft.ifft2(spectrum).real.ravel()[1:] / lattice.size**0.5
    assert correlations.std() == pytest.approx(1, abs=STANDARD_ERRORS / lattice.size**0.5)
    assert np.abs(correlations).max() < 6.5
    assert spectrum.max() / lattice.size < 25


def test_pieces_join_up_in_both_files(kmc, device):
    text = decay(
        "L",
        701,
        parameters={"L": 1},
        sweep={"L": [400, 1601]},
        labels="unique",
        run={"time": 1e-3, "seed": 5, "replicas": 2},
    )
    run = kmc.run(text, *THINNING, "--threads", 2, device=device)
    lattice = dataset(run, "results.h5", "lattice")
    stored = dataset(run, "checkpoint.h5", "species")
    assert np.array_equal(lattice[lattice != 255], stored.ravel())
    assert np.array_equal(dataset(run, "results.h5", "labels")[1, 1].ravel(), np.arange(1601 * 701))
    alone = kmc.run(text, *THINNING, "--threads", 1)
    assert np.array_equal(stored, dataset(alone, "checkpoint.h5", "species"))


def test_results_get_a_giant_lattice_at_the_end(kmc, device):
    edge = 11600
    text = decay(edge, edge, time=1e-4, output={"interval": 1e-6})
    run = kmc.run(text, "--max-walltime", 0.001, device=device, status=75)
    with h5py.File(run.folder / "results.h5") as results:
        assert "lattice" not in results
    kmc("restart", run.folder, "--device", device)
    count = np.count_nonzero(dataset(run, "results.h5", "lattice"))
    assert count == round(run.table["coverage.A"][-1] * edge**2)
    assert 0.3 * edge**2 - count == pytest.approx(4037, abs=STANDARD_ERRORS * 4037**0.5)


def test_tracers_refuse_more_sites_than_they_can_number(kmc):
    kmc.refuses(decay(65536, 65537, species=["*", {"name": "A", "tracer": True}]), r"2\^32")


def test_heights_refuse_a_sum_that_would_wrap(kmc):
    kmc.refuses(decay(100000, 100000, heights=-1000000000), r"2\^62")
