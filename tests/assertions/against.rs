use crate::support::{Project, Ran};

const CASES: &str = "\
- {id: a, input: q, output: 14 days, assert: [contains: 14 days, max_words: 9]}
- {id: b, input: r, output: Oslo, assert: {$file: data/b.yaml}}
- {id: c, input: s, output: Yes, expected: Yes}
";

/// With an accepted baseline on `main`.
fn committed(keys: &str) -> Project {
    let project = Project::with_suite(&format!("{keys}\ncases:\n{CASES}"));
    project.write("evals/data/b.yaml", "- equals: Oslo").write(".gitignore", ".cache");
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    project
}

/// As a branch would that accepts its own run, and is then judged in CI.
fn judged(project: &Project) -> Ran {
    project.run_and_accept().exits(0);
    project.evalgate(&["run", "--against", "main", "--format", "json", "--cases"])
}

const KEYS: &str = "metrics: [assertions, exact_match]\nassert: [not_contains: sorry]";

#[test]
fn a_weakened_assertion_cannot_hide_a_loss() {
    let (suite, file) = ("evals/s.yaml", "evals/data/b.yaml");
    for (output, worse, (path, old, new), broken) in [
        (
            "output: 14 days",
            "output: 30 days",
            (suite, "contains: 14 days", "contains: days"),
            "contains: 14 days",
        ),
        ("output: Oslo", "output: Not Oslo", (file, "equals", "contains"), "equals: Oslo"),
        (
            "output: Oslo",
            "output: Oslo.",
            (suite, "cases:", "normalise: light\ncases:"),
            "equals: Oslo",
        ),
        (
            "output: 14 days",
            "output: Sorry 14 days",
            (suite, "not_contains: sorry", "not_contains: zzz"),
            "not_contains: sorry",
        ),
    ] {
        let project = committed(KEYS);
        let ran = judged(project.edit_suite(output, worse).edit(path, old, new));
        assert!(ran.failed().contains(&"s::regression::assertions"), "{new}: {}", ran.printed());
        ran.says(&format!("broke     {broken} ("));
    }
}

#[test]
fn an_edited_or_added_assertion_passes_where_nothing_is_lost() {
    let project = committed(KEYS);
    project.edit_suite("max_words: 9", "max_words: 12, min_words: 2").edit(
        "evals/data/b.yaml",
        "equals: Oslo",
        "contains_any: [Oslo, Christiania]",
    );
    judged(&project).exits(0);
}

#[test]
fn fewer_assertions_or_a_lower_bar_need_approval() {
    for (keys, old, new) in [
        (KEYS, ", max_words: 9", ""),
        (KEYS, "assert: [not_contains: sorry]", ""),
        (
            KEYS,
            "expected: Yes",
            "assert: [max_words: 9]}\n- {id: d, input: t, output: a, expected: a",
        ),
        ("metrics: [exact_match]", "[exact_match]", "{exact_match: , assertions: 0.5}"),
    ] {
        let project = committed(keys);
        assert!(judged(project.edit_suite(old, new)).failed().contains(&"s::snapshot"), "{old}");
        project.evalgate(&["run", "--against", "main", "--approve", "s"]).exits(0);
    }
}

#[cfg(feature = "http")]
#[test]
fn the_refs_rubric_is_judged_on_a_branch_that_has_no_judge() {
    let server = crate::server::Server::new(crate::live::judge);
    let judge = format!("judge: {{base_url: '{}', model: m}}", server.url);
    let project =
        committed(&format!("{judge}\nmetrics: [exact_match]\nassert: [not_rubric: Says sorry]"));
    project.edit_suite(&judge, "").edit_suite("not_rubric: Says sorry", "max_words: 99");
    judged(&project).exits(0);
    let ran = judged(project.edit_suite("output: 14 days", "output: 14 days sorry"));
    ran.exits(1).says("not_rubric: Says sorry").says("the judge says yes");
}
