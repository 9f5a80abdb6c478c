//! Hints that need only the binary, git, and a cargo that builds nothing.

use serde_json::json;

use super::Reader;
use crate::support::Project;
use crate::{SUITE, accepted, record};

#[test]
fn each_hint_that_builds_nothing_works() {
    let reader = Reader::default();
    for folder in ["", "crates/my app"] {
        a_failure_in_a_workspace(&reader, folder);
    }
    an_empty_workspace(&reader);
    setting_up(&reader);
    nothing_to_accept(&reader);
    warnings(&reader);
    a_miss(&reader);
    nothing_to_spoil(&reader);
    labelling(&reader);
    a_run_in_ci(&reader);
    explaining(&reader);
    another_ref(&reader);
    importing(&reader);
    reader.has_followed_every_hint();
}

/// The suite is an entry of a matrix outside the usual places, and its names need quoting.
fn a_failure_in_a_workspace(reader: &Reader, folder: &str) {
    let project = Project::new();
    let case = |id: &str| json!({"id": id, "input": id, "expected": "right"});
    let ids = ["-it's $(a), *", "b", "c", "d", "e", "f"];
    let suite = json!({
        "target": {"command": ["sh", "answer.sh"]},
        "live": true,
        "matrix": {"one": {}, "two": {}},
        "metrics": ["exact_match"],
        "cases": ids.map(case),
    });
    project.write("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]");
    project.write("crates/my app/it's.yaml", suite.to_string());
    let shell = reader.at(&project, folder);
    let run = r#"evalgate run --live "crates/my app/it's.yaml@two""#;

    project.write("crates/my app/answer.sh", "echo right");
    shell.follows("commands.rs", shell.types(run).exits(1), "To make this run").exits(0);
    project.write("crates/my app/answer.sh", "echo wrong");
    let failed = shell.types(run);
    shell.follows("commands.rs", failed.exits(1), "and 3 more").exits(0).says("6 cases got worse");
    shell
        .follows("commands.rs", &failed, "To run one case")
        .exits(1)
        .says("-it's $(a), *")
        .says("1 call");
    let mistaken = shell.types(&run.replace("run --live", "report"));
    shell
        .follows("cli/report.rs", mistaken.exits(2), "for its last run")
        .exits(1)
        .says("6 got worse");
    shell.follows("commands.rs", &failed, "proposed").exits(0).says("it's@two.snap");
    shell.types(run).exits(0);
}

fn an_empty_workspace(reader: &Reader) {
    for (folder, created) in [("", "a/evals"), ("b", "b/evals")] {
        let project = Project::new();
        project.write("Cargo.toml", "[workspace]\nmembers = [\"a\", \"b\"]");
        for name in ["a", "b"] {
            project.write(&format!("{name}/Cargo.toml"), format!("[package]\nname = \"{name}\""));
            project.write(&format!("{name}/src/lib.rs"), "");
        }
        let shell = reader.at(&project, folder);
        shell.follows("commands.rs", shell.types("evalgate accept").exits(2), "or run").exits(0);
        assert!(project.has(created));
        let root = reader.at(&project, "").filling(&[("DIR", "b")]);
        root.follows("cli/init/package.rs", root.types("evalgate init").exits(2), "help").exits(0);
    }
}

fn setting_up(reader: &Reader) {
    let project = Project::new();
    let shell = reader.at(&project, "");
    let set_up = shell.follows("commands.rs", shell.types("evalgate run").exits(2), "or run");
    for (step, code) in [("evalgate run", 1), ("evalgate accept", 0), ("evalgate run", 0)] {
        shell.follows("cli/init/mod.rs", &set_up, step).exits(code);
    }
    let clash = shell.types("evalgate run --shard 1/2");
    shell.follows("run/options.rs", &clash, "see").exits(0).says("--out");

    let project = Project::new();
    let shell = reader.at(project.write("app/README.md", ""), "app");
    let init = "evalgate init --target function";
    shell.follows("cli/init/mod.rs", shell.types(init).exits(2), "help").exits(0);
    shell.types(init).exits(0);

    let project = Project::new();
    let shell =
        reader.at(project.write("Cargo.toml", "[workspace]"), "").filling(&[("NAME", "app")]);
    shell.follows("cli/init/package.rs", shell.types(init).exits(2), "help").exits(0);
    shell.types(init).exits(0);
    std::fs::remove_file(project.path("app/src/lib.rs")).unwrap();
    std::fs::remove_dir_all(project.path("app/tests")).unwrap();
    shell.follows("cli/init/package.rs", shell.types(init).exits(2), "help").exits(101).says("app");
}

fn nothing_to_accept(reader: &Reader) {
    for (setting, paths) in [("", ""), ("live: true", "evals/s.yaml")] {
        let project = Project::with_suite(&format!("{SUITE}{setting}"));
        record(&project, 5, 0);
        let (shell, accept) = (reader.at(&project, ""), format!("evalgate accept {paths}"));
        shell.follows("cli/accept.rs", shell.types(&accept).exits(0), "  evalgate").exits(1);
        shell.types(&accept).exits(0).says("accepted");
    }
}

fn a_miss(reader: &Reader) {
    let model = "target: {openai: {model: m, api_key_env: UNSET_KEY}}\ncassette: true";
    let project = Project::with_suite(&format!(
        "{model}\nmetrics: [exact_match]\ncases: [{{input: a, expected: a}}]"
    ));
    let shell = reader.at(&project, "");
    shell
        .follows("commands.rs", shell.types("evalgate run").exits(1), "record it")
        .says("`UNSET_KEY` is not set");
}

