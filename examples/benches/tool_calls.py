"""Times the pairing of a transcript of 1,000 tool calls, beside a baseline that reads it and pairs nothing.

    cargo build
    python3 examples/benches/tool_calls.py target/debug/evalgate

The build is unoptimised, as under `cargo test`. Each figure is the CPU time of a whole process. The
exit code is 1 if any takes a second.
"""

import json
import random
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from timing import measure, summary

CALLS = 1_000
METRICS = {
    "read only": "tool_calls: {ignore: refund}",
    "any order": "tool_calls: {}",
    "listed": "tool_calls: {order: listed}",
}

Arguments = Sequence[Mapping[str, object]]


def transcripts() -> dict[str, tuple[Arguments, Arguments]]:
    """The expected and the actual arguments. All calls are to one tool, which is the hard case."""
    orders = [{"id": number, "reason": "late"} for number in range(CALLS)]
    shuffled = random.Random(1).sample(orders, CALLS)
    return {
        "all different, shuffled": (orders, shuffled),
        "all different, all wrong": (orders, [order | {"reason": "lost"} for order in shuffled]),
        "all alike": ([orders[0]] * CALLS, [orders[0]] * CALLS),
        "any arguments": ([{"$any": True}] * CALLS, shuffled),
        "either of two": ([order | {"id": {"$any_of": [n + 1, n]}} for n, order in enumerate(orders)], shuffled),
        "overlapping ranges": ([order | {"id": {"$min": order["id"]}} for order in orders], shuffled),
    }


def seconds(binary: Path, metric: str, expected: Arguments, actual: Arguments) -> float:
    calls = [{"function": {"name": "refund", "arguments": json.dumps(it)}} for it in actual]
    result = {"role": "tool", "content": "ok"}
    case = {
        "input": "Refund them all.",
        "expected_calls": [{"name": "refund", "arguments": it} for it in expected],
        "messages": [it for call in calls for it in ({"role": "assistant", "tool_calls": [call]}, result)],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.jsonl").write_text(json.dumps(case))
        suite = Path(folder, "suite.yaml")
        suite.write_text(f"dataset: case.jsonl\nmetrics:\n  {metric}\n")
        return summary([measure([binary, "run", "--accept", suite], folder) for _ in range(3)]).cpu


def main() -> int:
    binary, slowest = Path(sys.argv[1]).resolve(), 0.0
    print(f"{'':28}" + "".join(f"{name:>12}" for name in METRICS))
    for name, (expected, actual) in transcripts().items():
        row = [seconds(binary, metric, expected, actual) for metric in METRICS.values()]
        print(f"{name:28}" + "".join(f"{cell:10.2f} s" for cell in row), flush=True)
        slowest = max(slowest, *row)
    return int(slowest > 1)


if __name__ == "__main__":
    sys.exit(main())
