//! A week of pull requests on a suite of 32 cases, each merged only if its check is green.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

const SUITE: &str = "metrics: {exact_match: 0.6, token_f1: }\ndataset: data/*.jsonl\n";

struct Team(Project);

fn file(name: &str) -> String {
    format!("evals/data/{name}.jsonl")
}

impl Team {
    fn add(&self, name: &str, is_right: bool) {
        let answer = format!("{name} in ten minutes");
        let output = if is_right { &answer } else { "no idea" };
        self.0.write_rows(&file(name), [json!({"id": name, "input": format!("{name}?"), "expected": answer, "output": output})]);
    }

    fn set(&self, name: &str, key: &str, value: impl Into<Value>) {
        let mut row: Value = serde_json::from_str(&self.0.read(&file(name))).unwrap();
        row[key] = value.into();
        self.0.write_rows(&file(name), [row]);
    }

    /// The author makes a change off `main`, runs the suites, and accepts whatever is proposed.
    fn open(&self, branch: &str, change: impl FnOnce(&Self)) -> &Self {
        self.0.git(&["switch", "-qc", branch, "main"]);
        change(self);
        self.0.run();
        self.0.evalgate(&["accept"]).exits(0);
        self.0.commit();
        self
    }

    /// CI's run on the branch merged into `main`, which stays checked out.
    fn check(&self, branch: &str, flags: &[&str]) -> Ran {
        self.0.git(&["switch", "-q", "--detach", "main"]).git(&[
            "merge",
            "-q",
            "--no-edit",
            branch,
        ]);
        self.ci(&[&["--against=main"], flags].concat())
    }

    fn ci(&self, flags: &[&str]) -> Ran {
        Ran::of(self.0.binary().args(["run", "--format=json"]).args(flags).env("CI", "true"))
    }

    #[track_caller]
    fn land(&self, branch: &str, flags: &[&str]) {
        self.check(branch, flags).exits(0);
        self.0.git(&["branch", "-f", "main"]);
        self.ci(&[]).exits(0);
    }

    #[track_caller]
    fn green(&self, branch: &str, change: impl FnOnce(&Self)) {
        self.open(branch, change).land(branch, &[]);
    }

    #[track_caller]
    fn approved(&self, branch: &str, why: &str, change: impl FnOnce(&Self)) {
        assert_eq!(
            self.open(branch, change).check(branch, &[]).says(why).failed(),
            ["support::snapshot"]
        );
        self.land(branch, &["--approve=support"]);
    }

    #[track_caller]
    fn blocked(&self, branch: &str, names: &[&str]) {
        self.open(branch, |team| names.iter().for_each(|name| team.set(name, "output", "no idea")));
        let ran = self.check(branch, &[]);
        assert!(ran.says(names[0]).failed().contains(&"support::regression::exact_match"));
    }
}

#[test]
#[ignore = "takes seconds"]
fn a_week_has_no_needless_red_and_catches_both_regressions() {
    let team = Team(Project::with_suite(SUITE));
    (0..32).for_each(|number| team.add(&format!("q{number:02}"), number >= 5));
    team.set("q05", "expected", "q05 in ten minuets");
    team.0.write(".gitignore", ".cache\n*.new").run_and_accept().exits(0);
    team.0.git(&["init", "-q", "-b", "main"]).commit();

    // Monday: three people add cases at once.
    team.open("one", |team| team.add("billing", true))
        .open("two", |team| team.add("shipping", true));
    team.open("three", |team| {
        ["q10a", "q20a", "q30a"].iter().for_each(|name| team.add(name, *name != "q20a"))
    });
    ["one", "two", "three"].iter().for_each(|branch| team.land(branch, &[]));

    // Tuesday: upkeep.
    team.green("typo", |team| team.set("q05", "expected", "q05 in ten minutes"));
    team.green("synonym", |team| {
        team.set("q06", "expected", json!(["q06 in ten minutes", "q06 in 10 minutes"]))
    });
    team.green("rename", |team| team.set("q07", "id", "refund-window"));
    team.green("move", |team| {
        team.0.git(&["mv", "evals/s.yaml", "evals/support.yaml"]);
        team.0.git(&["mv", "evals/snapshots/s.snap", "evals/snapshots/support.snap"]);
    });
    team.green("tags", |team| team.set("q08", "tags", json!(["billing"])));
    team.green("rewording", |team| team.set("q09", "output", "Q09 in ten minutes."));

    // Wednesday: two people fix neighbouring cases, and a third change loses them again.
    team.open("fix", |team| ["q00", "q02"].iter().for_each(|name| team.add(name, true)));
    team.open("other-fix", |team| team.add("q01", true));
    ["fix", "other-fix"].iter().for_each(|branch| team.land(branch, &[]));
    team.blocked("relapse", &["q00", "q01", "q02"]);

    // Thursday: stricter rules, a new metric, and a worse prompt.
    team.green("must-pass", |team| team.set("q11", "must_pass", true));
    team.green("stricter", |team| _ = team.0.edit("evals/support.yaml", "0.6", "0.7"));
    team.green("metric", |team| {
        _ = team.0.edit("evals/support.yaml", "token_f1: ", "token_f1: , contains: ")
    });
    team.green("full", |team| {
        _ = team
            .0
            .write("evals/support.yaml", team.0.read("evals/support.yaml") + "outputs: full\n")
    });
    team.blocked("worse-prompt", &["q12", "q13", "q14", "q15", "q16", "q17"]);

    // Friday: the two edits that the design gives to a maintainer.
    team.approved("retire", "1 case removed: q03", |team| {
        _ = team.0.git(&["rm", "-q", &file("q03")])
    });
    team.approved("rephrase", "1 case with another input: q18", |team| {
        team.set("q18", "input", "And q18?")
    });
}
