use serde_json::{Value, json};

use crate::support::Project;
use crate::{accepted, record};

impl Project {
    fn commit_as(&self, subject: &str) -> &Self {
        self.git(&["add", "evals"]).git(&["commit", "-q", "-m", subject])
    }

    /// Accepts a run in which `wrong` of ten cases are.
    fn accept_with(&self, wrong: usize) -> &Self {
        record(self, 10, wrong);
        self.run_and_accept().exits(0);
        self
    }

    /// Each version's subject, and its value of `exact_match`.
    fn history(&self, suite: &str) -> Value {
        let ran = self.evalgate(&["log", suite, "--format", "json"]);
        let baselines = ran.exits(0).json()["baselines"].as_array().unwrap().iter();
        baselines.map(|it| json!([it["subject"], it["metrics"]["exact_match"]["value"]])).collect()
    }
}

fn committed() -> Project {
    let project = accepted("", 10);
    project.git(&["init", "-q", "-b", "main"]).commit_as("first");
    // A user's settings must not change what is read.
    project.git(&["config", "log.showRoot", "false"]).git(&["config", "color.ui", "always"]);
    project
}

#[test]
fn each_accepted_value_is_listed_through_a_rename_and_a_merge() {
    let project = committed();
    project.write("evals/notes.txt", "no baseline changes").commit_as("notes");
    project.accept_with(2).commit_as("second");
    project.git(&["mv", "evals/s.yaml", "evals/t.yaml"]);
    project.git(&["mv", "evals/snapshots/s.snap", "evals/snapshots/t.snap"]).commit_as("rename");
    project.git(&["switch", "-qc", "side"]).accept_with(5).commit_as("on the side");
    project.git(&["switch", "-q", "main"]).git(&["merge", "-q", "--no-ff", "side", "-m", "merge"]);
    project.accept_with(4);
    let expected =
        json!([[null, 0.6], ["merge", 0.5], ["rename", 0.8], ["second", 0.8], ["first", 1.0]]);
    assert_eq!(project.history("t"), expected);
    let table = project.evalgate(&["log", "evals/t.yaml", "-n", "3"]);
    table.exits(0).says("uncommitted").says("0.600 +0.100").says("0.500 −0.300");
    table.says("0.800 −0.200").never_says("1.000");
}

#[test]
fn a_suite_does_not_inherit_the_history_of_one_that_it_resembles() {
    let project = committed();
    project.write("evals/t.yaml", project.read("evals/s.yaml")).accept_with(0).commit_as("copy");
    assert_eq!(project.history("t"), json!([["copy", 1.0]]));
}

#[test]
fn format_1_is_read_and_a_damaged_version_is_named() {
    let project = Project::with_suite(include_str!("../fixtures/format-1-suite.yaml"));
    project.write("evals/snapshots/s.snap", include_str!("../fixtures/format-1-suite.snap"));
    project.git(&["init", "-q"]).commit_as("old");
    project.write("evals/snapshots/s.snap", "nonsense").commit_as("slip");
    project.run_and_accept();
    project.commit_as("new");
    let ran = project.evalgate(&["log", "s", "--format", "json"]);
    let [new, slip, old] = [0, 1, 2].map(|at| &ran.json()["baselines"][at]);
    assert!(slip["error"].as_str().unwrap().contains("damaged"));
    assert!(old["cases"].as_u64() > Some(0) && !old["metrics"].as_object().unwrap().is_empty());
    assert_eq!(old["metrics"].to_string().replace("squad", "standard"), new["metrics"].to_string());
}

#[test]
fn the_plot_has_a_point_for_each_version_and_no_line_across_a_redefinition() {
    let project = committed();
    project.accept_with(1).commit_as("<script>\u{1b}[31m");
    project.edit_suite("metrics:", "normalise: none\nmetrics:").accept_with(1).commit_as("strict");
    project.evalgate(&["log", "s"]).says("0.900 redefined").never_says("\u{1b}");
    let page = project.evalgate(&["log", "s", "--format", "html"]);
    page.exits(0).says("&lt;script&gt;").never_says("<script>");
    page.says(r#"d="M48.0 12.0L218.0 152.0M388.0 152.0""#);
    assert_eq!(page.stdout.matches("<circle").count(), 3);
}

#[test]
fn without_a_checkout_or_a_baseline_it_says_what_to_do() {
    let project = accepted("", 2);
    project.evalgate(&["log", "s"]).exits(2).says("no git checkout");
    project.git(&["init", "-q"]).evalgate(&["log", "s"]).exits(0).says("uncommitted");
    std::fs::remove_dir_all(project.path("evals/snapshots")).unwrap();
    project.evalgate(&["log", "s"]).exits(2).says("never had a baseline");
}
