"""The sizes of the workloads. BenchmarkWorkload in the parent folder has the same."""

from typing import NamedTuple

PARTICLES, STEPS, SAVE_EVERY, DT = 10_000, 10_000, 10, 1e-3
FRAMES = STEPS // SAVE_EVERY
AMPLITUDE: float = (2 * DT) ** 0.5
BINS, LOW, HIGH = 600, -25.0, 50.0
TRAIN_STEPS, LEARNING_RATE = 200, 3e-4


class Network(NamedTuple):
    """A dense network and its batch size."""

    widths: tuple[int, ...]
    batch: int


WIDE = Network((601, 512, 256, 256, 512, 600), 32)
NARROW = Network((2, 64, 64, 64, 1), 1024)