fn nothing_to_spoil(reader: &Reader) {
    let project = Project::with_suite(
        "target: {command: [echo, '7']}\nlive: true\nregression: off\nrun: {repeats: 1}\nmetrics: {exact_match: 1}\ncases: [{input: a, expected: 7}]",
    );
    let (shell, mutants) = (reader.at(&project, ""), "evalgate run --mutants");
    shell.follows("commands.rs", shell.types(mutants).exits(1), "first run").exits(0);
    shell.types(mutants).exits(0);
}

fn warnings(reader: &Reader) {
    let project = Project::with_suite(SUITE);
    record(&project, 5, 5);
    let shell = reader.at(&project, "");
    shell
        .follows("commands.rs", &shell.types("evalgate run"), "see why with")
        .exits(0)
        .says("Bergen");

    let project = Project::with_suite(
        "target: {command: [echo, a]}\nrun: {repeats: auto}\nmetrics: [exact_match]\ncases: [{input: a, expected: a}]",
    );
    let shell = reader.at(&project, "");
    shell.types("evalgate run --accept").exits(0);
    shell.follows("commands.rs", &shell.types("evalgate run"), "add cases;").exits(0).says("needs");
}

fn labelling(reader: &Reader) {
    let project = Project::with_suite(
        "target: {command: [cat]}\nregression: off\ncalibration: labels.csv\n\
         metrics: {contains: {min_agreement: 1}}\n\
         cases: [{input: right, expected: right}, {input: wrong, expected: right}]",
    );
    let shell = reader.at(&project, "evals");
    let too_early = shell.types("evalgate label s.yaml");
    let unlabelled = shell.follows("commands.rs", too_early.exits(2), "run its cases first");
    let no_terminal = shell.follows("commands.rs", unlabelled.exits(1), "label some replies");
    let exported = shell.follows("cli/label/mod.rs", no_terminal.exits(2), "in a spreadsheet");
    let rows = project.read("evals/labels.csv");
    project.write(
        "evals/labels.csv",
        rows.replace(",,right", ",yes,right").replace(",,wrong", ",no,wrong"),
    );
    shell.follows("commands.rs", exported.exits(0), "To measure").exits(0).says("1 passed");
}

fn a_run_in_ci(reader: &Reader) {
    let project = accepted("", 20);
    record(&project, 20, 9);
    let shell = reader.at(&project, "").filling(&[("DIR", "out")]);
    let failed = shell.types("CI=true evalgate run --report-dir out");
    shell.follows("commands.rs", failed.exits(1), "If this is intended").exits(0);
    shell.types("CI=true evalgate run").exits(0);
}

fn explaining(reader: &Reader) {
    let project = Project::with_suite(SUITE);
    record(&project, 20, 9);
    let shell = reader.at(&project, "").filling(&[("ID", "c001")]);
    shell.types("evalgate run").exits(1);
    let of_snapshot = shell.types("evalgate explain evals/snapshots/s.snap.new");
    shell.follows("cli/one_suite.rs", of_snapshot.exits(2), "help").exits(0).says("c019");

    let explained = shell.types("evalgate explain s");
    shell.follows("cli/explain/arguments.rs", &explained, "more:").exits(0).says("c008");
    shell
        .follows("cli/explain/arguments.rs", &explained, "One case in full")
        .exits(0)
        .says("question 1");
}

fn another_ref(reader: &Reader) {
    let origin = accepted("", 5);
    origin.git(&["init", "-q", "-b", "main"]).commit().git(&["branch", "it's"]);
    let (project, url) = (Project::new(), format!("file://{}", origin.path("").display()));
    project.git(&["clone", "-q", "--depth=1", &url, "."]);
    let shell = reader.at(&project, "").filling(&[("REF", "main")]);
    let unknown = shell.types("evalgate run --against \"origin/it's\"");
    shell.follows("against/git.rs", unknown.exits(2), "shallow clone").exits(0);
    shell.types("evalgate run --against FETCH_HEAD").exits(0);
    shell.follows("cli/log/commits.rs", &shell.types("evalgate log s"), "help").exits(0);
    shell.types("evalgate log s").exits(0).never_says("shallow");

    project.git(&["rm", "-qr", "evals"]);
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, "evals"]);
    let refused = project.commit().evalgate(&["run", "--against", "HEAD"]);
    shell.follows("against/git.rs", &refused, "name a ref of the submodule").exits(0);

    origin.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, "evals/a b"]);
    let shell = reader.at(origin.commit().git(&["submodule", "deinit", "-q", "--all"]), "");
    shell.follows("suite/missing.rs", &shell.types("evalgate check"), "help").exits(0);
    shell.types("evalgate check").exits(0).never_says("not checked out").says("a b/");
}

fn importing(reader: &Reader) {
    let project = Project::new();
    let config = "prompts: ['{{q}}']\nproviders: ['exec: echo']\ntests: [{vars: {q: a}, assert: [{type: contains, value: a}]}]";
    let shell = reader.at(project.write("promptfooconfig.yaml", config), "");
    let imported = shell.types("evalgate import promptfooconfig.yaml --out 'evals/my suite.yaml'");
    shell.follows("cli/import/mod.rs", &imported, "  evalgate run").exits(0).says("recorded");
}
