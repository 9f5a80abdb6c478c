description: A first suite for a hosted model. Put your own prompt and cases in it.

# It costs money and needs a key, so it runs only when asked: --live, or EVALGATE_LIVE=1.
live: true

target:
  openai:
    base_url: https://api.openai.com/v1 # or any server with the same API, such as vLLM or Ollama
    api_key_env: OPENAI_API_KEY # remove this for a server that needs no key
    model: gpt-4o-mini
    system: >-
      Answer in as few words as you can, and answer a yes-or-no question with yes or no alone.
      The shop opens at 9 am and is closed on Sundays. Delivery takes 3 days and costs 5 euros.
      Returns are taken for 30 days, and need a receipt.
    prompt: "{{input}}"

# A model samples, so some answers differ from run to run. `auto` asks a case again only while
# chance could explain a drop: about 1.4 calls a case, and 8 to record a baseline.
run: {repeats: auto}

metrics:
  exact_match:
  token_f1: {min: 0.6} # a floor; every metric is also compared with the baseline
  guarded_f1: # token F1, but 0 when the negation is wrong
  negation_consistency:

cases:
  - id: opening-time
    input: When does the shop open?
    expected: [9 am, at 9 am] # the best match counts
  - id: closing-day
    input: On which day is the shop closed?
    expected: [Sunday, Sundays]
  - id: delivery-time
    input: How long does delivery take?
    expected: 3 days
  - id: delivery-cost
    input: What does delivery cost?
    expected: 5 euros
  - id: return-period
    input: How long do I have to return something?
    expected: 30 days
  - id: receipt
    input: Do I need a receipt for a return?
    expected: "yes"
    negated: {input: "Can I return something without a receipt?", expected: "no"}
