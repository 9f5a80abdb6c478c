"""Times the `bm25` target beside the Python package bm25s, on the same files, in one run.

    cargo build --release
    python3 -m venv /tmp/bm25s && /tmp/bm25s/bin/pip install bm25s
    /tmp/bm25s/bin/python examples/bench_bm25/bench.py target/release/evalgate

Each side is a whole process that reads the corpus, indexes it, answers every query and scores the
rankings. The exit code is 1 if evalgate is slower, needs 1 GiB, or ranks otherwise.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

VOCABULARY = 200_000
GIB = 1024**3
SUITE = """\
target: {bm25: {corpus: data/corpus.jsonl, k: 20}}
dataset: data/queries.jsonl
metrics: {mrr@20: 0.01}
regression: off
"""


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    peak_bytes: int
    report: str


def write_data(folder: Path, passages: int, queries: int) -> None:
    """Words follow Zipf's law, so queries hold the common words that cost a search the most."""
    rng = random.Random(0)
    letters = "abcdefghijklmnopqrstuvwxyz"
    words = ["".join(rng.choices(letters, k=len(str(rank)) + 1)) for rank in range(VOCABULARY)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    asked_about = set(rng.sample(range(passages), queries))
    folder.mkdir()
    with open(folder / "corpus.jsonl", "w") as corpus, open(folder / "queries.jsonl", "w") as cases:
        for number in range(passages):
            text = rng.choices(words, cum_weights=weights, k=rng.randint(50, 150))
            print(json.dumps({"id": f"p{number}", "text": " ".join(text)}), file=corpus)
            if number in asked_about:
                query = rng.sample(text, 5) + rng.choices(words, cum_weights=weights, k=5)
                case = {"id": f"q{number}", "input": " ".join(query), "relevant": [f"p{number}"]}
                print(json.dumps(case), file=cases)


def measure(command: list[str], folder: str) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        report = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command[0]} failed:\n{report}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit, report)


def summary(runs: list[Run]) -> Run:
    """The median times and the highest peak."""
    wall = statistics.median(run.wall for run in runs)
    cpu = statistics.median(run.cpu for run in runs)
    return Run(wall, cpu, max(run.peak_bytes for run in runs), runs[0].report)


def main() -> int:
    parser = argparse.ArgumentParser(description="Times the bm25 target beside bm25s.")
    parser.add_argument("evalgate", type=Path, help="a release build of the binary")
    parser.add_argument("--passages", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=1_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    commands = [
        [str(options.evalgate.resolve()), "run", "bench.yaml", "--format", "json"],
        [sys.executable, str(Path(__file__).resolve().with_name("with_bm25s.py")), "data"],
    ]
    with tempfile.TemporaryDirectory() as folder:
        write_data(Path(folder, "data"), options.passages, options.queries)
        Path(folder, "bench.yaml").write_text(SUITE)
        # The sides take turns, so that other work on the machine slows both alike.
        rounds = [[measure(command, folder) for command in commands] for _ in range(options.rounds)]
    ours, theirs = (summary(list(runs)) for runs in zip(*rounds))
    our_mrr = json.loads(ours.report)["suites"][0]["metrics"]["mrr@20"]["value"]
    their_mrr = float(theirs.report)

    print("| | Wall time | CPU time | Peak memory | `mrr@20` |\n| --- | --- | --- | --- | --- |")
    rows = [("evalgate", ours, our_mrr), (f"bm25s {version('bm25s')}", theirs, their_mrr)]
    for name, run, mrr in rows:
        memory = f"{run.peak_bytes / 1024**2:.0f} MiB"
        print(f"| {name} | {run.wall:.2f} s | {run.cpu:.2f} s | {memory} | {mrr:.4f} |")
    # bm25s scores in single precision and breaks ties otherwise, which moves a few ranks.
    agree = abs(our_mrr - their_mrr) < 0.002
    return 0 if agree and ours.wall <= theirs.wall and ours.peak_bytes < GIB else 1


if __name__ == "__main__":
    sys.exit(main())
