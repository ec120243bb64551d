"""Prints the fleet's accuracy table: the mean of three seeds for each noise profile.

usage: python3 bench/fleet/accuracy.py PATH/TO/lapwing [more flags for `lapwing fleet`]
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from statistics import mean
from typing import Any

SEEDS = (1, 2, 3)
PROFILES = ("lab", "field")
KINDS = ("uav", "ugv")


def run(command: list[str], noise: str, seed: int) -> dict[str, Any]:
    flags = ["--noise", noise, "--seed", str(seed), "--json"]
    return json.loads(
        subprocess.run(
            [command[0], "fleet", *command[1:], *flags],
            check=True,
            stdout=subprocess.PIPE,
        ).stdout
    )


def shares(kind: dict[str, Any]) -> Iterator[tuple[str, float]]:
    yield from kind["accuracy"].items()
    yield from ((f"trigger {name}", share) for name, share in kind["trigger"].items())
    yield from (
        (name, kind[name]) for name in ("blamed_beside_healthy", "blamed_beside_faulty")
    )
    triggered, periodic = kind["everyday"]["triggered"], kind["everyday"]["periodic"]
    yield "everyday accuracy, triggered", triggered["accuracy"]
    yield "everyday accuracy, periodic", periodic["accuracy"]
    yield from (
        (f"everyday {name} of periodic", triggered[name] / periodic[name])
        for name in ("bytes", "diagnoser_runs")
    )


def main() -> None:
    columns = []
    for noise in PROFILES:
        results = [run(sys.argv[1:], noise, seed) for seed in SEEDS]
        for kinds in (KINDS[:1], KINDS[1:], KINDS):
            tables = [
                dict(shares(result["kinds"][kind]))
                for result in results
                for kind in kinds
            ]
            columns.append(
                {name: mean(table[name] for table in tables) for name in tables[0]}
            )
    print(
        "| % |",
        " | ".join(
            f"{noise} {kind}" for noise in PROFILES for kind in ("UAV", "UGV", "mean")
        ),
        "|",
    )
    for name in columns[0]:
        print(
            f"| {name} |",
            " | ".join(f"{100 * column[name]:.2f}" for column in columns),
            "|",
        )


if __name__ == "__main__":
    main()
