"""Fixtures of the end-to-end tests. The program is $KMC, or build/kmc."""

from __future__ import annotations

import os
from pathlib import Path

import pytest
from program import Kmc

ONE_EVENT = """
lattice = { type = "chain"; size = [1]; };
species = ["*", "A"];
processes = ({ name = "adsorption"; reaction = "* -> A"; rate = 1; });
run = { time = 1; seed = 1; };
"""


@pytest.fixture
def kmc(tmp_path: Path) -> Kmc:
    return Kmc(tmp_path)


@pytest.fixture(params=["thinning", "relaxation"])
def method(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def tiled(tmp_path: Path, method: str) -> Kmc:
    """Runs every model by one of the tiled methods. More threads would fight other tests'."""
    return Kmc(tmp_path, "--method", method, "--threads", 1)


@pytest.fixture(scope="session")
def gpu_complaint(tmp_path_factory: pytest.TempPathFactory) -> str | None:
    """Why `--device gpu` is not usable, or None if it is."""
    kmc = Kmc(tmp_path_factory.mktemp("gpu_probe"))
    done = kmc("run", kmc.model_path(ONE_EVENT), "--device", "gpu", status=None)
    return f"no usable GPU: {done.stderr.strip()}" if done.returncode else None


@pytest.fixture(autouse=True)
def skip_without_gpu(request: pytest.FixtureRequest) -> None:
    if not request.node.get_closest_marker("gpu"):
        return
    # Where a GPU is required the test itself finds out, which saves starting it once more.
    if os.environ.get("KMC_REQUIRE_GPU") == "1":
        return
    if complaint := request.getfixturevalue("gpu_complaint"):
        pytest.skip(complaint)


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request: pytest.FixtureRequest) -> str:
    return str(request.param)
