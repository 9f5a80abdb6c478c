"""Times a run of mutants beside a plain run of the same cases, at two sizes.

    cargo build && python3 examples/benches/mutants.py target/debug/evalgate

The weak suite misses most mutants, so it also pays for suggestions. It is an error if mutants take over
15 times as long as a plain run, or if ten times the cases take over 13 times as long.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from timing import measure, summary

SUITES = {
    "strong": "metrics: {guarded_f1: 0.9, exact_match: 0.9}\nassert: [max_words: 60]",
    "weak": "assert: [max_words: 60]",
}
THINGS = "kettle lamp helmet saddle tent jacket printer monitor blanket ladder".split()
CITIES = "Bergen Lima Nairobi Osaka Porto Quebec Riga Tunis".split()
SENTENCES = [
    "The {thing} is sent from {city} within {number} days, and the courier will ask for a signature.",
    "You can return the {thing} at our shop in {city}. A fee of {number} euros applies after the first month.",
    "Our workshop in {city} has repaired {number} of these, so your {thing} should be ready soon.",
]
MOST_TIMES_A_RUN, MOST_TIMES_A_TENTH = 15, 13


def write_cases(file: Path, count: int) -> None:
    seeded = random.Random(1)
    with open(file, "w") as rows:
        for case in range(count):
            thing, city = seeded.choice(THINGS), seeded.choice(CITIES)
            text = seeded.choice(SENTENCES).format(thing=thing, city=city, number=seeded.randrange(2, 90))
            row = {"id": f"c{case}", "input": f"What of order {case}, a {thing}?", "expected": text, "output": text}
            rows.write(json.dumps(row) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Times mutants beside a plain run.")
    parser.add_argument("build", type=Path, help="a build of the binary")
    parser.add_argument("--cases", type=int, default=1_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    command, is_slow = [str(options.build.resolve()), "run", "bench.yaml"], False

    print("| Suite | Cases | Mutants | Plain run | Run of mutants | Times as long |\n" + "| --- " * 6 + "|")
    for name, checks in SUITES.items():
        times = []
        for count in (options.cases, 10 * options.cases):
            with tempfile.TemporaryDirectory() as folder:
                cache = {"EVALGATE_CACHE_DIR": f"{folder}/cache"}
                write_cases(Path(folder, "cases.jsonl"), count)
                Path(folder, "bench.yaml").write_text(f"{checks}\nmutants: {{min: 0}}\ndataset: cases.jsonl\n")
                measure([*command, "--accept"], folder, cache)
                # The two take turns, so that other work on the machine slows both alike.
                sides = [command, [*command, "--mutants"]]
                rounds = [[measure(side, folder, cache) for side in sides] for _ in range(options.rounds)]
            plain, spoiled = (summary(runs) for runs in zip(*rounds))
            mutants, ratio = spoiled.printed.split("): ")[1].split()[0], spoiled.wall / plain.wall
            print(f"| {name} | {count:,} | {mutants} | {plain.wall:.2f} s | {spoiled.wall:.2f} s | {ratio:.1f} |")
            times.append(spoiled.wall)
            is_slow |= count == options.cases and ratio > MOST_TIMES_A_RUN
        is_slow |= times[1] > MOST_TIMES_A_TENTH * times[0]
    if is_slow:
        sys.exit("mutants take longer than they may")


if __name__ == "__main__":
    main()
