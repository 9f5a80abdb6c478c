description: A first suite for a Rust function. Put your own cases in it.

# The name under which the test's `main` registers the function.
target: {function: answer}
