use crate::UserCrate;
use crate::support::{Project, Ran};

const SUITE: &str = "\
target: {function: answer}
matrix: {app: echo, said: {recorded: data/r.json}}
metrics: [exact_match]
cases: [{id: c, input: {say: five}, expected: five}]
";

#[test]
fn each_entry_has_its_tests_and_the_table_follows_them() {
    let project = Project::with_suite(SUITE);
    project.write("evals/data/r.json", r#"{"c": "six"}"#);
    Ran::of(&mut project.harness(&["--list"]))
        .says("s@app::run: test")
        .says("s@said::snapshot: test");
    let ran = Ran::of(project.harness(&[]).env("EVALGATE_ACCEPT", "1"));
    ran.exits(0).says("each against `app`").says("−1.000");
    Ran::of(&mut project.harness(&["s@said"]))
        .exits(0)
        .never_says("s@app")
        .never_says("side by side");
}

#[test]
#[ignore = "builds a crate, and needs nextest and cargo-insta"]
fn nextest_calls_each_entry_once_and_the_report_folder_has_the_table() {
    let project = UserCrate::new();
    let suite = format!("{}matrix: {{one: , two.0: }}", crate::SUITE);
    project.write("evals/s.yaml", suite).ask(3);
    let mut nextest = project.cargo(&["nextest", "run", "--no-fail-fast"]);
    Ran::of(nextest.env("EVALGATE_REPORT_DIR", "out")).exits(100).says("s@two.0::snapshot");
    assert_eq!(project.take_calls(), ["0", "0", "1", "1", "2", "2"]);
    assert!(project.read("out/report.md").contains("2 entries side by side"));
    Ran::of(&mut project.cargo(&["insta", "accept"])).exits(0);
    Ran::of(&mut nextest).exits(0);
}
