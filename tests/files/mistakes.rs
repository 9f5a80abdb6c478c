//! A file that cannot be read for certain is refused, with the place and the cause.

use crate::run;
use crate::support::Project;

#[test]
fn an_empty_expected_names_its_case() {
    for (name, contents, place) in [
        ("d.csv", "id,input,expected,output\nport,q,,o\n", "d.csv:2"),
        (
            "d.jsonl",
            r#"{"id": "port", "input": "q", "expected": null, "output": "o"}"#,
            "d.jsonl:1",
        ),
        ("d.yaml", "- id: port\n  input: q\n  expected:\n  output: o\n", "d.yaml:3"),
    ] {
        run(name, contents).exits(2).says(place).says("`port`").says("unanswerable");
    }
}

#[test]
fn a_row_without_a_needed_field_is_never_skipped() {
    let sound = r#"{"input": "q", "expected": "a", "output": "a"}"#;
    run("d.jsonl", format!("{sound}\n{{\"input\": \"r\", \"output\": \"a\"}}"))
        .exits(2)
        .says("d.jsonl:2")
        .says("`expected`");
    run("d.jsonl", format!("{sound}\n{{\"expected\": \"a\", \"output\": \"a\"}}"))
        .exits(2)
        .says("d.jsonl:2")
        .says("`input`");
}

#[test]
fn a_misspelt_column_is_pointed_out() {
    run("d.csv", "input,expcted,output\nq,a,a\n")
        .exits(2)
        .says("d.csv:2")
        .says("no `expected`")
        .says("did you mean `expected`?");
    run("d.csv", "input,expected,output,must_pas\nq,a,b,1\n")
        .exits(2)
        .says("did you mean `must_pass`?");
}

#[test]
fn an_answer_beside_a_ground_truth_asks_for_columns() {
    run("d.csv", "question,answer,ground_truth\nq,a,b\n")
        .exits(2)
        .says("columns: {output: answer}");
}

#[test]
fn an_unclosed_quote_keeps_the_rows_after_it() {
    let ran = run("d.tsv", "id\tinput\texpected\toutput\na\tq\tx\t\"open\nb\tr\tx\tx\n");
    assert_eq!(
        (&ran.case("a")["output"], &ran.case("b")["output"]),
        (&"\"open".into(), &"x".into())
    );
    run("d.csv", "id,input,expected,output\na,q,x,\"open\nb,r,x,x\n").exits(2).says("d.csv:2");
}

#[test]
fn a_repeated_id_names_both_places() {
    run("d.csv", "id,input,expected,output\n7,q,a,a\n8,r,a,a\n7,s,a,a\n")
        .exits(2)
        .says("d.csv:2")
        .says("d.csv:4");
    for (name, replies) in
        [("r.csv", "id,output\n7,a\n7,b\n"), ("r.json", "{\n\"7\": \"a\",\n\"7\": \"b\"}")]
    {
        let suite = format!(
            "target: {{recorded: data/{name}}}\nmetrics: [exact_match]\ncases: [{{id: 7, input: q, expected: a}}]\n"
        );
        let ran = Project::with_suite(&suite).write(&format!("evals/data/{name}"), replies).run();
        ran.exits(2).says(&format!("{name}:2")).says(&format!("{name}:3"));
    }
}

#[test]
fn a_broken_line_5000_is_named_and_nothing_is_scored() {
    let row = |line| match line {
        5000 => "{\"input\": \"cut sho\n".into(),
        _ => format!("{{\"input\": \"q{line}\", \"expected\": \"a\", \"output\": \"a\"}}\n"),
    };
    let ran = run("d.jsonl", (1..=5010).map(row).collect::<String>());
    ran.exits(2).says("d.jsonl:5000").says("cut sho");
    assert_eq!(ran.failed(), ["s::load"]);
    assert!(ran.suite()["metrics"]["exact_match"].is_null());
}

#[test]
fn two_suites_cannot_share_a_snapshot() {
    let suite = "metrics: [exact_match]\ncases: [{input: q, expected: a, output: a}]\n";
    let project = Project::new();
    project.write("evals/faq.yaml", suite).write("evals/faq.yml", suite);
    project.run_and_accept().exits(2).says("faq.yaml").says("faq.yml");
    assert!(!project.has("evals/snapshots/faq.snap"));
}

#[test]
fn an_older_encoding_is_refused_rather_than_guessed() {
    run("d.csv", b"input,expected,output\nq,Z\xfcrich,x\n")
        .exits(2)
        .says("d.csv:2")
        .says("CSV UTF-8");
}

#[test]
fn a_malformed_trec_line_is_named() {
    let (qrels, results) = ("1 0 a 1\n", "1 Q0 a 1 0.5 t\n");
    for (more_qrels, more_results, place) in [
        ("1 0 b\n", "", "j.txt:2"),
        ("1 0 b high\n", "", "j.txt:2"),
        ("1 0 b 0.5\n", "", "j.txt:2"),
        ("", "1 Q0 b 2 0.4\n", "r.txt:2"),
        ("", "1 Q0 b c 2 0.4 t\n", "r.txt:2"),
        ("", "1 Q0 b 2 NaN t\n", "r.txt:2"),
    ] {
        let project = Project::with_suite(
            "target: {recorded: data/r.txt}\nmetrics: [map]\ndataset: data/j.txt\n",
        );
        project.write("evals/data/j.txt", [qrels, more_qrels].concat());
        project
            .write("evals/data/r.txt", [results, more_results].concat())
            .run()
            .exits(2)
            .says(place);
    }
}
