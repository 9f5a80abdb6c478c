description: A first suite for a program in any language. Put your own cases in it.

# It runs in this folder, once for each case. Name your own, like [python3, ../app/answer.py].
target:
  command: [sh, answer.sh]
