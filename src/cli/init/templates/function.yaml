description: A first suite for a Rust function. Put your own cases in it.

# The name under which the test's `main` registers the function.
target: {function: answer}

# If the function calls a hosted model, a cassette replays the model's responses, so a run needs no
# key. Give your client the `url()` and `key()` of `request.service("openai")?`, and record with
#   cargo add evalgate --dev --features http
#   EVALGATE_CASSETTE=record cargo test
# cassette: {services: [openai]} # or anthropic, or gemini

# A case is asked again while chance could explain a drop, so bad luck rarely fails a test. A run
# takes about 1.4 calls a case, or 1 if the replies never vary. Recording a baseline takes up to 8.
