//! A baseline as each commit has it.

use std::path::Path;
use std::process::Command;

use crate::baseline::read_file;
use crate::disk::{path_within, repository_root};
use crate::error::{Place, Problem, portable};
use crate::git::{git, run};
use crate::report::history::{Accepted, Commit, Version};

/// At most `most` commits, the newest first, after the working tree's version if that is another.
pub(super) fn versions(
    snapshot: &Path,
    most: usize,
) -> Result<(Vec<Version>, Vec<Problem>), Problem> {
    let outside = || {
        let message = "this baseline has no history, as it is in no git checkout";
        Problem::at(&Place::file(snapshot), message)
            .help("commit the suite and its `snapshots` folder to a repository")
    };
    // Git does not follow links.
    let real = snapshot.canonicalize().unwrap_or_else(|_| snapshot.into());
    let root = repository_root(&real).ok_or_else(outside)?;
    let path = portable(&path_within(&root, &real).ok_or_else(outside)?);
    let ask = |arguments: &[&str]| {
        run(git(&root).arg("--literal-pathspecs").args(arguments)).map_err(|why| {
            Problem::new(format!("cannot read the history of `{path}`: {why}"))
                .help("check that `git log` works here")
        })
    };
    let is_shallow = ask(&["rev-parse", "--is-shallow-repository"])?.trim() == "true";
    let has_commits = ask(&["rev-parse", "--verify", "--quiet", "HEAD"]).is_ok();
    let log = if has_commits { ask(&[&LOG[..], &[&path]].concat())? } else { String::new() };
    let committed = |(commit, path): (Commit, &str)| Version {
        accepted: read_at(git(&root), &commit.hash, path),
        commit: Some(commit),
        path: path.into(),
    };
    let mut versions: Vec<Version> = changes(&log).into_iter().take(most).map(committed).collect();
    if real.exists()
        && (versions.is_empty() || !ask(&["status", "--porcelain", "--", &path])?.is_empty())
    {
        versions.insert(0, Version { commit: None, accepted: read(&real), path });
    }
    if versions.is_empty() {
        return Err(Problem::at(&Place::file(snapshot), "the suite has never had a baseline")
            .help("run the suite, accept what it proposes, and commit that"));
    }
    let shallow = is_shallow.then(|| {
        Problem::new("this is a shallow clone, so earlier baselines may be missing")
            .help("run `git fetch --unshallow`")
    });
    Ok((versions, Vec::from_iter(shallow)))
}

/// Only first parents are followed, so that each version is the one that replaced the one before it.
const LOG: [&str; 10] = [
    "log",
    "--follow",
    "--first-parent",
    "--diff-merges=first-parent",
    "--root",
    "--no-show-signature",
    "--name-status",
    "-z",
    "--format=%x00%H%x00%cs%x00%s",
    "--",
];

/// Each commit that left a baseline, with its path there.
fn changes(log: &str) -> Vec<(Commit, &str)> {
    let (mut fields, mut changes) = (log.split('\0'), Vec::new());
    while let Some(hash) = fields.find(|field| !field.is_empty()) {
        let mut next = || fields.next().unwrap_or_default();
        let commit = Commit { hash: hash.into(), date: next().into(), subject: next().into() };
        let status = next().trim_start().chars().next();
        if matches!(status, Some('R' | 'C')) {
            next();
        }
        changes.extend(Some((commit, next())).filter(|_| status != Some('D')));
        // Git would go on with the file that this one resembles, which is another suite's.
        if status == Some('C') {
            break;
        }
    }
    changes
}

/// With its filters, git gives the file as a checkout would, which matters under Git LFS.
fn read_at(mut git: Command, commit: &str, path: &str) -> Result<Accepted, String> {
    let text = run(git.args(["cat-file", "--filters", &format!("{commit}:{path}")]))?;
    let copy = tempfile::tempdir().and_then(|folder| {
        std::fs::write(folder.path().join("baseline.snap"), text).map(|()| folder)
    });
    let copy = copy.map_err(|error| format!("cannot write a temporary file: {error}"))?;
    read(&copy.path().join("baseline.snap"))
}

fn read(snapshot: &Path) -> Result<Accepted, String> {
    let scores = read_file(snapshot, &Place::file(snapshot)).sound().map_err(|it| it.message)?;
    Ok(Accepted::of(&scores.unwrap_or_default()))
}
