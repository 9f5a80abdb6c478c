"""Times reading and writing a large baseline, for several builds in one run.

    python3 examples/benches/baseline.py target/release/evalgate OTHER_BUILD

Each build records the gate benchmark's cases in its own format. What is timed is `evalgate accept`
on that file as a first proposal, which reads it and writes it again and does little else.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from gate import HERE, SUITE
from timing import Run, measure, summary


def accept(build: Path, folder: Path) -> Run:
    (folder / "snapshots/bench.snap").unlink()
    shutil.copy(folder / "recorded.snap", folder / "snapshots/bench.snap.new")
    return measure([build.resolve(), "accept", "bench.yaml"], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times reading and writing a baseline.")
    parser.add_argument("builds", type=Path, nargs="+", help="builds of the binary")
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as root:
        measure([sys.executable, HERE / "generate.py", str(options.cases), "cases.jsonl"], root)
        sides = [(build, Path(root, str(number))) for number, build in enumerate(options.builds)]
        for build, folder in sides:
            folder.mkdir()
            (folder / "bench.yaml").write_text(SUITE)
            measure([build.resolve(), "run", "bench.yaml", "--accept"], folder)
            shutil.copy(folder / "snapshots/bench.snap", folder / "recorded.snap")
        rounds = [[accept(*side) for side in sides] for _ in range(options.rounds)]
        print("| | File | Wall time | CPU time | Peak memory |\n" + "| --- " * 5 + "|")
        for (build, folder), runs in zip(sides, zip(*rounds)):
            megabytes = (folder / "recorded.snap").stat().st_size / 1e6
            print(f"| {build} | {megabytes:.1f} MB | {summary(runs).cells(3)} |")


if __name__ == "__main__":
    main()
