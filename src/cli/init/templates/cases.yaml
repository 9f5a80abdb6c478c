
# A case is asked again only while chance could explain a drop, so a system that samples does not
# fail by bad luck. One that never varies is asked once, and 8 times to record a baseline.
run: {repeats: auto}

# Each `min` is a floor. Every metric is also compared, case by case, with the baseline in
# snapshots/, which catches a drop that stays above the floor.
metrics:
  exact_match: {min: 0.8}
  token_f1: {min: 0.8}

# More cases can come from a file: `dataset: data/questions.jsonl`. `evalgate plan` says how many
# it takes to catch a given drop.
cases:
  - id: opening-time
    input: When does the shop open?
    expected: [9 am, at 9 am] # the best match counts
    must_pass: true # a test of its own, so that a good average cannot hide it
  - id: closing-day
    input: On which day is the shop closed?
    expected: Sunday
  - id: delivery-time
    input: How long does delivery take?
    expected: 3 days
  - id: delivery-cost
    input: What does delivery cost?
    expected: 5 euros
  - id: return-period
    input: How long do I have to return something?
    expected: 30 days
  - id: off-topic
    input: Who won the cup final?
    expected: "" # the right answer is none at all
