//! Building crates of a user's that depend on this checkout.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Project, Ran};

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// One target folder for every test that builds, so that dependencies are built once.
pub struct Builds {
    pub target: PathBuf,
    /// Two crates of one name must not take turns in it.
    _lock: File,
}

impl Builds {
    pub fn take() -> Self {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("crates");
        fs::create_dir_all(&target).unwrap();
        let lock = File::create(target.join("tests.lock")).unwrap();
        lock.lock().unwrap();
        Self { target, _lock: lock }
    }

    pub fn cargo(&self, project: &Project) -> Command {
        self.command(project, env!("CARGO"))
    }

    /// `program`, with the variables that make any cargo that it starts build here.
    pub fn command(&self, project: &Project, program: &str) -> Command {
        let mut command = project.command(program);
        command.env("CARGO_TARGET_DIR", &self.target).env("CARGO_INCREMENTAL", "0");
        command.env("CARGO_PROFILE_DEV_DEBUG", "false");
        command
    }

    /// The URL of a git repository of the working tree, with what is not yet committed. The same tree
    /// gives the same URL and commit, as cargo keeps a copy of each.
    pub fn repository(&self) -> String {
        let (folder, scratch) = (self.target.join("evalgate.git"), Project::new());
        drop(fs::remove_dir_all(&folder));
        let git = |arguments: &[&str]| {
            let mut git = scratch.git_command();
            git.env("GIT_DIR", &folder).env("GIT_WORK_TREE", CHECKOUT).env_remove("GIT_INDEX_FILE");
            git.envs(
                ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"]
                    .map(|name| (name, "2020-01-01T00:00:00Z")),
            );
            Ran::of(git.args(arguments)).exits(0);
        };
        git(&["init"]);
        git(&["add", "--all"]);
        git(&["commit", "--no-verify", "--message", "The working tree"]);
        format!("file://{}", folder.display())
    }
}

/// The program of one of this package's examples. Plain `cargo test` has built it already, but
/// `cargo test --test NAME` has not, and would otherwise run an old one.
pub fn example(name: &str) -> PathBuf {
    // With the features of this build, evalgate itself is not built again.
    let features = [
        ("default", cfg!(feature = "default")),
        ("aws-lc", cfg!(feature = "aws-lc")),
        ("cli", cfg!(feature = "cli")),
        ("http", cfg!(feature = "http")),
        ("json-schema", cfg!(feature = "json-schema")),
        ("models", cfg!(feature = "models")),
        ("tokio", cfg!(feature = "tokio")),
    ];
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(CHECKOUT);
    cargo.args(["build", "--example", name, "--message-format=json", "--no-default-features"]);
    cargo.args(features.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| format!("-F{name}")));
    let executable = |line| {
        let message: serde_json::Value = serde_json::from_str(line).unwrap();
        message["executable"].as_str().map(PathBuf::from)
    };
    Ran::of(&mut cargo).exits(0).stdout.lines().find_map(executable).unwrap()
}
