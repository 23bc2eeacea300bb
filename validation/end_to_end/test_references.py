"""The shipped models against the results of kmcos and SPPARKS."""

import json
import re

import numpy as np
import pytest
from agreement import WRONG_RATE, assert_agreement, assert_disagreement, deviation
from program import CONFIGS, ROOT

REFERENCES = {
    path.stem: json.loads(path.read_text())
    for path in sorted((ROOT / "validation" / "reference").glob("*.json"))
}
REPLICAS = {"table": 32, "summary": 2}  # the steady states take ten million events each


def compare(kmc, reference, text, replicas=None):
    if "table" in reference:
        kind, rows = "table", slice(1, None)
        end, output = reference["times"][-1], f"times = {list(map(float, reference['times']))};"
    else:
        kind, rows = "summary", slice(None)
        start, end = reference["window"]
        output = f"interval = {end}; average_from = {start};"
    replicas = replicas or REPLICAS[kind]
    run = kmc.run(
        re.sub(r"(?m)^output .*", f"output = {{ {output} }};", text),
        settings=reference["settings"] | {"run.time": end, "run.replicas": replicas},
    )
    columns = {name: values[rows] for name, values in getattr(run, kind).items()}
    # The peer's scatter stands for ours too, which two replicas cannot tell.
    both_errors = np.sqrt(1 + reference["seeds"] / replicas)
    return [
        deviation(columns, name, np.array(pairs)[:, 0], np.array(pairs)[:, 1] * both_errors)
        for name, pairs in reference[kind].items()
    ]


@pytest.mark.parametrize("name", REFERENCES)
def test_reference(kmc, name):
    reference = REFERENCES[name]
    assert_agreement(compare(kmc, reference, (CONFIGS / reference["config"]).read_text()))


@pytest.mark.parametrize(
    ("name", "rate"),
    [
        ("co_transient", '"y"'),
        ("ising", "1.0"),
        ("lattice_gas", "1.0"),
        ("ruo2_c", '"k_CO * p_CO"'),
    ],
)
def test_one_wrong_rate_is_caught(kmc, name, rate):
    reference = REFERENCES[name]
    text = (CONFIGS / reference["config"]).read_text()
    expression = rate.strip('"')
    wrong = text.replace(f"rate = {rate};", f'rate = "{WRONG_RATE} * {expression}";', 1)
    assert_disagreement(compare(kmc, reference, wrong))
