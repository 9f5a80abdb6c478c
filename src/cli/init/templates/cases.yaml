
# Every metric is compared, case by case, with the baseline in snapshots/. A `min` adds a floor.
metrics:
  assertions: {min: 0.8} # the share of cases whose assertions all hold
  exact_match: # these two score the cases that have `expected`; remove them if you keep none
  token_f1:

# More cases can come from a file: `dataset: data/questions.jsonl`.
cases:
  - id: refund-time
    input: How long does a refund take, and where does it go?
    assert:
      - contains_all: [14 days, original payment method]
      - not_contains: guarantee
  - id: delivery-cost
    input: What does delivery cost?
    assert:
      - regex: '\b5 euros|€5\b'
      - max_words: 30
  - id: off-topic
    input: Who won the cup final?
    assert:
      - contains: only help with the shop
    must_pass: true # a test of its own, so that a good average cannot hide it

  # Where the right answer is a few words, give it as `expected`.
  - id: opening-time
    input: When does the shop open?
    expected: [9 am, at 9 am] # the best match counts
  - id: closing-day
    input: On which day is the shop closed?
    expected: [Sunday, Sundays]
