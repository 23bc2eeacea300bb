"""The exact evolution of a Markov chain whose states can all be listed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.linalg import expm_multiply

State = tuple[int, ...]
Moves = Callable[[State], Iterable[tuple[State, float]]]


def expectations(
    start: State, moves: Moves, measure: Callable[[State], float], times: Sequence[float]
) -> tuple[NDArray, NDArray]:
    """At each time, the mean of `measure` and the mean number of events so far."""
    states, numbers = [start], {start: 0}
    entries = []  # rate, row and column; the last row counts the events
    for source, state in enumerate(states):
        for after, rate in moves(state):
            if after not in numbers:
                numbers[after] = len(states)
                states.append(after)
            entries += [(rate, numbers[after], source), (-rate, source, source), (rate, -1, source)]
    size = len(states) + 1
    rates, rows, columns = map(np.array, zip(*entries, strict=True))
    generator = coo_matrix((rates, (rows % size, columns)), (size, size)).tocsr()
    evolved = np.array([expm_multiply(generator * time, np.eye(1, size)[0]) for time in times])
    return evolved[:, :-1] @ [measure(state) for state in states], evolved[:, -1]


def with_site(state: State, site: int, value: int) -> State:
    return (*state[:site], value, *state[site + 1 :])
