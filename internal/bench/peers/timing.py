"""How every peer is timed."""

import time
from collections.abc import Callable

RUNS = 3


def best_time(run: Callable[[], object]) -> float:
    """Return the seconds of the fastest run, after one that warms up and compiles."""
    run()
    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return min(seconds)
