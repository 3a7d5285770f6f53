"""Time other tools on the workloads of BenchmarkWorkload, and print a line of JSON for each."""

import argparse
import json
from importlib import import_module
from typing import NamedTuple

from workloads import NARROW, WIDE, Network


class Peer(NamedTuple):
    """A function that returns seconds. It is imported late, so that no other library's threads compete with it."""

    module: str
    function: str
    arguments: tuple[bool | Network, ...] = ()

    def seconds(self) -> float:
        """Run the function."""
        return float(getattr(import_module(self.module), self.function)(*self.arguments))


def _simulators(well: bool) -> dict[str, Peer]:
    return {
        "openmp": Peer("with_cpp", "sde_openmp", (well,)),
        "mkl": Peer("with_cpp", "sde_mkl", (well,)),
        "numba": Peer("with_numba", "sde", (well,)),
        "jax": Peer("with_jax", "sde", (well,)),
    }


def _trainers(function: str, *arguments: Network) -> dict[str, Peer]:
    return {"torch": Peer("with_torch", function, arguments), "jax": Peer("with_jax", function, arguments)}


WORKLOADS = {
    "sde-constant": _simulators(well=False),
    "sde-well": _simulators(well=True),
    "histogram": {"numpy": Peer("with_numpy", "histogram"), "numba": Peer("with_numba", "histogram")},
    "train-wide": _trainers("train", WIDE),
    "train-narrow": _trainers("train", NARROW),
    "train-residual": _trainers("residual"),
    "solve": {"scipy": Peer("with_numpy", "solve")},
}


def main() -> None:
    """Time the peers that the command line names."""
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("peer", nargs="*", help="all of the workload's by default")
    arguments = parser.parse_args()
    peers = WORKLOADS[arguments.workload]
    if unknown := [name for name in arguments.peer if name not in peers]:
        parser.error(f"{arguments.workload} has the peers {', '.join(peers)}, not {unknown[0]}")
    for name in arguments.peer or peers:
        result = {"workload": arguments.workload, "peer": name, "seconds": round(peers[name].seconds(), 5)}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
