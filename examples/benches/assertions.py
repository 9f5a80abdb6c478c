"""Times cases with five assertions each beside the gate benchmark's, in one run.

    cargo build && cargo build --release
    python3 examples/benches/assertions.py target/release/evalgate target/debug/evalgate

Both sides read the same recorded cases, 7% of which have got worse since an accepted baseline. Each
case has two assertions with texts of its own, two that every case has, and one of 50 regular
expressions. It is an error if assertions take over twice the time, or if their value differs from
one worked out here.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

from gate import HERE, SUITE, Side
from timing import measure, summary

ASSERTED = "metrics: {assertions: {measure: each}}\ndataset: ../asserted.jsonl\n"
LIMIT = 2.0


def write_cases(folder: Path, cases: int, *flags: str) -> float:
    """Returns the share of the assertions that hold."""
    measure([sys.executable, HERE / "generate.py", str(cases), "cases.jsonl", *flags], folder)
    held = 0
    with open(folder / "cases.jsonl") as rows, open(folder / "asserted.jsonl", "w") as out:
        for number, case in enumerate(map(json.loads, rows)):
            answers, output, pattern = case["expected"], case["output"].lower(), f"^[A-Za-z]{{{1 + number % 50}}} "
            case["assert"] = [
                {"contains_any": answers},
                {"not_starts_with": case["input"]},
                {"not_contains": "as an AI"},
                {"max_words": 4},
                {"not_regex": pattern},
            ]
            held += any(f" {answer.lower()}" in f" {output}" for answer in answers)
            held += not output.startswith(case["input"].lower())
            held += ("as an ai" not in output) + (len(output.split()) <= 4) + (not re.search(pattern, output))
            out.write(json.dumps(case) + "\n")
    return held / (5 * cases)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times assertions beside the gate benchmark.")
    parser.add_argument("builds", type=Path, nargs="+", help="builds of the binary")
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        root, sides = Path(name), list[Side]()
        write_cases(root, options.cases)
        for build in options.builds:
            for title, suite in [("three metrics", SUITE), ("five assertions", ASSERTED)]:
                command = [str(build.resolve()), "run", "bench.yaml"]
                side = Side(f"{build}, {title}", options.cases, command, root / str(len(sides)))
                side.folder.mkdir()
                (side.folder / "bench.yaml").write_text(suite)
                measure([*command, "--accept"], side.folder)
                sides.append(side)
        share = write_cases(root, options.cases, "--regressed")
        for side in sides[1::2]:
            value = json.loads(side.gate("--format", "json").printed)["suites"][0]["metrics"]["assertions"]["value"]
            if abs(value - share) > 1e-6:
                sys.exit(f"{side.name} gives {value}, and {share} of the assertions hold")
        # All take turns, so that other work on the machine slows every side alike.
        rounds = [[side.gate() for side in sides] for _ in range(options.rounds)]

    runs = [summary(of_side) for of_side in zip(*rounds)]
    ratios = [run.wall / runs[number - number % 2].wall for number, run in enumerate(runs)]
    print("| | Wall time | CPU time | Peak memory | Times as long |\n" + "| --- " * 5 + "|")
    for side, run, ratio in zip(sides, runs, ratios):
        print(f"| {side.name} | {run.cells(3)} | {ratio:.2f} |")
    if max(ratios) > LIMIT:
        sys.exit(f"assertions take over {LIMIT} times as long")


if __name__ == "__main__":
    main()
