"""Times the metrics whose bootstrap is slowest, on cases that have all changed.

    python3 examples/benches/bootstrap.py target/debug/evalgate OTHER_BUILD

A bootstrap's cost grows with the number of distinct scores, and here most cases have their own.
Each build records its own baseline. It is an error if two builds give different figures.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from gate import Side
from timing import measure, summary

METRICS = ["token_f1", "bleu"]


def write_cases(path: Path, cases: int, share_wrong: float) -> None:
    texts, damage = random.Random(1), random.Random(share_wrong)
    with open(path, "w") as out:
        for number in range(cases):
            words = [f"w{texts.randrange(5_000)}" for _ in range(texts.randint(10, 40))]
            output = [word if damage.random() > share_wrong else "wrong" for word in words][damage.randrange(5) :]
            row = {"id": number, "input": number, "expected": " ".join(words), "output": " ".join(output)}
            out.write(json.dumps(row) + "\n")


def figures(report: str) -> object:
    return json.loads(report)["suites"][0]["metrics"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the bootstrap of graded and corpus metrics.")
    parser.add_argument("builds", type=Path, nargs="+", help="builds of the binary")
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    print("| | Metric | Wall time | CPU time | Peak memory |\n" + "| --- " * 5 + "|")
    for metric in METRICS:
        with tempfile.TemporaryDirectory() as name:
            root, sides = Path(name), list[Side]()
            write_cases(root / "cases.jsonl", options.cases, 0.2)
            for number, build in enumerate(options.builds):
                command = [str(build.resolve()), "run", "bench.yaml"]
                side = Side(str(build), options.cases, command, root / str(number))
                side.folder.mkdir()
                (side.folder / "bench.yaml").write_text(f"metrics: [{metric}]\ndataset: ../cases.jsonl\n")
                measure([*command, "--accept"], side.folder)
                sides.append(side)
            write_cases(root / "cases.jsonl", options.cases, 0.3)
            first, *others = [figures(side.gate("--format", "json").printed) for side in sides]
            if any(other != first for other in others):
                sys.exit(f"the builds disagree:\n{first}\n{others}")
            rounds = [[side.gate() for side in sides] for _ in range(options.rounds)]
        for side, runs in zip(sides, zip(*rounds)):
            print(f"| {side.name} | `{metric}` | {summary(runs).cells(2)} |", flush=True)


if __name__ == "__main__":
    main()
