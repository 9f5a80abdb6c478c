"""The gate as a plain script, the speed to beat: script_gate.py CASES.jsonl BASELINE.json

Scores exact match, token F1 and answer-in-context@5. Writes the baseline if it is missing;
otherwise runs a 10,000-round paired bootstrap per metric. Needs numpy.
"""

import json
import os
import re
import string
import sys
from collections import Counter
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

PUNCTUATION = str.maketrans("", "", string.punctuation)
ARTICLES = re.compile(r"\b(a|an|the)\b")
ROUNDS, CHUNK = 10_000, 100


class Case(TypedDict):
    id: str
    expected: list[str]
    output: str
    contexts: list[str]


def normalise(text: str) -> str:
    return " ".join(ARTICLES.sub(" ", text.lower().translate(PUNCTUATION)).split())


def f1(output: list[str], gold: list[str]) -> float:
    shared = sum((Counter(output) & Counter(gold)).values())
    return 2 * shared / (len(output) + len(gold)) if shared else float(output == gold)


def score(case: Case) -> dict[str, float]:
    output, golds = normalise(case["output"]), [normalise(g) for g in case["expected"]]
    passages = (f" {normalise(p)} " for p in case["contexts"][:5])
    return {
        "exact_match": float(output in golds),
        "token_f1": max(f1(output.split(), g.split()) for g in golds),
        "answer_in_context@5": float(any(f" {g} " in p for p in passages for g in golds)),
    }


def share_worse(differences: NDArray[np.float64]) -> float:
    rng, n = np.random.default_rng(0), len(differences)
    means = [differences[rng.integers(0, n, (CHUNK, n))].mean(axis=1) for _ in range(ROUNDS // CHUNK)]
    return float((np.concatenate(means) < 0).mean())


def gate(scores: dict[str, dict[str, float]], baseline_path: str) -> int:
    if not os.path.exists(baseline_path):
        with open(baseline_path, "w") as out:
            json.dump(scores, out)
        return 0
    with open(baseline_path) as stored:
        baseline = json.load(stored)
    regressed = False
    for metric in next(iter(scores.values())):
        now = np.array([s[metric] for s in scores.values()])
        worse = share_worse(now - np.array([baseline[i][metric] for i in scores]))
        regressed |= worse >= 0.95
        print(f"{metric}: mean {now.mean():.4f}, worse in {worse:.3f} of resamples")
    return int(regressed)


if __name__ == "__main__":
    with open(sys.argv[1]) as lines:
        sys.exit(gate({case["id"]: score(case) for case in map(json.loads, lines)}, sys.argv[2]))
