"""Writes a seeded QA workload: generate.py N OUT.jsonl [--regressed]

Each case has 1-3 gold answers, a recorded output and five passages of about 100 words (3.4 kB a
case). --regressed writes the same cases with 7% of the outputs replaced by wrong ones.
"""

import json
import random
import sys

count, path, regressed = int(sys.argv[1]), sys.argv[2], "--regressed" in sys.argv
rng, damage = random.Random(1), random.Random(2)
vocabulary: list[str] = [
    "".join(rng.choice("bcdfghklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 4)))
    for _ in range(20_000)
]
filler: list[str] = vocabulary + ["the", "a", "an", "of", "and", "in"] * 800


def phrase(fewest: int, most: int) -> str:
    return " ".join(rng.choices(vocabulary, k=rng.randint(fewest, most))).title()


def punctuate(words: list[str]) -> str:
    return " ".join(w + ("." if i % 17 == 16 else "," if i % 7 == 6 else "") for i, w in enumerate(words))


with open(path, "w") as out:
    for i in range(count):
        expected = [phrase(1, 3) for _ in range(rng.randint(1, 3))]
        gold, luck, wrong = rng.choice(expected), rng.random(), phrase(1, 4)
        if luck < 0.45:
            output = gold
        elif luck < 0.65:
            output = f"The {gold.lower()}."
        else:
            output = f"{gold}, {wrong}" if luck < 0.85 else wrong
        if damage.random() < 0.07 and regressed:
            output = wrong
        passages = [rng.choices(filler, k=rng.randint(90, 110)) for _ in range(5)]
        if rng.random() < 0.85:
            passages[rng.randrange(5)].insert(rng.randrange(90), gold)
        case: dict[str, str | list[str]] = {
            "id": f"q{i:06d}",
            "input": f"What is the {phrase(4, 8).lower()}?",
            "expected": expected,
            "output": output,
            "contexts": [punctuate(p) for p in passages],
        }
        out.write(json.dumps(case) + "\n")
