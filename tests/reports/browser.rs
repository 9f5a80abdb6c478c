//! The HTML page in headless Chromium. Each test hands a page to a check in `browser/checks.js`.

use serde_json::json;

use crate::fixtures::{HOSTILE, hostile, in_repository, mixed, ports, regressed, report};
use crate::support::{Project, Ran};

fn check(name: &str, project: &Project) {
    project.write("report.html", report(project, "html").stdout);
    let mut node = project.command("node");
    node.arg(in_repository("tests/reports/browser/checks.js")).args([
        name,
        "report.html",
        &json!(HOSTILE).to_string(),
    ]);
    Ran::of(&mut node).exits(0);
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn cases_can_be_filtered_and_searched() {
    check("filters", &regressed(40, 6));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn plots_put_each_figure_where_it_belongs() {
    check("plots", &regressed(40, 6));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_page_is_accessible_in_light_and_dark_and_fits_a_phone() {
    check("accessible", &mixed());
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn so_is_the_page_of_a_matrix() {
    let project = Project::with_suite(
        "matrix: {a: {recorded: data/a.json}, b: {recorded: data/b.json}}\n\
         metrics: [exact_match]\ncases: [{id: port, input: Which port?, expected: 8080}]",
    );
    project.write("evals/data/a.json", r#"{"port": "8080"}"#);
    check("accessible", project.write("evals/data/b.json", r#"{"port": "80"}"#));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn ten_thousand_cases_are_all_within_reach() {
    check("large", &regressed(10_000, 300));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn hostile_text_stays_text() {
    check("hostile", &hostile());
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn changed_words_are_marked_and_the_cut_of_an_excerpt_is_not() {
    let long = "The server listens on port 8080 unless the configuration file names another interface or port for it.";
    let pairs = [
        ("short", "on port 8080, by default".to_owned(), "on port 9090, by design".to_owned()),
        ("long-same", long.into(), long.into()),
        ("long-edited", long.into(), long.replace("8080", "80 or 443")),
        ("long-emptied", long.into(), String::new()),
        ("astral", "😀 ".repeat(40), "😀 ".repeat(40) + "more"),
        ("unspaced", "他在北京大学".into(), "他在南京大学".into()),
    ];
    let rows = |is_before: bool| {
        let row = move |(id, before, now): &(&str, String, String)| json!({"id": id, "input": id, "expected": "x", "output": if is_before { before } else { now }});
        pairs.iter().map(row)
    };
    let project = Project::with_suite("metrics: [token_f1]\ndataset: c.jsonl");
    project.write_rows("evals/c.jsonl", rows(true)).run_and_accept().exits(0);
    check("words", project.write_rows("evals/c.jsonl", rows(false)));
}

#[test]
#[ignore = "needs what .ci/browser installs"]
fn the_scripts_agree_with_their_types() {
    let mut tsc = std::process::Command::new("node_modules/.bin/tsc");
    Ran::of(tsc.current_dir(in_repository("tests/reports/browser"))).exits(0);
}

#[test]
fn a_page_with_too_many_cases_keeps_the_failing_ones_and_says_so() {
    let project = Project::with_suite("metrics: [exact_match]\nregression: off\ndataset: c.jsonl");
    let wrong = json!({"id": "zz-last", "input": "q", "expected": "x", "output": "y"});
    let page =
        report(project.write_rows("evals/c.jsonl", ports(20_000, 0).chain([wrong])), "html").stdout;
    assert!(page.contains("This page holds 20,000 of 20,001 cases"));
    assert!(page.contains("zz-last") && !page.contains("port-19999"));
}
