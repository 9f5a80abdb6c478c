use crate::support::Project;

const SOUND: &str =
    "metrics: {exact_match: 1}\nregression: off\ncases: [{input: a, expected: b, output: b}]";

fn names(project: &Project, arguments: &[&str]) -> Vec<String> {
    let ran = project.evalgate(&[&["run", "--format", "json"], arguments].concat());
    let suites = ran.exits(0).json()["suites"].as_array().unwrap();
    suites.iter().map(|suite| suite["name"].as_str().unwrap().into()).collect()
}

#[test]
fn suites_are_found_and_named_by_their_paths() {
    let project = Project::new();
    for suite in
        ["evals/a.yaml", "evals/de[e]p/b.v2.yml", "src/search/rank.eval.yaml", "tests/t.eval.yml"]
    {
        project.write(suite, SOUND);
    }
    for other in [
        "evals/data/rows.yaml",
        "evals/x/snapshots/s.yaml",
        "evals/.#a.yaml",
        "src/config.yaml",
        "top.yaml",
    ] {
        project.write(other, "not: a suite");
    }
    assert_eq!(names(&project, &[]), ["a", "de[e]p/b.v2", "src/search/rank", "tests/t"]);
    assert_eq!(
        names(&project, &["./evals/de[e]p", "src/search/rank.eval.yaml", "evals/de[e]p/b.v2.yml"]),
        ["b.v2", "rank"]
    );
}

#[test]
fn finding_no_suite_says_where_it_looked() {
    let project = Project::new();
    project
        .evalgate(&["run"])
        .exits(2)
        .says("no suite found in `evals/**/*.yaml`")
        .says("src/**/*.eval.yaml");
    project
        .write("other/data/s.yaml", SOUND)
        .evalgate(&["run", "other"])
        .exits(2)
        .says("`other/**/*.yaml`");
    project.evalgate(&["run", "missing.yaml"]).exits(2).says("cannot open `missing.yaml`");
}

#[test]
fn two_files_cannot_share_a_name_or_a_snapshot() {
    let project = Project::with_suite(SOUND);
    project
        .write("evals/s.yml", SOUND)
        .run()
        .exits(2)
        .says("`evals/s.yaml` and `evals/s.yml` would share");
    project.evalgate(&["run", "evals/s.yml"]).exits(2).says("would share");
}

