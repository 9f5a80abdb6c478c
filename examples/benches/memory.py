"""Measures peak memory and the size of the cache folder where a run could store one thing many times.

    cargo build --release
    python3 examples/benches/memory.py target/release/evalgate [BASELINE_BUILD]

Each figure is of a whole process that gates a suite on its accepted baseline, with a cache folder of
its own. It is an error if the first build is past a limit. The baseline build is only shown.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gate import HERE, SUITE
from timing import measure

Row = dict[str, object]


@dataclass(frozen=True)
class Cost:
    """Both are in MiB."""

    peak: float
    cache: float


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    limit: float
    unit: str


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with open(path, "w") as out:
        out.writelines(json.dumps(row) + "\n" for row in rows)


def cost(build: Path, root: Path, suite: str) -> Cost:
    with tempfile.TemporaryDirectory(dir=root) as name:
        folder = Path(name)
        (folder / "bench.yaml").write_text(suite)
        # A dataset may only name a file that lies within the suite's folder.
        for text in root.glob("*.txt"):
            shutil.copy(text, folder)
        command = [str(build.resolve()), "run", "bench.yaml"]
        variables = {"EVALGATE_CACHE_DIR": str(folder / "cache")}
        measure([*command, "--accept"], folder, variables)
        peak = measure(command, folder, {**variables, "CI": "true"}).mebibytes
        stored = sum(file.stat().st_size for file in (folder / "cache").rglob("*") if file.is_file())
        return Cost(peak, stored / 2**20)


def conversation(run: Callable[[str], Cost]) -> Iterator[Figure]:
    reply = "The parcel left our depot this morning. " * 10
    target = json.dumps({"command": ["sh", "-c", f"cat > /dev/null; echo {reply}"]})

    def cache(turns: int) -> float:
        case = {"turns": [{"input": f"Where is parcel {turn}?", "expected": "depot"} for turn in range(turns)]}
        return run(f"target: {target}\nrun: {{repeats: 1}}\nmetrics: [contains]\ncases: [{json.dumps(case)}]\n").cache

    yield Figure("The cache of a conversation of 200 turns, against one of 20", cache(200) / cache(20), 15, "times")


def shared_file(run: Callable[[str], Cost], root: Path) -> Iterator[Figure]:
    (root / "manual.txt").write_text("".join(f"Step {step:05} of the manual: turn it off.\n" for step in range(5_200)))
    manual = {"$file": "manual.txt"}
    inputs: list[Callable[[int], object]] = [
        lambda number: {"manual": manual, "question": f"What is step {number}?"},
        lambda number: [{"role": "system", "content": manual}, {"role": "user", "content": f"Step {number}?"}],
    ]
    rows: list[Row] = [
        {"id": f"q{number}", "input": inputs[number % 2](number), "expected": "off", "output": "off"}
        for number in range(1_000)
    ]
    write_rows(root / "shared.jsonl", rows)
    inline = "cases:\n" + "".join(f"  - {json.dumps(row)}\n" for row in rows)
    for where, cases in [("in the suite", inline), ("in a dataset", "dataset: ../shared.jsonl\n")]:
        spent, work = run(f"metrics: [exact_match]\n{cases}"), f"1,000 cases {where} that share a file of 200 kB"
        yield Figure(f"{work}: memory", spent.peak, 80, "MiB")
        yield Figure(f"{work}: cache", spent.cache, 20, "MiB")


def placeholder(run: Callable[[str], Cost], root: Path, cases: int) -> Iterator[Figure]:
    rows: Iterator[Row] = (
        {"id": f"q{number}", "input": {"order": f"A{number}"}, "output": f"Order A{number} has shipped."}
        for number in range(cases)
    )
    write_rows(root / "orders.jsonl", rows)
    for where, form in [("an assertion", "assert: [regex: '%s']"), ("a metric", "metrics: {regex: {value: '%s'}}")]:
        patterns = [r"\b{{input.order}}\b has \w+", r"\bA\d+\b has \w+"]
        filled, plain = (run(f"{form % pattern}\ndataset: ../orders.jsonl\n").peak for pattern in patterns)
        work = f"A regex with a placeholder as {where} of {cases:,} cases, against a plain one"
        yield Figure(work, filled / plain, 2, "times")


def recorded(run: Callable[[str], Cost], root: Path) -> Iterator[Figure]:
    if not (root / "cases.jsonl").exists():
        measure([sys.executable, HERE / "generate.py", "100000", "cases.jsonl"], root)
    yield Figure("100,000 recorded cases", run(SUITE).peak, 150, "MiB")


def figures(build: Path, root: Path, options: argparse.Namespace) -> list[Figure]:
    def run(suite: str) -> Cost:
        return cost(build, root, suite)

    works = {
        "conversation": conversation(run),
        "file": shared_file(run, root),
        "regex": placeholder(run, root, options.regex_cases),
        "recorded": recorded(run, root),
    }
    return [figure for name in options.only or works for figure in works[name]]


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures peak memory and the size of the cache.")
    parser.add_argument("build", type=Path, help="the build that must stay within the limits")
    parser.add_argument("baseline", type=Path, nargs="?", help="a build to show beside it")
    parser.add_argument("--only", nargs="+", choices=["conversation", "file", "regex", "recorded"])
    parser.add_argument("--regex-cases", type=int, default=10_000)
    options = parser.parse_args()

    builds = [build for build in (options.build, options.baseline) if build]
    with tempfile.TemporaryDirectory() as root:
        columns = [figures(build, Path(root), options) for build in builds]

    print(f"| Work | {' | '.join(map(str, builds))} | Limit |\n" + "| --- " * (len(builds) + 2) + "|")
    for row in zip(*columns):
        values = " | ".join(f"{figure.value:,.1f} {figure.unit}" for figure in row)
        print(f"| {row[0].work} | {values} | {row[0].limit} {row[0].unit} |")
    if missed := [figure.work for figure in columns[0] if figure.value > figure.limit]:
        sys.exit("past its limit:\n" + "\n".join(missed))


if __name__ == "__main__":
    main()
