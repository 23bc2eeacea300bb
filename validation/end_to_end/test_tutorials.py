"""The commands of the tutorials run, and give what the pages say."""

import re
import shlex

import numpy as np
import pytest
from program import CONFIGS, ROOT, parse_csv


def follow(kmc, page):
    """Saves the page's model, if it has one, and returns what each command prints."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = dict(re.findall(r"^```(\w*)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE))
    (kmc.folder / "configs").symlink_to(CONFIGS)
    if saved := re.search(r"Save this model as `(.*?)`", text):
        (kmc.folder / saved[1]).write_text(blocks[""], encoding="utf-8")
    return [kmc(*shlex.split(line)[1:]).stdout for line in blocks["sh"].splitlines()]


def test_catalysis_sweep(kmc):
    _, sweep, control = follow(kmc, "catalysis.md")
    for name in ("selectivity.P", "activation_energy.P", "order.P.p_R"):
        assert (parse_csv(sweep)[f"{name}.error"] < 0.05).all()
    degrees = dict(re.findall(r"rate_control\.P\.(\w+) +(\S+)", control))
    assert float(degrees["reaction"]) == pytest.approx(0.68, abs=0.05)
    assert float(degrees["cracking"]) < 0


def test_tpd(kmc):
    answer, table, _ = follow(kmc, "tpd.md")
    assert "peak_temperature.CO" in answer
    table = parse_csv(table)
    cold = table["spectrum.T"] < 335
    low, high = (
        5 * np.sum(table["spectrum.gas.CO"][cold & (table["dose"] == d)]) for d in (0.4, 2)
    )
    assert low < 0.03
    assert high > 0.25


def test_ion_conduction(kmc):
    summary = parse_csv(follow(kmc, "transport.md")[1])
    assert (np.abs(summary["conductivity"] - 0.17) < 4 * summary["conductivity.error"]).all()