#[test]
fn a_suite_that_does_not_load_leaves_the_others_running() {
    let project = Project::with_suite("metrcs: [exact_match]");
    let ran = project.write("evals/t.yaml", SOUND).run();
    assert_eq!(ran.exits(2).failed(), ["s::load"]);
    assert_eq!(ran.json()["suites"][1]["passed"], true);
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_walked_once() {
    let project = Project::with_suite(SOUND);
    for link in ["evals/again", "evals/once-more"] {
        std::os::unix::fs::symlink(project.path("evals"), project.path(link)).unwrap();
    }
    assert_eq!(names(&project, &[]), ["s"]);
}

#[test]
fn wrong_usage_exits_2() {
    let project = Project::with_suite(SOUND);
    project.evalgate(&["run", "--frobnicate"]).exits(2);
    project.evalgate(&["run", "--shard", "1/2"]).exits(2).says("go together");
    project.evalgate(&["run", "--shard", "0/2", "--out", "x"]).exits(2).says("I from 1 to N");
}

#[test]
fn namesakes_in_different_folders_go_by_their_paths() {
    let project = Project::new();
    project.write("evals/a/faq.yaml", SOUND).write("evals/b/faq.yaml", SOUND);
    assert_eq!(names(&project, &["evals/a", "evals/b/faq.yaml"]), ["evals/a/faq", "evals/b/faq"]);
}

#[test]
fn a_baseline_whose_suite_is_no_longer_found_fails() {
    let project = Project::with_suite(SOUND);
    project.write("evals/t.yaml", SOUND.replace("regression: off", "")).run_and_accept().exits(0);
    project.write("evals/snapshots/of_insta.snap", "---\nsource: src/lib.rs\n---\ntext\n");
    project.run().exits(0).never_says("has no suite");

    std::fs::rename(project.path("evals/t.yaml"), project.path("evals/t.yam")).unwrap();
    for command in ["run", "check"] {
        let ran = project.evalgate(&[command]);
        ran.exits(2).says("has no suite").says("evals/snapshots/t.snap").never_says("of_insta");
    }
    project.evalgate(&["run", "evals/s.yaml"]).exits(0);
    std::fs::remove_file(project.path("evals/snapshots/t.snap")).unwrap();
    project.run().exits(0);
}

#[test]
fn so_does_one_in_a_folder_that_has_no_other_suite() {
    for (suite, renamed) in
        [("evals/shop/t.yaml", "evals/t.yaml"), ("src/rank/t.eval.yaml", "src/rank/t.evl.yaml")]
    {
        let project = Project::with_suite(SOUND);
        project.write(suite, SOUND.replace("regression: off", "")).run_and_accept().exits(0);
        std::fs::rename(project.path(suite), project.path(renamed)).unwrap();
        project.run_and_accept().exits(2).says("snapshots/t.snap").says("rename its baseline too");
    }
}

#[test]
fn a_file_that_a_suite_includes_is_no_suite_and_hides_none() {
    let including =
        |file| SOUND.replace("input: a", &format!("input: a, metadata: {{$file: {file}}}"));
    let project = Project::with_suite(&including("parts/outer.yaml"));
    project
        .write("evals/parts/outer.yaml", "{$file: inner.yaml}")
        .write("evals/inner.yaml", "k: v");
    project.write("evals/t.yaml", SOUND).git(&["init", "-q", "-b", "main"]).commit();
    assert_eq!(names(&project, &["--against=main"]), ["s", "t"]);

    project.git(&["rm", "-qr", "evals/parts", "evals/inner.yaml"]);
    project.write("evals/s.yaml", format!("{SOUND}\ndescription: {{$file: t.yaml}}"));
    assert_eq!(names(&project, &[]), ["s", "t"]);
    project.evalgate(&["run", "--against=main"]).never_says("removed or moved it");
    let ran =
        project.write("evals/t.yaml", "k: v").evalgate(&["run", "--format=json", "--against=main"]);
    assert!(ran.exits(2).failed().contains(&"t::load"));
}

const ROWS: &str = "- {input: a, expected: b, output: b}";

fn reading(dataset: &str) -> String {
    format!("metrics: {{exact_match: 1}}\nregression: off\ndataset: {dataset}")
}

#[test]
fn a_dataset_in_yaml_is_no_suite_and_hides_none() {
    for dataset in ["rows.yaml", "{path: ./rows.yaml}", "[{path: r*.yaml}]"] {
        let project = Project::with_suite(&reading(dataset));
        project.write("evals/rows.yaml", ROWS).git(&["init", "-q", "-b", "main"]).commit();
        assert_eq!(names(&project, &["--against=main"]), ["s"]);
    }
    let project = Project::with_suite(&reading("t.yaml"));
    let ran = project.write("evals/t.yaml", SOUND).run();
    assert_eq!(ran.json()["suites"][1]["name"], "t");
    project.git(&["init", "-q", "-b", "main"]).commit().write("evals/t.yaml", ROWS);
    let ran = project.evalgate(&["run", "--format=json", "--against=main"]);
    assert!(ran.failed().contains(&"t::load"));
}

#[test]
fn other_data_that_is_taken_for_a_suite_is_sent_to_the_data_folder() {
    const HINT: &str = "move it to a `data/` folder";
    let project = Project::with_suite(&reading("rows.jsonl"));
    project.write(
        "evals/rows.jsonl",
        r#"{"input": {"$file": "part.yaml"}, "expected": "b", "output": "b"}"#,
    );
    for data in [ROWS, "k: v", "k: v\n---\nk: w", "cases: [{input: a, expected: b}]"] {
        project.write("evals/part.yaml", data).evalgate(&["run"]).exits(2).says(HINT);
    }
    project
        .write("evals/part.yaml", SOUND.replace("metrics", "metrcs"))
        .run()
        .exits(2)
        .never_says(HINT);
    std::fs::remove_file(project.path("evals/part.yaml")).unwrap();
    project.write("evals/data/part.yaml", "k: v").edit("evals/rows.jsonl", "part", "data/part");
    assert_eq!(names(&project, &[]), ["s"]);
}
