description: >-
  The retrieval step of examples/handbook on its own, held against plain BM25. The corpus, questions
  and labels are model-labelled: written and labelled by a language model, and unchecked by people.

# The pipeline's best ten passages, as tests/evals.rs registers them.
target: {function: retrieve}

# Its stemming and its weight on titles must earn their keep: on each metric, the pipeline has to do
# better than this rival in 95% of paired resamples. The rival reads the titles too.
beat:
  bm25:
    corpus: {path: data/handbook.jsonl, columns: {text: [title, text]}}
    k: 10

# An unanswerable question has no relevant passage, so `tags` leaves those out.
metrics:
  recall@3: {min: 0.95, tags: [answerable]} # the pipeline answers from its first three passages
  mrr@10: {min: 0.9, tags: [answerable]}
  ndcg@10: {min: 0.9, tags: [answerable]}

mutants: off # a ranking has no text to spoil

dataset: data/questions.jsonl
