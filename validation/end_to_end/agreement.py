"""The one rule by which every statistical test passes or fails."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from program import Columns

# A right program passes this limit by chance in one of 1.7 million normal comparisons.
STANDARD_ERRORS = 5.0
# The tests of the tests multiply rates by this, and expect to be caught.
WRONG_RATE = 1.04


@dataclass(frozen=True)
class Deviation:
    standard_errors: float
    description: str


def deviation(
    columns: Columns, name: str, expected: ArrayLike, error: ArrayLike | None = None
) -> Deviation:
    """The worst row of a column. `error` takes the place of the error that the program printed."""
    measured = columns[name]
    scale = columns[f"{name}.error"] if error is None else np.asarray(error)
    rounding = 1e-12  # for rows that are exact, and so have no error
    distance = np.abs(measured - np.asarray(expected)) / (scale + rounding)
    assert np.isfinite(distance).all(), f"{name}: {measured} +- {scale}"
    return Deviation(float(distance.max()), f"{name}: {measured} +- {scale}, expected {expected}")


def worst(deviations: list[Deviation]) -> Deviation:
    return max(deviations, key=lambda entry: entry.standard_errors)


def assert_agreement(deviations: list[Deviation]) -> None:
    assert worst(deviations).standard_errors < STANDARD_ERRORS, worst(deviations)


def assert_disagreement(deviations: list[Deviation]) -> None:
    assert worst(deviations).standard_errors > STANDARD_ERRORS, worst(deviations)
