target: {function: capital}
run: {concurrency: 3, timeout: 30}
metrics: {exact_match: 1}
regression: off
cases:
  - {input: Kenya, expected: Nairobi}
  - {input: Norway, expected: Oslo}
  - {input: Peru, expected: Lima}
