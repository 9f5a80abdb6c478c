use roxmltree::{Document, Node};

use crate::fixtures::{mixed, report};
use crate::support::{Project, Ran};

#[test]
fn the_report() {
    insta::assert_snapshot!(report(&mixed(), "junit").exits(2).stdout);
}

#[test]
fn a_parser_finds_the_tests_and_messages_of_the_json_report() {
    let project = mixed();
    let (xml, json) = (report(&project, "junit").stdout, project.run());
    let document = Document::parse(&xml).unwrap();
    let cases: Vec<Node> =
        document.descendants().filter(|node| node.has_tag_name("testcase")).collect();
    let suites = json.json()["suites"].as_array().unwrap();
    let tests: Vec<_> =
        suites.iter().flat_map(|suite| suite["tests"].as_array().unwrap()).collect();
    assert_eq!(cases.len(), tests.len());
    for (case, test) in cases.iter().zip(tests) {
        let result = case.first_element_child();
        assert_eq!(case.attribute("name"), test["name"].as_str());
        assert_eq!(result.is_none(), test["passed"] == true);
        assert_eq!(result.is_some_and(|result| result.has_tag_name("skipped")), test["ignored"]);
        assert_eq!(result.and_then(|result| result.text()).unwrap_or_default(), test["message"]);
    }
}

#[test]
fn every_total_counts_the_elements_under_it() {
    let xml = report(&mixed(), "junit").stdout;
    let document = Document::parse(&xml).unwrap();
    let totals = [
        ("tests", "testcase"),
        ("failures", "failure"),
        ("errors", "error"),
        ("skipped", "skipped"),
    ];
    let groups: Vec<Node> =
        document.descendants().filter(|node| node.has_attribute("tests")).collect();
    assert_eq!(groups.len(), 5);
    for (group, (total, element)) in
        groups.iter().flat_map(|group| totals.map(|total| (group, total)))
    {
        let found = group.descendants().filter(|node| node.has_tag_name(element)).count();
        assert_eq!(group.attribute(total).unwrap(), found.to_string(), "{total} of {group:?}");
    }
}

#[test]
fn suites_of_one_name_in_two_crates_are_told_apart_and_placed_from_the_root() {
    let project = Project::new();
    project.git(&["init", "-q"]);
    for folder in ["api", "web"] {
        let suite = "metrics: {exact_match: 1}\nregression: off\ncases: [{input: a, expected: b, output: b}]";
        project.write(&format!("{folder}/evals/faq.yaml"), suite);
        let mut run = project.binary();
        run.arg("run")
            .current_dir(project.path(folder))
            .env("EVALGATE_REPORT_DIR", project.path("out"));
        Ran::of(&mut run).exits(0);
    }
    let xml = project.read("out/junit.xml");
    let document = Document::parse(&xml).unwrap();
    let runs = document.descendants().filter(|node| node.attribute("name") == Some("faq::run"));
    let found: Vec<_> =
        runs.map(|it| ["classname", "file"].map(|key| it.attribute(key).unwrap())).collect();
    assert_eq!(found, [["api/faq", "api/evals/faq.yaml"], ["web/faq", "web/evals/faq.yaml"]]);
}
