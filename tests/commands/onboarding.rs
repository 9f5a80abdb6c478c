//! From nothing to a failing test, as a new user goes, with evalgate from the working tree.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::builds::{Builds, CHECKOUT};
use crate::support::{Project, Ran};

impl Builds {
    /// Installs the binary under `project`, from where `source` says.
    fn install(&self, project: &Project, source: &[&str]) -> PathBuf {
        let mut install = self.cargo(project);
        install.args(["install", "--debug", "--locked", "--root"]).arg(project.path("tools"));
        Ran::of(install.args(source)).exits(0);
        project.path("tools/bin/evalgate")
    }

    /// `init`, accept and pass in a new crate; then break its function and fail.
    fn walk_through_a_crate(&self, evalgate: &Path, flags: &[&str]) -> Project {
        let app = Project::new();
        let evalgate = |arguments: &[&str]| Ran::of(app.command(evalgate).args(arguments));
        let cargo = |arguments: &[&str]| Ran::of(self.cargo(&app).args(arguments));
        cargo(&["init", "--lib", "--name", "app", "--vcs", "none"]).exits(0);
        evalgate(&[&["init"], flags].concat()).exits(0);
        fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), app.path("Cargo.lock")).unwrap();
        cargo(&["test", "--test", "evals"]).exits(101).says("there is no baseline");
        evalgate(&["accept"]).exits(0).says("accepted evals/snapshots/function.snap");
        cargo(&["test"])
            .exits(0)
            .says("function::regression::exact_match")
            .never_says("tests/evals.rs:");

        app.write("tests/evals.rs", app.read("tests/evals.rs").replace(" days", " weeks"));
        cargo(&["test"])
            .exits(101)
            .says("---- function::regression::assertions ----")
            .says("the output lacks `14 days`");
        evalgate(&["explain", "evals/function.yaml"]).exits(0).says("1 case got worse");
        app
    }
}

#[test]
#[ignore = "builds crates"]
fn a_new_crate_is_gated_with_evalgate_from_the_git_url_that_the_binary_came_from() {
    let (builds, home) = (Builds::take(), Project::new());
    let url = builds.repository();
    let evalgate = builds.install(&home, &["--git", &url, "evalgate"]);
    let app = builds.walk_through_a_crate(&evalgate, &[]);
    assert!(app.read("Cargo.toml").contains(&format!("evalgate = {{ git = \"{url}\", rev = ")));
}

/// What `cargo package` builds, unpacked.
fn package(builds: &Builds) -> (Project, String) {
    let (home, name) = (Project::new(), concat!("evalgate-", env!("CARGO_PKG_VERSION")));
    let mut package = builds.cargo(&home);
    Ran::of(package.current_dir(CHECKOUT).args([
        "package",
        "--allow-dirty",
        "--no-verify",
        "--offline",
    ]))
    .exits(0);
    let archive = builds.target.join(format!("package/{name}.crate"));
    // With `-m`, or cargo would take the files for older than an earlier build.
    Ran::of(home.command("tar").arg("-xzmf").arg(archive)).exits(0);
    let folder = home.path(name).to_string_lossy().into_owned();
    (home, folder)
}

#[test]
#[ignore = "builds crates"]
fn a_new_crate_is_gated_with_evalgate_from_its_package() {
    let builds = Builds::take();
    let (_home, folder) = package(&builds);
    builds.walk_through_a_crate(Path::new(env!("CARGO_BIN_EXE_evalgate")), &["--path", &folder]);
}

#[test]
#[ignore = "builds crates"]
fn a_plain_folder_is_gated_by_the_installed_binary() {
    let (home, folder) = (Project::new(), Project::new());
    let installed = Builds::take().install(&home, &["--path", CHECKOUT, "--offline"]);
    let evalgate = |arguments: &[&str]| Ran::of(folder.command(&installed).args(arguments));
    evalgate(&["init"]).exits(0);
    evalgate(&["run"]).exits(1).says("there is no baseline");
    evalgate(&["accept"]).exits(0);
    evalgate(&["run"]).exits(0);
    folder.write("evals/answer.sh", folder.read("evals/answer.sh").replace(" days", " weeks"));
    evalgate(&["run"]).exits(1).says("---- command::regression::assertions ----").says("14 weeks");
}
