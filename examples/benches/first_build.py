"""Times a new crate's first `cargo test --no-run`, for four ways to depend on this checkout.

    cargo build
    python3 examples/benches/first_build.py

With `--baseline CHECKOUT`, it times the dependency that `init` writes, on that checkout and on this one.

Each build starts from an empty target folder, with the versions in Cargo.lock already downloaded.
It is an error if a build takes more CPU time than its limit, which is a multiple of the first's.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from timing import Run, measure, summary

CHECKOUT = Path(__file__).resolve().parents[2]
PATH_KEY = f"path = {json.dumps(str(CHECKOUT), ensure_ascii=False)}"
BARE_KEYS = f"{PATH_KEY}, default-features = false"
# It has no HTTP client, which a crate that calls a model builds with or without a cassette.
CASSETTE_HARNESS = """
fn main() -> std::process::ExitCode {
    evalgate::harness!()
        .target("answer", |request| request.service("openai").map(|openai| openai.url().to_owned()))
        .run()
}
"""


@dataclass(frozen=True)
class Dependency:
    name: str
    # Replaces the line that `init` writes.
    line: str | None
    limit: float
    checkout: Path = CHECKOUT
    has_cassette: bool = False


DEPENDENCIES = [
    Dependency("Without default features", f"evalgate = {{ {BARE_KEYS} }}", 1.0),
    Dependency("As `init` writes it, replaying a cassette", None, 1.15, has_cassette=True),
    Dependency("With `http`, to record one", f'evalgate = {{ {BARE_KEYS}, features = ["http"] }}', 1.3, has_cassette=True),
    Dependency("With default features", f"evalgate = {{ {PATH_KEY} }}", 1.6),
]


def build(dependency: Dependency) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        measure(["cargo", "init", "--lib", "--name", "app", "--vcs", "none"], folder)
        measure([dependency.checkout / "target/debug/evalgate", "init", "--path", dependency.checkout], folder)
        if (line := dependency.line) is not None:
            manifest = Path(folder, "Cargo.toml")
            manifest.write_text(re.sub(r"(?m)^evalgate = .*$", lambda _: line, manifest.read_text()))
        if dependency.has_cassette:
            Path(folder, "tests/evals.rs").write_text(CASSETTE_HARNESS)
        shutil.copy(dependency.checkout / "Cargo.lock", folder)
        measure(["cargo", "fetch"], folder)
        # An empty wrapper turns off a compiler cache.
        variables = {"CARGO_TARGET_DIR": str(Path(folder, "target")), "RUSTC_WRAPPER": ""}
        return measure(["cargo", "test", "--no-run", "--offline", "--message-format=json"], folder, variables)


def dependencies_built(run: Run) -> int:
    messages = map(json.loads, run.printed.splitlines())
    return len({message["package_id"] for message in messages if message["reason"] == "compiler-artifact"}) - 1


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a new crate's first build.")
    parser.add_argument("--baseline", type=Path, help="a built checkout of another commit, to compare this one with")
    parser.add_argument("--limit", type=float, default=0.85, help="the most CPU time, as a multiple of the baseline's")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()

    dependencies = DEPENDENCIES
    if options.baseline:
        dependencies = [
            Dependency("The baseline", None, 1.0, options.baseline.resolve()),
            Dependency("This checkout", None, options.limit),
        ]
    # CPU time rises when the machine is busy, so the builds run together, under the same load.
    with ThreadPoolExecutor(len(dependencies)) as pool:
        rounds = [list(pool.map(build, dependencies)) for _ in range(options.rounds)]
    runs = [summary(of_dependency) for of_dependency in zip(*rounds)]
    ratios = [run.cpu / runs[0].cpu for run in runs]
    print("| The dependency | Crates | CPU time | Times the first |\n" + "| --- " * 4 + "|")
    for dependency, run, ratio in zip(dependencies, runs, ratios):
        print(f"| {dependency.name} | {dependencies_built(run)} | {run.cpu:.0f} s | {ratio:.2f} |")
    for dependency, ratio in zip(dependencies, ratios):
        if ratio > dependency.limit:
            sys.exit(f"{dependency.name}: above the limit of {dependency.limit}")


if __name__ == "__main__":
    main()
