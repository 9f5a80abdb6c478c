description: >-
  Questions about the handbook of Tarnwick, an invented wiki server, put to the pipeline in
  examples/handbook. The corpus, questions and labels are model-labelled: written and labelled by a
  language model, and unchecked by people.

# The name under which tests/evals.rs registers the pipeline.
target: {function: answer}

# Each `min` is a floor, a little under today's score. Every metric is also compared, case by case,
# with the baseline in snapshots/, which catches a drop that stays above the floor.
metrics:
  exact_match: {min: 0.78}
  token_f1: {min: 0.8, max_fooled: 1} # blind to negation, so the minimal pairs may all fool it
  guarded_f1: 0.8 # short for {min: 0.8}; token F1, but 0 when the negation is wrong
  answer_in_context@3: 0.95 # if this holds while the others drop, retrieval is not to blame
  negation_consistency: 0.75 # a pair counts only when both of its halves are right

# Questions about one passage share a `cluster`: they tend to fail together, so the bootstrap draws
# them together. An `expected` of "" marks a question that the handbook cannot answer.
dataset:
  - data/questions.jsonl
  - data/negation-pairs.jsonl

cases:
  # A `must_pass` case is a test of its own, so a good average cannot hide its failure.
  - id: default-port
    input: Which port does the server listen on?
    expected: [8420, port 8420] # the best match counts
    relevant: [network]
    tags: [answerable, number]
    cluster: network
    must_pass: true

  - id: take-backup
    input: How do I take a backup?
    expected: tarn backup create
    relevant: [backup]
    tags: [answerable, command]
    cluster: backup
    must_pass: true

  - id: refund-policy
    input: What is your refund policy?
    expected: "" # the right answer is none at all
    tags: [unanswerable]
    must_pass: true

  # A negation pair: nearly the same words, opposite answers. Matching keywords gets one half wrong.
  - id: search-needs-plugin
    input: Does search need the index plugin?
    expected: yes
    negated: {input: "Does search work without the index plugin?", expected: no}
    relevant: [search]
    tags: [answerable, yes-no, negation]
    cluster: search

# These test the metrics, not the pipeline: a metric is fooled when it scores a sentence with the
# opposite meaning as high as a correct paraphrase.
minimal_pairs: data/minimal-pairs.jsonl
