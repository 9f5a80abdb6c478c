#!/usr/bin/env python3
"""Times the whole gate beside a hand-written script: bench.py BINARY [SIZE ...]

Both score exact match, token F1 and answer-in-context@5 on recorded cases, 7% of which have got
worse since an accepted baseline. The workload and the script are in $EVALGATE_REFERENCE_DIR/bench,
and need numpy. The script runs at the first size only, 10,000 unless given.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SUITE = "metrics: [exact_match, token_f1, answer_in_context@5]\ndataset: ../cases.jsonl\n"
RUNS = 3


@dataclass(order=True)
class Cost:
    wall: float
    cpu: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.wall:8.3f} s wall {self.cpu:8.3f} s CPU {self.mebibytes:7.0f} MiB"


def measure(command: list[str], folder: Path, expected_exit: int) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, env={**os.environ, "CI": "true"})
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected_exit:
        sys.exit(f"{command} did not exit with {expected_exit}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(binary: Path, reference: Path, size: int, with_script: bool) -> None:
    generate = [sys.executable, str(reference / "generate.py"), str(size), "cases.jsonl"]
    script = [sys.executable, str(reference / "script_gate.py"), "cases.jsonl", "baseline.json"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "evals").mkdir()
        (folder / "evals/bench.yaml").write_text(SUITE)
        measure(generate, folder, 0)
        measure([str(binary), "run", "--accept"], folder, 0)
        if with_script:
            measure(script, folder, 0)
        measure([*generate, "--regressed"], folder, 0)

        ours = min(measure([str(binary), "run"], folder, 1) for _ in range(RUNS))
        print(f"{size:>9,} cases  evalgate {ours}")
        if with_script:
            theirs = min(measure(script, folder, 1) for _ in range(RUNS))
            print(f"{size:>9,} cases  script   {theirs}  ({theirs.wall / ours.wall:.1f} times as long)")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    reference = Path(os.environ["EVALGATE_REFERENCE_DIR"]).resolve() / "bench"
    for index, size in enumerate(sys.argv[2:] or ["10000"]):
        compare(Path(sys.argv[1]).resolve(), reference, int(size), with_script=index == 0)


if __name__ == "__main__":
    main()
