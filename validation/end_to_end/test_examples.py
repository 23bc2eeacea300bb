"""Every model in configs/ runs, and does what its comments say."""

import numpy as np
import pytest
from program import CONFIGS

EXAMPLES = sorted(path.name for path in CONFIGS.glob("*.cfg"))
SHORT_TIMES = {
    "ruo2.cfg": 2e-5,
    "co_cluster_expansion.cfg": 2e-8,
    "alloy_ageing.cfg": 1e-6,
    "ion_conductor.cfg": 2e-11,
    "potts.cfg": 1e-3,
    "pinned_grains.cfg": 1e-3,
}


@pytest.mark.quick
@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs(kmc, name):
    end = SHORT_TIMES.get(name, 1.0)
    kmc("check", CONFIGS / name)
    settings = {"run.time": end, "run.replicas": 2}
    if "average_from" in (CONFIGS / name).read_text(encoding="utf-8"):
        settings["output.average_from"] = end / 2
    table = kmc.run(CONFIGS / name, settings=settings).table
    assert table["time"][-1] == end
    assert table["events"][-1] > 0
    coverages = [v for n, v in table.items() if n.startswith("coverage.") and n.count(".") == 1]
    assert sum(coverages) == pytest.approx(1)


def test_zgb_is_reactive_between_two_poisoned_states(kmc):
    summary = kmc.run(CONFIGS / "zgb.cfg").summary
    assert list(summary["y"]) == [0.35, 0.45, 0.55]
    assert list(summary["status"] == "absorbed") == [True, False, True]
    assert summary["coverage.O"][0] == summary["coverage.CO"][2] == 1
    assert summary["tof.CO2"][0] == summary["tof.CO2"][2] == 0
    # Nearly every CO that lands leaves as CO2.
    assert summary["tof.CO2"][1] > 0.1
    assert summary["tof.CO2"][1] == pytest.approx(0.45 * summary["coverage.*"][1], rel=0.01)


def test_sweep_has_its_best_turnover_between_oxygen_and_co(kmc):
    summary = kmc.run(CONFIGS / "lattice.cfg", settings={"run.replicas": 1}).summary
    assert summary["y"] == pytest.approx(np.linspace(0.35, 0.55, 21))
    assert summary["coverage.O"][0] > 0.95
    assert summary["coverage.CO"][-1] > 0.7
    assert summary["tof.CO2"].max() > 2 * summary["tof.CO2"][[0, -1]].max()
