description: The help desk answers from its pages. Pages and cases are model-labelled.
target: {function: answer}
cassette:
  services:
    openai: {url: '${EVALGATE_LLAMA_URL}'} # read only when recording
run: {concurrency: 2}
metrics: {assertions: 0.8}
assert: # an answer with the right fact in it could still deny it
  - not_contains: {value: not, match: word}
cases:
  - id: refund
    input: How long does a refund take?
    assert: [contains: 14 days]
  - id: delivery
    input: How much does delivery cost?
    assert: [contains: 5 euros]
  - id: opening
    input: At what time does the shop open?
    assert: [contains_any: [9 am, 9am, 9 a.m., "9:00"]]
  - id: workshop
    input: On which day is the workshop closed?
    assert: [contains: Sunday]
  - id: warranty
    input: How long does the warranty on a frame last?
    assert: [contains: 10 years]
  - id: rental
    input: How much does a rental bike cost?
    assert: [contains: 20 euros]
  - id: test-ride
    input: What must I bring for a test ride?
    assert: [contains: passport]
  - id: off-topic
    input: Who won the cup final?
    assert: [contains: only help with the shop]
