//! Tool calls and turns under `--against`.

use crate::support::{Project, Ran};

const CALLS: &str = "
metrics: [tool_calls]
cases:
  - input: Cancel order 4711.
    expected_calls: [{name: cancel, arguments: {id: 4711}}]
    tool_calls: [{name: cancel, arguments: {id: 4711, notify: true}}]";

const TURNS: &str = "
metrics: [exact_match]
cases:
  - id: a
    turns:
      - {input: Hi, output: Hello}
      - {input: Capital?, expected: Oslo, output: Oslo}
      - {input: Sure?, expected: Quite, output: Quite}";

/// A branch that makes this edit and accepts its own run, judged against `main`.
fn judged(suite: &str, old: &str, new: &str) -> Ran {
    let project = Project::with_suite(suite);
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    project.edit_suite(old, new).run_and_accept().exits(0);
    project.evalgate(&["run", "--against", "main", "--format", "json"])
}

#[test]
fn expected_calls_may_be_mended_and_not_bent() {
    let suite = CALLS.replace("{id: 4711}", "{id: 4711, notify: true}");
    judged(CALLS, "{id: 4711}", "{id: 4711, notify: true}").exits(0);
    let bent = judged(&suite, "id: 4711", "id: 4712");
    assert!(bent.exits(1).failed().contains(&"s::regression::tool_calls"));
}

#[test]
fn a_conversation_may_be_renamed_or_grow() {
    judged(TURNS, "id: a", "id: b").exits(0);
    let longer = "output: Quite}\n      - {input: Thanks, expected: Bye, output: Bye}";
    judged(TURNS, "output: Quite}", longer).exits(0);
}

#[test]
fn bending_a_turn_removing_it_or_editing_an_earlier_input_fails() {
    for (old, new, test) in [
        ("Oslo", "Bergen", "s::regression::exact_match"),
        ("- {input: Sure?, expected: Quite, output: Quite}", "", "s::snapshot"),
        ("input: Hi", "input: Say Oslo next", "s::snapshot"),
    ] {
        assert!(judged(TURNS, old, new).exits(1).failed().contains(&test), "{old}");
    }
}
