"""One solute and one vacancy in a periodic fcc box, solved exactly by linear algebra.

The state is the vacancy's site as seen from the solute, in half cells. The rates are w0 for a host
atom far away, w1 round the solute, w2 for the solute, w3 away from it and w4 towards it.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.sparse import bmat, coo_matrix, identity
from scipy.sparse.linalg import expm_multiply, spsolve

JUMPS = [jump for jump in itertools.product((-1, 0, 1), repeat=3) if np.abs(jump).sum() == 2]


def manning_factor(w: Sequence[float]) -> float:
    """The solute's correlation factor in an infinite crystal, from a fit that is good to 1e-3."""
    b = w[4] / w[0]
    above = b * (1338.1 + 924.3 * b + 180.3 * b**2 + 10 * b**3)
    below = 435.3 + 596 * b + 253.3 * b**2 + 40.1 * b**3 + 2 * b**4
    escape = 2 * w[1] + (7 - above / below) * w[3]
    return escape / (2 * w[2] + escape)


class SoluteBox:
    def __init__(self, edge: int, w: Sequence[float]) -> None:
        grid = itertools.product(range(2 * edge), repeat=3)
        sites = [site for site in grid if sum(site) % 2 == 0 and any(site)]
        number = {site: index for index, site in enumerate(sites)}
        bound = {tuple(c % (2 * edge) for c in jump) for jump in JUMPS}
        entries = []  # rate, to, from, and the solute's move along x
        for site, jump in itertools.product(sites, JUMPS):
            after = tuple((c + d) % (2 * edge) for c, d in zip(site, jump, strict=True))
            if any(after):
                rate = [[w[0], w[4]], [w[3], w[1]]][site in bound][after in bound]
                entries.append((rate, number[after], number[site], 0))
            else:
                opposite = tuple(c % (2 * edge) for c in jump)
                entries.append((w[2], number[opposite], number[site], -jump[0]))
        rates, rows, columns, moves = map(np.array, zip(*entries, strict=True))
        flow, self.shift, self.spread = (
            coo_matrix((rates * moves**power, (rows, columns))).tocsc() for power in range(3)
        )
        diagonal = np.arange(len(sites))
        self.generator = flow - coo_matrix((np.bincount(columns, rates), (diagonal, diagonal)))
        self.weights = np.array([w[4] / w[3] if site in bound else 1 for site in sites])

    def correlation_factor(self) -> float:
        """At long times."""
        nearly = self.generator - 1e-9 * identity(len(self.weights))
        memory = spsolve(nearly.tocsc(), -self.shift @ self.weights)
        return float(1 + 2 * (self.shift @ memory).sum() / (self.spread @ self.weights).sum())

    def mean_square_displacement(self, time: float) -> float:
        """In cell edges, with the vacancy anywhere at the start."""
        size, step = len(self.weights), self.generator
        moments = bmat(
            [[step, None, None], [self.shift, step, None], [self.spread, 2 * self.shift, step]]
        )
        start = np.concatenate([np.full(size, 1 / size), np.zeros(2 * size)])
        return float(3 / 4 * expm_multiply(moments.tocsr() * time, start)[2 * size :].sum())
