description: A first suite for a hosted model. Put your own prompt and cases in it.

# It costs money and needs a key, so it runs only when asked: --live, or EVALGATE_LIVE=1.
live: true

target:
  openai:
    base_url: https://api.openai.com/v1 # or any server with the same API, such as vLLM or Ollama
    api_key_env: OPENAI_API_KEY # remove this for a server that needs no key
    model: gpt-4o-mini
    system: >-
      You answer a shop's customers, in as few words as you can. The shop opens at 9 am and is
      closed on Sundays. Delivery costs 5 euros. A refund reaches the original payment method
      within 14 days. To any other question, say: I can only help with the shop.
    prompt: "{{input}}"
