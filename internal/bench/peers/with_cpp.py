"""The programs that ./run builds from sde.cpp."""

import subprocess
import sys
from pathlib import Path

from timing import RUNS


def _sde(program: str, well: bool) -> float:
    command = [str(Path(sys.prefix, "bin", program)), str(int(well))]
    return min(float(subprocess.check_output(command).split()[0]) for _ in range(RUNS))


def sde_openmp(well: bool) -> float:
    """Simulate with the normals of <random>."""
    return _sde("sde_openmp", well)


def sde_mkl(well: bool) -> float:
    """Simulate with the normals of MKL."""
    return _sde("sde_mkl", well)
