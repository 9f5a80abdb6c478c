use std::collections::BTreeSet;

use regex::Regex;

use crate::fixtures::in_repository;

/// Reads the source, as no one run has every field.
#[test]
fn the_manual_names_every_field_of_the_json_report() {
    let read = |file| std::fs::read_to_string(in_repository(file)).unwrap();
    let (source, manual) = (read("src/report/json.rs"), read("docs/reference/reports.md"));
    let field = Regex::new(r#"(?m)^    (\w+): |"(\w+)": "#).unwrap();
    let fields: BTreeSet<&str> =
        field.captures_iter(&source).map(|found| found.extract::<1>().1[0]).collect();
    assert!(fields.contains("unstable") && fields.contains("p_held"));
    let missing: Vec<_> =
        fields.iter().filter(|field| !manual.contains(&format!("`{field}`"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
