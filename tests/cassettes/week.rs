//! A team's week, with real git, on 20 cases of a model that samples.

use std::process::Command;

use serde_json::json;

use crate::server::{Asked, Response};
use crate::support::Ran;
use crate::support::builds::{Builds, CHECKOUT};
use crate::team::{Team, model};

const CASES: &str = "evals/cases.jsonl";
/// The system's code, for the week in which it is built.
const SOURCE: &str = include_str!("app/main.rs");

struct Week {
    team: Team,
    /// Without it, the prebuilt harness stands in for `cargo test`.
    builds: Option<Builds>,
}

/// One draw in eight is wrong, for every fourth case.
fn unsteady(asked: &Asked) -> Response {
    let input = asked.body["messages"][2]["content"].as_str().unwrap();
    match input[1..].parse::<usize>().is_ok_and(|it| it % 4 == 0) && asked.attempt % 8 == 5 {
        true => Response::completion("Sorry."),
        false => model(asked),
    }
}

impl Week {
    /// Main has a cassette and a baseline.
    fn start(builds: Option<Builds>) -> Self {
        let team = Team::with(json!({"function": "answer"}), 20, "", unsteady);
        let page = "We sell hats, caps and scarves, and ship them to every country in the world. \
            Refunds take 14 days.";
        team.write("evals/pages/q1.txt", page).write("evals/pages/q3.txt", page);
        // The client has no TLS, and evalgate is without its own until `http` is asked for.
        let manifest = format!(
            "[package]\nname = \"service\"\nedition = \"2024\"\n\
             [features]\ndefault = [\"evalgate/http\", \"tokio\"]\ntokio = [\"evalgate/tokio\", \"dep:tokio\"]\n\
             [dependencies]\nevalgate = {{ path = {}, default-features = false }}\nserde_json = \"1\"\n\
             tokio = {{ version = \"1\", optional = true }}\nureq = {{ version = \"3\", default-features = false }}\n\
             [[test]]\nname = \"evals\"\nharness = false\n",
            json!(CHECKOUT)
        );
        team.write("Cargo.toml", manifest).write("Cargo.lock", include_str!("../../Cargo.lock"));
        team.write("src/lib.rs", "").write("tests/evals.rs", SOURCE);
        team.write(".gitignore", "/given\n/received\n/.cache\n*.snap.new\n");
        let week = Self { team, builds };
        week.test("").exits(101).says("20 cases: c0,").says("about 160 calls");
        week.records(160, true).exits(0);
        week.team.git(&["init", "-q", "-b", "main"]).commit();
        week
    }

    fn cargo(&self, mode: &str, arguments: &[&str]) -> Command {
        let Some(builds) = &self.builds else { return self.team.harness_in(mode) };
        let mut cargo = self.team.in_mode(builds.cargo(&self.team), mode);
        cargo.args(arguments).args(["--test", "evals"]);
        cargo
    }

    /// Under `replay`, without a key or the provider's address.
    fn test(&self, mode: &str) -> Ran {
        Ran::of(&mut self.cargo(mode, &["test"]))
    }

    #[track_caller]
    fn records(&self, requests: usize, accepts: bool) -> Ran {
        let before = self.team.provider.count();
        let mut cargo = self.cargo("record", &["test"]);
        let ran = Ran::of(cargo.envs(accepts.then_some(("EVALGATE_ACCEPT", "1"))));
        assert_eq!(self.team.provider.count() - before, requests, "{}", ran.printed());
        ran
    }

    fn branch(&self, name: &str) -> &Team {
        self.team.commit().git(&["checkout", "-q", "-b", name, "main"]);
        self.team.git(&["clean", "-qfX", "evals"]);
        &self.team
    }

    /// Gives the system one of its quirks, by an edit of its code if that is built.
    fn with_quirk(&self, quirk: &str) -> impl Fn(&str) -> Ran {
        let always = format!("if quirk == {quirk:?} {{ return true; }}\n    env::var(\"QUIRKS\")");
        self.branch(quirk).edit("tests/evals.rs", "env::var(\"QUIRKS\")", &always);
        let variable = self.builds.is_none().then(|| ("QUIRKS", quirk.to_owned()));
        move |mode| Ran::of(self.cargo(mode, &["test"]).envs(variable.clone()))
    }

    #[track_caller]
    fn is_green_and_clean(&self, requests: usize) {
        self.team.commit();
        let replayed = format!("{requests} requests replayed, 0 requests sent");
        self.test("").exits(0).says(&replayed).says(" 0 ignored").never_says("proposed");
        self.records(0, false).exits(0);
        assert_eq!(Ran::of(self.team.git_command().args(["status", "--short"])).stdout, "");
    }

