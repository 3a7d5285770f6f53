"""NumPy and SciPy."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import diags
from scipy.sparse.linalg import expm_multiply

from timing import best_time
from workloads import BINS, FRAMES, HIGH, LOW, PARTICLES


def spreading_frames() -> NDArray[np.float64]:
    """Return the positions to bin: a Gaussian that drifts and spreads."""
    t = np.linspace(0.01, 10, FRAMES)[:, None]
    return t + np.sqrt(2 * t) * np.random.default_rng(0).standard_normal((FRAMES, PARTICLES))


def histogram() -> float:
    """Bin each frame."""
    frames = spreading_frames()
    return best_time(lambda: [np.histogram(x, BINS, (LOW, HIGH)) for x in frames])


def solve() -> float:
    """Solve for v = D = 1 with central differences."""
    dx = (HIGH - LOW) / BINS
    right, left = dx**-2 + 0.5 / dx, dx**-2 - 0.5 / dx
    operator = diags([right, -right - left, left], [-1, 0, 1], (BINS, BINS), format="csr")
    start = np.eye(BINS)[200]
    return best_time(lambda: expm_multiply(operator, start, start=0, stop=10, num=FRAMES + 1))
