//! The worked examples of `docs/reference/metrics.md`, run from the page.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Project, assert_near};

fn page() -> String {
    include_str!("../../docs/reference/metrics.md").replace("\r\n", "\n")
}

/// Each metric of a suite that has a comment like `# = 0.5` or `# fooled = 1`: its name, where the
/// figure stands in its report, and the figure.
fn claims(suite: &str) -> impl Iterator<Item = (&str, &'static str, f64)> {
    let metrics = suite.lines().skip_while(|line| *line != "metrics:").skip(1);
    metrics.take_while(|line| line.starts_with(' ')).filter_map(|line| {
        let (figure, value) = line.rsplit_once('#')?.1.split_once('=')?;
        let pointer = match figure.trim() {
            "" => "/value",
            "fooled" => "/minimal_pairs/fooled",
            "spearman" => "/agreement/spearman",
            other => panic!("no figure `{other}`"),
        };
        Some((line.trim().split_once(':')?.0, pointer, value.trim().parse().unwrap()))
    })
}

#[test]
fn each_example_gives_the_figures_that_the_page_states() {
    let (page, mut shown) = (page(), BTreeSet::new());
    for block in page.split("```yaml\n").skip(1) {
        let (suite, _) = block.split_once("\n```").unwrap();
        if suite.contains("json_schema") && !cfg!(feature = "json-schema") {
            shown.insert("json_schema");
            continue;
        }
        let ran = Project::with_suite(suite).run_and_accept();
        ran.exits(0);
        for (metric, pointer, value) in claims(suite) {
            println!("{metric} in {}", suite.lines().next().unwrap());
            assert_near(ran.metric(metric).pointer(pointer).unwrap_or(&Value::Null), value, 1e-6);
            shown.insert(metric.split('@').next().unwrap());
        }
        assert_eq!(
            claims(suite).count(),
            ran.suite()["metrics"].as_object().unwrap().len(),
            "{suite}"
        );
    }
    for heading in page.lines().filter(|line| line.starts_with("### ")) {
        for metric in heading.split('`').skip(1).step_by(2) {
            assert!(shown.contains(metric.trim_end_matches("@k")), "`{metric}` has no example");
        }
    }
}

#[cfg(feature = "json-schema")]
#[test]
fn the_pattern_for_a_code_fence_takes_it_off() {
    let page = page();
    let (_, advice) = page.split_once("To allow a code fence, add `").unwrap();
    let (extract, _) = advice.split_once('`').unwrap();
    let metrics = format!("{{json_schema: {{value: {{type: object}}, {extract}}}}}");
    let row = serde_json::json!({"input": "q", "output": "```json\n{\"a\": [1]}\n```"});
    assert_eq!(
        crate::project(&metrics, "dataset", [row]).run_and_accept().value("json_schema"),
        1.0
    );
}
