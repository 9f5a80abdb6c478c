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

/// For each pair of assertions, whether making the first the second needs approval.
fn needing_approval(keys: &str, pairs: &[(&str, &str)]) -> Vec<bool> {
    let needs = |(old, new): &(&str, &str)| {
        let output = "Refunds take 14 days in Oslo";
        let project = Project::with_suite(&format!(
            "{keys}\ncases: [{{id: a, input: q, output: {output}, assert: [{old}]}}]"
        ));
        // A run needs one suite that is not live.
        project.write("evals/t.yaml", "cases: [{input: q, output: a, assert: [contains: a]}]");
        project.evalgate(&["run", "--live", "--accept"]).exits(0);
        project.write(".gitignore", ".cache").git(&["init", "-q", "-b", "main"]).commit();
        project.edit_suite(old, new).evalgate(&["run", "--live", "--accept"]).exits(0);
        let ran = project.evalgate(&["run", "--against", "main"]);
        let needs_approval = ran.printed().contains("provably as strict");
        ran.exits(needs_approval.into());
        needs_approval
    };
    pairs.iter().map(needs).collect()
}

#[test]
#[ignore = "takes seconds"]
fn an_assertion_that_is_not_provably_as_strict_needs_approval_although_it_holds() {
    let pairs = [
        ("contains_all: [Refunds, 14 days, Oslo]", "contains_all: [Oslo]"),
        ("contains_all: [14 days, Oslo]", "contains_any: [14 days, Oslo]"),
        ("contains: Oslo", "contains_any: [Oslo, Bergen]"),
        ("contains: Oslo", "any_of: [contains: Oslo, contains: Bergen]"),
        ("contains: Oslo", "contains: {value: Oslo, match: substring}"),
        ("not_contains_any: [sorry, SSN]", "not_contains: sorry"),
        ("not_contains: sorry", "not_contains_all: [sorry, SSN]"),
        ("not_any_of: [regex: x, regex: z]", "not_any_of: [regex: x]"),
        ("not_tool_calls: [refund, delete]", "not_tool_calls: [refund]"),
        ("max_words: 9", "max_words: 12, min_words: 2"),
        ("min_words: 3", "min_words: 2"),
        ("regex: 14 days", "regex: days"),
        ("token_f1: {value: 14 days, min: 0.4}", "token_f1: {value: 14 days, min: 0.1}"),
    ];
    assert_eq!(needing_approval("", &pairs), pairs.map(|_| true));
    assert_eq!(needing_approval("live: true", &pairs[..1]), [true]);
}

#[test]
#[ignore = "takes seconds"]
fn a_stricter_or_added_assertion_needs_none() {
    let pairs = [
        ("contains_all: [Oslo]", "contains_all: [Refunds, 14 days, Oslo]"),
        ("contains: Oslo", "contains_all: [Oslo, 14 days]"),
        ("contains_any: [Oslo, Bergen]", "contains: Oslo"),
        ("any_of: [contains: Oslo, regex: x]", "contains: Oslo"),
        ("not_contains: sorry", "not_contains_any: [sorry, SSN]"),
        ("not_any_of: [regex: x]", "not_any_of: [regex: x, regex: z]"),
        ("not_tool_calls: {value: [refund], extra: allow}", "not_tool_calls: [refund, delete]"),
        ("max_words: 9, contains: Oslo", "contains: Oslo, min_words: 2, max_words: 7"),
        ("token_f1: {value: 14 days, min: 0.1}", "token_f1: {value: 14 days, min: 0.4}"),
    ];
    assert_eq!(needing_approval("", &pairs), pairs.map(|_| false));
    assert_eq!(needing_approval("live: true\noutputs: none", &pairs[..1]), [false]);
}

#[cfg(unix)]
#[test]
#[ignore = "takes seconds"]
fn an_edited_checker_needs_approval() {
    let script = "grep -q Oslo\n";
    for keys in [
        "metrics: {command: {argv: [sh, check.sh]}}",
        "metrics: {command: {argv: [sh, check.sh], min: 1}}\nregression: off",
        "assert: [command: [sh, ./check.sh]]",
        "assert: [any_of: [command: [sh, -c, '. ./check.sh; exit'], contains: Bergen]]",
    ] {
        let project = Project::with_suite(&format!("{keys}\ncases: [{{input: q, output: Oslo}}]"));
        project.write("evals/check.sh", script).run_and_accept().exits(0);
        project.write(".gitignore", ".cache").git(&["init", "-q", "-b", "main"]).commit();
        let judge = || project.evalgate(&["run", "--against", "main"]);
        project.write("evals/check.sh", "exit 0\n");
        judge().exits(1).says("check.sh`, which a checker runs, is edited").says("--approve s");
        project.edit_suite("output: Oslo", "output: Rome").run_and_accept().exits(0);
        judge().exits(1).says("which a checker runs");
        project.evalgate(&["run", "--against", "main", "--approve", "s"]).exits(0);
        // Saving a file again, or moving it with its suite, is no edit.
        project.git(&["checkout", "-q", "."]).write("evals/check.sh", script);
        judge().exits(0);
        std::fs::rename(project.path("evals"), project.path("moved")).unwrap();
        std::fs::create_dir(project.path("evals")).unwrap();
        std::fs::rename(project.path("moved"), project.path("evals/sub")).unwrap();
        judge().exits(0);
    }
}

#[cfg(unix)]
#[test]
fn so_does_one_that_is_run_as_a_module() {
    // `true` stands for the interpreter, since only the words of `argv` matter.
    for (words, file, needs_approval) in [
        ("-m, check", "check.py", true),
        ("-mchecks.sql", "checks/sql.py", true),
        ("-m, rules", "rules/words.py", true),
        ("-c, 'import check; check.main()'", "check.py", true),
        ("check", "check.js", true),
        ("-m, check, ., checks", "checks/sql.py", false),
    ] {
        let project = Project::with_suite(&format!(
            "assert: [command: ['true', {words}]]\ncases: [{{input: q, output: Oslo}}]"
        ));
        let file = format!("evals/{file}");
        project.write("evals/rules/__main__.py", "").write(&file, "old").run_and_accept().exits(0);
        project.write(".gitignore", ".cache").git(&["init", "-q", "-b", "main"]).commit();
        let ran = project.write(&file, "new").evalgate(&["run", "--against", "main"]);
        if needs_approval {
            ran.exits(1).says("which a checker runs, is edited");
        } else {
            ran.exits(0);
        }
    }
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
    judged(project.edit_suite("', model", "/other', model"))
        .says("its judge has another `base_url`");
    project.edit_suite("/other', model", "', model");
    project.edit_suite(&judge, "").edit_suite("not_rubric: Says sorry", "max_words: 99");
    assert_eq!(judged(&project).failed(), ["s::snapshot"]);
    let ran = judged(project.edit_suite("output: 14 days", "output: 14 days sorry"));
    ran.exits(1).says("not_rubric: Says sorry").says("the judge says yes");
}
