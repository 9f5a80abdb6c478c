description: A first suite for a hosted model. Put your own prompt and cases in it.

# The model's responses are kept in cassettes/ and replayed, so a run needs no key and costs nothing.
# After you change the prompt or add a case, record with --cassette record or EVALGATE_CASSETTE=record.
# That sends only the requests that are new, 8 times each, so that bad luck rarely fails a test.
cassette: true

target:
  openai:
    base_url: https://api.openai.com/v1 # or any server with the same API, such as vLLM or Ollama
    api_key_env: OPENAI_API_KEY # remove this for a server that needs no key
    model: DEFAULT_MODEL
    system: >-
      You answer a shop's customers, in as few words as you can. The shop opens at 9 am and is
      closed on Sundays. Delivery costs 5 euros. A refund reaches the original payment method
      within 14 days. To any other question, say: I can only help with the shop.
    prompt: "{{input}}"
