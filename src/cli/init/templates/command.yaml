description: A first suite for a program in any language. Put your own cases in it.

# It runs in this folder, once for each case. Name your own, like [python3, ../app/answer.py].
target:
  command: [sh, answer.sh]

# If the program calls a hosted model, a cassette replays the model's responses, so a run needs no
# key. A program that uses the vendor's SDK needs no change. Record with
#   evalgate run --cassette record
# cassette: {services: [openai]} # or anthropic, or gemini

# A case is asked again while chance could explain a drop, so bad luck rarely fails a test. A run
# takes about 1.4 calls a case, or 1 if the replies never vary. Recording a baseline takes up to 8.