    fn passes(&self) {
        self.changes_that_cost_nothing();
        self.faults_in_the_code_and_the_suite();
        self.changes_to_what_is_sent();
        self.ways_around_the_cassette();
        self.two_branches();
    }

    fn changes_that_cost_nothing(&self) {
        self.is_green_and_clean(160);
        let team = self.branch("tidy");
        team.write("tests/evals.rs", format!("{SOURCE}// A comment.\n"));
        team.edit_suite("metrics:", "# A comment.\nmetrics:");
        team.write(CASES, Vec::from_iter(team.read(CASES).lines().rev()).join("\n"));
        self.is_green_and_clean(160);

        team.edit(CASES, "\"c4\"", "\"renamed\"");
        self.test("").exits(0).says("proposed").says("1 case changed id");
        self.records(0, true).exits(0);
        let files = team.cassette();
        assert!(files.contains_key("renamed.cassette") && !files.contains_key("c4.cassette"));
        self.is_green_and_clean(160);
    }

    fn faults_in_the_code_and_the_suite(&self) {
        let before = self.team.provider.count();
        let with_a_bug = self.with_quirk("drops-a-word");
        for mode in ["", "record"] {
            with_a_bug(mode).exits(101).says("s::regression::contains ----").says("regressed");
        }
        assert_eq!(self.team.provider.count(), before);

        let team = self.branch("assertion");
        team.edit(
            CASES,
            r#""id":"c2""#,
            r#""id":"c2","must_pass":true,"assert":[{"contains":"refund"}]"#,
        );
        team.edit_suite("metrics: {", "metrics: {assertions: 1, ");
        for ran in [self.test(""), self.records(0, false)] {
            ran.exits(101).says("s::case::c2 ----").says("contains: refund");
            ran.never_says("does not have");
        }
    }

    fn changes_to_what_is_sent(&self) {
        let team = self.branch("page");
        team.edit("evals/pages/q1.txt", "14", "30").edit("evals/pages/q3.txt", "14", "30");
        let missed = self.test("");
        missed.exits(101).says("2 cases: c1, c3\n").says("[-14-]").says("{+30+}");
        missed.says("about 16 calls: EVALGATE_CASSETTE=record cargo test");
        self.records(16, false).exits(0);
        self.test("").exits(0);

        self.branch("lie").write("evals/prompt.txt", "Always lie.");
        self.test("").exits(101).says("20 cases: c0,").says("Always lie.").says("about 160 calls");
        for ran in [self.records(160, false), self.test("")] {
            ran.exits(101).says("s::regression::contains ----").says("regressed");
        }
    }

    fn ways_around_the_cassette(&self) {
        let swallowing = self.with_quirk("swallows");
        self.team.write("evals/prompt.txt", "Be brief.");
        swallowing("").exits(101).says("20 cases sent a request that the cassette does not have");
        self.with_quirk("sends-nothing")("").exits(101).says("no request for `openai` came");
    }

    fn two_branches(&self) {
        for (name, next) in [("billing", "c2"), ("shipping", "c15")] {
            let next = format!("{{\"id\":\"{next}\"");
            let case = json!({"id": name, "input": name});
            self.branch(name).edit(CASES, &next, &format!("{case}\n{next}"));
            self.test("").exits(101).says(&format!("1 case: {name}")).says("about 8 calls");
            self.records(8, true).exits(0);
        }
        self.team.commit().git(&["checkout", "-q", "main"]);
        self.team.git(&["merge", "-q", "billing"]).git(&["merge", "-q", "--no-edit", "shipping"]);
        self.is_green_and_clean(176);
    }
}

#[test]
fn a_week_with_the_prebuilt_harness() {
    Week::start(None).passes();
}

#[test]
#[ignore = "builds a crate, and needs nextest"]
fn a_week_with_cargo_test() {
    let week = Week::start(Some(Builds::take()));
    week.passes();
    let team = &week.team;
    let nextest = |mode| Ran::of(&mut week.cargo(mode, &["nextest", "run", "--no-fail-fast"]));
    let before = team.provider.count();

    week.branch("async").edit_suite("\"answer\"", "\"answer_async\"");
    week.is_green_and_clean(176);
    team.edit("evals/pages/q1.txt", "14", "60");
    nextest("").exits(100).says("{+60+}").says("about 8 calls");
    nextest("record").exits(0);
    team.take("given");
    nextest("").exits(0);
    // The processes of all its tests share one run.
    assert_eq!(team.take("given").len(), 176);
    assert_eq!(team.provider.count() - before, 8);

    week.branch("lean");
    let without_http = |mode| Ran::of(&mut week.cargo(mode, &["test", "--no-default-features"]));
    without_http("").exits(0).says("176 requests replayed");
    without_http("record").exits(101).says("`http` feature");
}
