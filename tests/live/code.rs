//! Replies from two versions of the code never make one run.

use crate::support::{Project, Ran};

const SUITE: &str = "
target: {command: [sh, app.sh, calls.log]}
run: {repeats: 1}
regression: off
metrics: {exact_match: 0.5, command: {argv: [sh, check.sh]}, contains_any: {value: {$file: ../words.txt}}}
dataset: ../data/cases.csv";

/// A run in which the second of two calls has failed.
fn interrupted(is_in_git: bool) -> Project {
    let project = Project::with_suite(SUITE);
    project
        .write(
            "evals/app.sh",
            "echo >> $1; grep -q second && test -e down && exit 1; cat ../src/answer\n",
        )
        .write("src/answer", "Oslo")
        .write("evals/check.sh", "exit 0\n")
        .write(
            "evals/more/other.yaml",
            "regression: off\ncases: [{input: q, output: a}]\ndataset: rows.csv\nassert: [contains: {$file: word.txt}]",
        )
        .write("evals/more/rows.csv", "input,output\ns,a\n")
        .write("evals/more/word.txt", "a")
        .write("evals/prompt.json", "[\"Be brief\"]")
        .write("evals/data/settings.yaml", "metrics: on")
        .write("words.txt", "Oslo")
        .write("data/cases.csv", "input,expected\nfirst,Oslo\nsecond,Bergen\n");
    if is_in_git {
        project.git(&["init", "-q"]).commit();
    }
    project.write("evals/calls.log", "").write("evals/down", "").run().exits(1);
    std::fs::remove_file(project.path("evals/down")).unwrap();
    project
}

fn resume(project: &Project) -> Ran {
    project.evalgate(&["run", "--resume"])
}

fn calls(project: &Project) -> usize {
    project.read("evals/calls.log").lines().count()
}

#[test]
fn a_run_is_not_resumed_across_an_edit_and_is_once_that_is_undone() {
    for (is_in_git, file, old, new) in [
        (true, "src/answer", "Oslo", "Rome"),
        (true, "evals/prompt.json", "brief", "rude"),
        (true, "evals/data/settings.yaml", "on", "off"),
        (true, "evals/app.sh", "cat", "tac"),
        (false, "evals/app.sh", "cat", "tac"),
    ] {
        let project = interrupted(is_in_git);
        let name = file.rsplit('/').next().unwrap();
        resume(project.edit(file, old, new)).exits(1).says("cannot resume").says(name);
        assert_eq!(calls(&project), 2);
        resume(project.edit(file, new, old)).exits(0);
        assert_eq!(calls(&project), 3);
    }
}

#[test]
fn nor_on_another_commit() {
    let project = interrupted(true);
    project.edit("src/answer", "Oslo", "Rome").git(&["commit", "-qam", "Rome"]);
    resume(&project).exits(1).says("the journal was made at commit").says("without `--resume`");
    resume(project.git(&["checkout", "-q", "HEAD~"])).exits(0);
    assert_eq!(calls(&project), 3);
}

#[test]
fn nor_once_the_edit_that_it_was_made_with_is_gone() {
    let project = interrupted(true);
    project.edit("src/answer", "Oslo", "Oslo.").write("evals/down", "").run().exits(1);
    resume(&project).exits(1).says("replies kept from the last run: 1");
    resume(project.edit("src/answer", "Oslo.", "Oslo")).exits(1).says("`src/answer`");
}

#[test]
fn how_replies_are_scored_may_be_mended_before_resuming() {
    for is_in_git in [true, false] {
        let project = interrupted(is_in_git);
        project
            .edit_suite("exact_match: 0.5", "token_f1: 1")
            .edit("data/cases.csv", "Bergen", "Oslo")
            .edit("evals/check.sh", "exit 0", "true")
            .edit("words.txt", "Oslo", "oslo")
            .edit("evals/more/rows.csv", "s,a", "t,a")
            .write("evals/more/word.txt", "a\n")
            .edit("evals/more/other.yaml", "input: q", "input: r");
        resume(&project).exits(0);
        assert_eq!(calls(&project), 3);
    }
}

#[test]
fn shards_are_not_judged_across_an_edit() {
    let project = interrupted(true);
    let shard = |which| {
        _ = project.evalgate(&["run", "evals/s.yaml", "--shard", which, "--out", "out"]).exits(0)
    };
    let gate = || project.evalgate(&["run", "evals/s.yaml", "--from", "out"]);
    shard("1/2");
    shard("2/2");
    project.edit("src/answer", "Oslo", "Oslo.");
    gate().exits(1).says("this shard was made with another version of `src/answer`");
    shard("2/2");
    project.edit("src/answer", "Oslo.", "Oslo");
    gate().exits(1).says("`src/answer`");
    // A step of CI may edit a file on each machine that calls the target, and not where it judges.
    project.edit("src/answer", "Oslo", "Oslo.");
    shard("1/2");
    project.edit("src/answer", "Oslo.", "Oslo");
    gate().exits(0);
}
