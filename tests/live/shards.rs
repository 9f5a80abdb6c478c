//! Replies collected on several machines.

use std::fs;
use std::path::PathBuf;

use crate::numbered;
use crate::server::{Response, Server};
use crate::support::{Project, RUN, Ran};

/// Each goes to a sub-folder, as artefacts are downloaded.
fn collect(project: &Project, shards: &[&str]) {
    for shard in shards {
        let folder = format!("shards/{}", shard.replace('/', "-"));
        project.evalgate(&["run", "--shard", shard, "--out", &folder]).exits(0);
    }
}

fn judge(project: &Project) -> Ran {
    Ran::of(project.binary().args(RUN).args(["--from", "shards"]))
}

fn only_file(project: &Project, folder: &str) -> PathBuf {
    let files: Vec<_> = project.path(folder).read_dir().unwrap().flatten().collect();
    assert_eq!(files.len(), 1);
    files[0].path()
}

#[test]
fn three_shards_give_the_report_of_one_run() {
    let server = Server::new(|asked| match asked.number() {
        9 => Response::status(400, "never"),
        _ => Server::three_in_four(asked),
    });
    let project =
        numbered(&format!("{}\nrun: {{repeats: 2, max_errors: 1}}", server.target()), 100);
    collect(&project, &["1/3", "2/3", "3/3"]);
    let joined = judge(&project);
    assert_eq!((joined.exits(0).value("exact_match"), server.count()), (0.74, 200));
    joined.has_error("c9", "never");
    assert_eq!(joined.suite(), project.run().suite());
}

#[test]
fn one_folder_holds_many_suites_and_their_rivals_and_judging_needs_no_key() {
    let (own, rival) =
        (Server::new(|asked| Response::ok(asked.number())), Server::new(|_| Response::ok("wrong")));
    let target = "target: {http: {url: '${TEST_URL}'}}\nrun: {repeats: 1}";
    let project = numbered(&format!("{target}\n{}", rival.target().replace("target", "beat")), 20);
    project.write(
        "evals/t.yaml",
        "metrics: {exact_match: 1}\nregression: off\ncases: [{input: a, expected: b, output: b}]",
    );
    project.write("evals/u.yaml", project.read("evals/s.yaml"));
    for shard in ["1/2", "2/2"] {
        let variables =
            [("TEST_URL", own.url.as_str()), ("EVALGATE_SHARD", shard), ("EVALGATE_OUT", "shards")];
        Ran::of(project.binary().arg("run").envs(variables)).exits(0);
    }
    assert_eq!(judge(&project).exits(0).metric("exact_match")["beat"]["verdict"], "improved");
    assert_eq!((own.count(), rival.count()), (40, 40));
}

#[test]
fn a_missing_repeated_or_stray_shard_is_an_error() {
    let server = Server::new(Server::three_in_four);
    let project = numbered(&server.target(), 30);
    judge(&project).exits(2).says("which is not a folder");
    collect(&project, &["1/3", "3/3"]);
    judge(&project).exits(1).says("shard 2/3 of s is missing");
    collect(&project, &["2/3"]);
    judge(&project).exits(0);
    let file = only_file(&project, "shards/2-3");
    let copy = project.path("shards").join(file.file_name().unwrap());
    fs::copy(file, &copy).unwrap();
    judge(&project).exits(1).says("also at");
    fs::remove_file(copy).unwrap();
    collect(&project, &["1/2"]);
    judge(&project).exits(1).says("out of 2 and out of 3");
}

#[test]
fn a_shard_that_is_cut_short_or_damaged_is_an_error() {
    let server = Server::new(Server::three_in_four);
    let project = numbered(&server.target(), 6);
    collect(&project, &["1/2", "2/2"]);
    let file = only_file(&project, "shards/2-2");
    let whole = fs::read_to_string(&file).unwrap();
    let lines: Vec<&str> = whole.lines().collect();
    let repeated = [lines[0], lines[1], lines[2], lines[2]].join("\n");
    for damaged in ["", &whole[..20], &lines[..3].join("\n"), &whole[..whole.len() - 5], &repeated]
    {
        fs::write(&file, damaged).unwrap();
        judge(&project).exits(1).says("cannot use the shard").says("2-of-2");
    }
}

#[test]
fn a_shard_of_another_suite_target_or_dataset_is_an_error() {
    let server = Server::new(Server::three_in_four);
    let project = numbered(&server.target(), 6);
    collect(&project, &["1/2", "2/2"]);
    for (file, old, new, words) in [
        ("evals/s.yaml", "/ask", "/other", "another target"),
        ("evals/data/s.jsonl", r#""input":"1""#, r#""input":"01""#, "other cases"),
    ] {
        project.edit(file, old, new);
        judge(&project).exits(1).says(words);
        project.edit(file, new, old);
    }
    fs::rename(project.path("evals/s.yaml"), project.path("evals/t.yaml")).unwrap();
    judge(&project).exits(1).says("no shard of t");

    let foreign = fs::read(only_file(&project, "shards/2-2")).unwrap();
    fs::remove_dir_all(project.path("shards")).unwrap();
    collect(&project, &["1/2", "2/2"]);
    fs::write(only_file(&project, "shards/2-2"), foreign).unwrap();
    judge(&project).exits(1).says("another suite, `s`");
}

#[test]
fn an_outage_leaves_no_shard() {
    let server = Server::new(|_| Response::status(401, "bad key"));
    let project = numbered(&server.target(), 100);
    project
        .evalgate(&["run", "--shard", "1/2", "--out", "shards"])
        .exits(1)
        .says("failed every call");
    assert_eq!(project.path("shards").read_dir().unwrap().count(), 0);
}

#[test]
fn a_shard_that_cannot_exist_is_wrong_usage() {
    let server = Server::new(Server::three_in_four);
    let project = numbered(&server.target(), 3);
    for shard in ["0/3", "4/3", "1/0", "1", "a/b"] {
        project.evalgate(&["run", "--shard", shard, "--out", "shards"]).exits(2);
    }
    project.evalgate(&["run", "--shard", "1/2"]).exits(2).says("--out");
    assert_eq!(server.count(), 0);
}
