"""Numba."""

import os
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import NDArray

from timing import best_time
from with_numpy import spreading_frames
from workloads import AMPLITUDE, BINS, DT, FRAMES, HIGH, LOW, PARTICLES, SAVE_EVERY


def sde(well: bool) -> float:
    """Simulate a share of the particles on each core."""

    @numba.njit(nogil=True, fastmath=True)
    def advance(rng: np.random.Generator, out: NDArray[np.float32]) -> None:
        x = np.zeros(out.shape[1])
        for frame in range(out.shape[0]):
            for _ in range(SAVE_EVERY):
                for i in range(x.size):
                    drift = x[i] - x[i] * x[i] * x[i] if well else 1.0
                    x[i] += drift * DT + AMPLITUDE * rng.standard_normal()
            out[frame] = x

    cores = os.cpu_count() or 1
    outs = [np.empty((FRAMES, PARTICLES // cores), np.float32) for _ in range(cores)]
    rngs = [np.random.Generator(np.random.SFC64(i)) for i in range(cores)]
    with ThreadPoolExecutor(cores) as pool:
        return best_time(lambda: list(pool.map(advance, rngs, outs)))


def histogram() -> float:
    """Bin the frames in parallel."""

    @numba.njit(parallel=True)
    def count(frames: NDArray[np.float64]) -> NDArray[np.int64]:
        counts = np.zeros((len(frames), BINS), np.int64)
        for f in numba.prange(len(frames)):
            for x in frames[f]:
                if LOW <= x < HIGH:
                    counts[f, min(int((x - LOW) * (BINS / (HIGH - LOW))), BINS - 1)] += 1
        return counts

    frames = spreading_frames()
    return best_time(lambda: count(frames))
