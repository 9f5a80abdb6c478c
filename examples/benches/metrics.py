"""Times each metric on outputs of 1 MB, beside a baseline that reads them and scores nothing.

    cargo build
    python3 examples/benches/metrics.py target/debug/evalgate

The build is unoptimised, as under `cargo test`. Each figure is for a whole process, on the output
that costs the metric most. The exit code is 1 if any takes a second or 100 MiB.
"""

import json
import sys
import tempfile
from pathlib import Path

from timing import Run, measure

SIZE = 1_000_000
SENTENCE = "The relational committees were generalizing 3,850 findings [1], hopefully. "
RUSSIAN = "Москва столица России, "
CHINESE = "北京是中国的首都。"
TEXT = SENTENCE * 20 + RUSSIAN * 2 + CHINESE + " able able able able ...."
ITEMS = '{"LOC": ["Oslo", 1]}'
BASELINE = "hit@1: {}"
METRICS = [
    "exact_match: {}",
    "token_f1: {normalise: unicode, numbers: true}",
    "guarded_f1: {}",
    "contains: {}",
    "bleu: {tokenize: 13a}",
    "bleu: {tokenize: intl}",
    "bleu: {tokenize: char}",
    "rouge1: {}",
    "rouge2: {stem: true}",
    "rougeL: {}",
    "entity_f1: {}",
    "slot_f1: {}",
    r"regex: {value: 'sk-\w+'}",
    "max_words: {value: 100}",
    "json_schema: {value: {items: {type: string}}}",
    "citations: {}",
    "refusal: {}",
]


def filled(unit: str) -> str:
    return unit * (SIZE // len(unit.encode()))


def listed(item: str) -> str:
    return f"[{filled(item + ',')}{item}]"


def outputs() -> dict[str, str]:
    return {
        "English": filled(SENTENCE),
        "Russian": filled(RUSSIAN),
        "Chinese": filled(CHINESE),
        "short words": filled("able "),
        "one word": filled("y"),
        "full stops": filled("."),
        "citations": "".join(f"[{number}]" for number in range(SIZE // 8)),
        "entities": listed('{"text":"Oslo","type":"LOC"}'),
        "objects": listed('{"a":1}'),
        # Just within the limits of `json_schema`, and of `entity_f1` and `slot_f1`.
        "mixed": listed('{"a":1},11,11,11,111'),
        "numbers": listed("11"),
        "slots": listed('{"abcd":1}'),
        "digits": listed("1"),
        "values": f'{{"LOC":{listed("12345")}}}',
    }


def score(binary: Path, metric: str, output: str) -> Run:
    expected = ITEMS if metric.startswith(("entity_f1", "slot_f1")) else TEXT
    case = {"input": "q", "expected": expected, "output": output}
    retrieval = {"relevant": ["a"], "contexts": [{"id": "a"}]}
    with tempfile.TemporaryDirectory() as folder:
        row = json.dumps(case | retrieval, ensure_ascii=False)
        # So that the suite has a score even where a metric declines the large output.
        small = json.dumps(case | retrieval | {"input": "r", "output": "[]"})
        Path(folder, "case.jsonl").write_text(f"{row}\n{small}", encoding="utf-8")
        suite = Path(folder, "suite.yaml")
        suite.write_text(f"dataset: case.jsonl\nrun: {{max_errors: 1}}\nmetrics:\n  {metric}\n")
        return measure([binary, "run", "--accept", suite], folder)


def main() -> int:
    binary, texts = Path(sys.argv[1]).resolve(), outputs()
    rows = []
    for metric in [BASELINE, *METRICS]:
        runs = {name: score(binary, metric, text) for name, text in texts.items()}
        slowest = max(runs, key=lambda name: runs[name].cpu)
        seconds, peak = runs[slowest].cpu, max(run.mebibytes for run in runs.values())
        print(f"{metric:48} {seconds:5.2f} s {peak:4.0f} MiB  slowest on {slowest}", flush=True)
        rows.append((seconds, peak))
    return int(any(seconds > 1 or peak > 100 for seconds, peak in rows))


if __name__ == "__main__":
    sys.exit(main())
