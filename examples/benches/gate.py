"""Times the whole gate beside a plain Python and numpy script, in one run.

    cargo build && cargo build --release
    python3 examples/benches/gate.py target/release/evalgate target/debug/evalgate --cases 10000 100000

Each side scores exact match, token F1 and answer-in-context@5 on recorded cases, 7% of which have
got worse since an accepted baseline. The script needs numpy. Each build records its own baseline, so
builds of different versions can be compared. Only the first build runs at the later sizes, unless
--all-sizes is given. It is an error if a build's means differ from the script's.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import Run, measure, summary

SUITE = "metrics: [exact_match, token_f1, answer_in_context@5]\ndataset: ../cases.jsonl\n"
REGRESSED = 1
HERE = Path(__file__).resolve().parent


def check_means(report: str, printed_by_script: str) -> None:
    metrics = json.loads(report)["suites"][0]["metrics"]
    theirs = dict(re.findall(r"(\S+): mean ([\d.]+)", printed_by_script))
    if any(abs(metric["value"] - float(theirs[name])) > 1e-4 for name, metric in metrics.items()):
        sys.exit(f"the two sides disagree:\n{report}\n{printed_by_script}")


@dataclass(frozen=True)
class Side:
    name: str
    cases: int
    command: list[str]
    folder: Path

    def gate(self, *flags: str) -> Run:
        return measure([*self.command, *flags], self.folder, {"CI": "true"}, REGRESSED)


def prepare(folder: Path, cases: int, builds: list[Path], with_script: bool) -> list[Side]:
    """Records the baselines, then damages the outputs."""
    generate = [sys.executable, str(HERE / "generate.py"), str(cases), "cases.jsonl"]
    folder.mkdir()
    measure(generate, folder)
    sides = []
    for number, build in enumerate(builds):
        side = Side(str(build), cases, [str(build.resolve()), "run", "bench.yaml"], folder / str(number))
        side.folder.mkdir()
        (side.folder / "bench.yaml").write_text(SUITE)
        measure([*side.command, "--accept"], side.folder)
        sides.append(side)
    if with_script:
        script = [sys.executable, str(HERE / "script_gate.py"), "cases.jsonl", "baseline.json"]
        measure(script, folder)
        sides.append(Side("script", cases, script, folder))
    measure([*generate, "--regressed"], folder)
    return sides


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the whole gate beside a script.")
    parser.add_argument("builds", type=Path, nargs="+", help="builds of the binary")
    parser.add_argument("--cases", type=int, nargs="+", default=[10_000])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--all-sizes", action="store_true", help="run every build at every size")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as root:
        first, *later = options.cases
        sides = prepare(Path(root, str(first)), first, options.builds, with_script=True)
        printed_by_script = sides[-1].gate().printed
        for side in sides[:-1]:
            check_means(side.gate("--format", "json").printed, printed_by_script)
        builds = options.builds if options.all_sizes else options.builds[:1]
        for cases in later:
            sides += prepare(Path(root, str(cases)), cases, builds, with_script=False)
        os.sync()
        # All take turns, so that other work on the machine slows every side and size alike.
        rounds = [[side.gate() for side in sides] for _ in range(options.rounds)]

    runs = [summary(of_side) for of_side in zip(*rounds)]
    script = runs[len(options.builds)]
    print("| | Cases | Wall time | CPU time | Peak memory | Times as fast |\n" + "| --- " * 6 + "|")
    for side, run in zip(sides, runs):
        ratio = f"{script.wall / run.wall:.1f}" if side.cases == first else ""
        print(f"| {side.name} | {side.cases:,} | {run.cells(3)} | {ratio} |")


if __name__ == "__main__":
    main()
