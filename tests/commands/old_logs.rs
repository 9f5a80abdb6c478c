//! The last release wrote the journal, the shards and the last run in `tests/fixtures/log-format-1`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Project, RUN, Ran};

fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/log-format-1");
    fs::read_to_string(folder.join(name)).unwrap()
}

fn run(project: &Project, flags: &[&str]) -> Ran {
    Ran::of(project.binary().args(RUN).args(flags).env("SERVICE_KEY", "sk-0123456789abcdef"))
}

/// Names in the cache depend on the project's path, so a run that errors makes the files first.
fn project() -> Project {
    let project = Project::with_suite(&fixture("s.yaml"));
    project.write("evals/answer.sh", fixture("answer.sh")).write("down", "");
    run(&project, &[]).exits(1);
    fs::remove_file(project.path("down")).unwrap();
    project.take_calls();
    project
}

fn replace(project: &Project, pattern: &str, name: &str) -> PathBuf {
    let file = glob::glob(project.path(pattern).to_str().unwrap()).unwrap().next();
    let file = file.unwrap().unwrap();
    fs::write(&file, fixture(name)).unwrap();
    file
}

#[test]
fn an_old_journal_is_resumed_if_it_fits_and_is_left_alone_if_not() {
    let project = project();
    let journal = replace(&project, ".cache/*.journal", "journal");
    run(project.edit_suite("third", "fifth"), &["--resume"]).exits(1).says("for other cases");
    assert_eq!(fs::read_to_string(journal).unwrap(), fixture("journal"));
    run(project.edit_suite("fifth", "third"), &["--resume"]).exits(0);
    assert_eq!(project.take_calls(), ["late", "late"]);
}

#[test]
fn a_journal_of_a_later_format_is_refused_and_left_alone() {
    let project = project();
    let journal = replace(&project, ".cache/*.journal", "journal");
    let later = fixture("journal").replace(r#""format":1"#, r#""format":99"#);
    fs::write(&journal, &later).unwrap();
    run(&project, &["--resume"]).exits(1).says("another version of evalgate");
    assert_eq!(fs::read_to_string(journal).unwrap(), later);
}

#[test]
fn old_shards_are_scored_if_they_fit_and_are_left_alone_if_not() {
    let project = project();
    let shards = [1, 2].map(|number| format!("shards/s-a3c7365327b2.{number}-of-2.shard.jsonl"));
    shards.iter().for_each(|shard| _ = project.write(shard, fixture(shard)));
    let ran = run(&project, &["--from", "shards"]);
    // There are four cases and two repeats, and each reply claims seven tokens.
    assert_eq!(ran.exits(0).suite()["spent"]["target"]["input_tokens"], 56);
    project.edit_suite("repeats: 2", "repeats: 3");
    run(&project, &["--from", "shards"]).exits(1).says("`repeats: 2`");
    assert!(shards.iter().all(|shard| project.read(shard) == fixture(shard)));
    assert!(project.take_calls().is_empty());
}

#[test]
fn an_old_last_run_is_replayed_for_the_cases_that_fit_and_is_left_alone() {
    let project = project();
    replace(&project, ".cache/last/*.jsonl", "last.jsonl");
    let replies = replace(&project, ".cache/last/*.replies", "last.replies");
    assert_eq!(run(&project, &["--replay"]).exits(0).suite()["cases"], 4);
    project.evalgate(&["report"]).exits(0).says("8 calls");
    let look = ["run", "--replay", "--only", "chat/2"];
    let ran = Ran::of(project.binary().args(look).env("SERVICE_KEY", "sk-0123456789abcdef"));
    ran.exits(0).says("user: first").never_says("sk-0123");
    project.edit_suite("fourth", "fifth");
    run(&project, &["--replay", "--only", "late"]).exits(2).says("leaves out 1 case");
    assert_eq!(fs::read_to_string(replies).unwrap(), fixture("last.replies"));
    assert!(project.take_calls().is_empty());
}
