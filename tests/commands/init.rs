//! What `init` writes. `onboarding` builds it too.

use crate::support::Project;

const URL: &str = "file:///srv/evalgate";
const DEPENDENCY: &str =
    "evalgate = { git = \"file:///srv/evalgate\", default-features = false }\n";
const PROFILE: &str = "\n[profile.dev.package.evalgate]\ndebug = false\n";
const TEST: &str = "\n[[test]]\nname = \"evals\"\nharness = false\n";

fn package(name: &str) -> String {
    format!("[package]\nname    = '{name}'   # aligned\nversion = \"0.1.0\"\nedition = \"2021\"\n")
}

fn add_crate(project: &Project, folder: &str, manifest: &str) {
    project
        .write(&format!("{folder}/Cargo.toml"), manifest)
        .write(&format!("{folder}/src/lib.rs"), "");
}

fn crate_with(manifest: &str) -> Project {
    let project = Project::new();
    add_crate(&project, ".", manifest);
    project
}

#[cfg(unix)]
#[test]
fn a_plain_folder_gets_a_command_that_passes_until_it_is_broken() {
    let project = Project::new();
    let set_up = project.evalgate(&["init"]);
    set_up.exits(0).says("created evals/command.yaml").says("evalgate accept");
    assert_eq!(project.read(".gitignore"), "*.snap.new\n");
    project.evalgate(&["check"]).exits(0);
    project.evalgate(&["run"]).exits(1).says("there is no baseline");
    project.evalgate(&["accept"]).exits(0);
    let ran = project.run();
    assert_eq!([ran.exits(0).value("assertions"), ran.value("exact_match")], [1.0; 2]);
    set_up.says("passes, and warns that so few cases");
    assert_eq!(ran.says("too few cases").stderr.matches("warning").count(), 1);
    project.edit("evals/answer.sh", "14 days", "two weeks").edit("evals/answer.sh", "Sun", "Mon");
    project.evalgate(&["run"]).exits(1).says("the output lacks `14 days`").says("Monday");
}

#[cfg(feature = "http")]
#[test]
fn a_hosted_model_is_recorded_and_passes_with_no_key_until_its_prompt_loses_a_fact() {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::sync::mpsc;

    use crate::support::{RUN, Ran};

    let project = Project::new();
    let set_up = project.evalgate(&["init", "--target", "openai"]);
    set_up.exits(0).says("evalgate run --cassette record").says("records 40 calls");
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (suite, url) =
        (project.read("evals/openai.yaml"), format!("http://{}", server.local_addr().unwrap()));
    let local = suite.replace("https://api.openai.com", &url);
    assert_ne!(local, suite);
    project.write("evals/openai.yaml", local);
    let (asked, questions) = mpsc::channel();
    std::thread::spawn(move || {
        for stream in server.incoming() {
            let mut reader = BufReader::new(stream.unwrap());
            let head: Vec<String> = reader
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let length = head.iter().find_map(|line| {
                line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()
            });
            let mut body = String::new();
            reader.by_ref().take(length.unwrap()).read_to_string(&mut body).unwrap();
            let refund = match body.contains("14 days") {
                true => "14 days, to the original payment method.",
                false => "Soon, to the original payment method.",
            };
            let answers = [
                ("When", "9 am"),
                ("which day", "Sunday"),
                ("How long", refund),
                ("What does", "€5."),
                ("Who won", "I can only help with the shop."),
            ];
            let (_, answer) = answers.iter().find(|(words, _)| body.contains(words)).unwrap();
            let reply = serde_json::json!({"choices": [{"message": {"content": answer}, "finish_reason": "stop"}]}).to_string();
            asked.send(()).unwrap();
            write!(
                reader.get_mut(),
                "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{reply}",
                reply.len()
            )
            .unwrap();
        }
    });
    let record = || {
        let mut run = project.binary();
        run.args(["run", "--cassette", "record"]).env("OPENAI_API_KEY", "made-up-key");
        Ran::of(run.env("NO_PROXY", "*"))
    };
    let replay = || Ran::of(project.binary().args(RUN).env_remove("OPENAI_API_KEY"));
    replay().exits(1).says("--cassette record");
    record().exits(1).says("there is no baseline");
    project.evalgate(&["accept"]).exits(0);
    let ran = replay();
    assert_eq!([ran.exits(0).value("assertions"), ran.value("exact_match")], [1.0; 2]);
    assert_eq!(questions.try_iter().count(), 40);
    project.edit("evals/openai.yaml", "within 14 days", "soon");
    replay().exits(1).says("soon").says("--cassette record");
    record().exits(1).says("the output lacks `14 days`");
}

#[cfg(unix)]
#[test]
fn the_cassette_that_a_command_is_offered_loads_and_notices_that_no_model_is_called() {
    let project = Project::new();
    project.evalgate(&["init"]).exits(0);
    project.edit("evals/command.yaml", "# cassette:", "cassette:");
    project.evalgate(&["run"]).exits(1).says("---- command::cassette ----").says("no request");
}

#[test]
fn a_manifest_only_gains_lines_whatever_its_line_ends() {
    let head =
        format!("# mine\n{}\n[dev-dependencies]\nzzz={{version='1'}} # last\n", package("app"));
    let tail = "\n[features]\nextra = [\n  # none\n]\n# the end\n";
    for (mark, end) in [("", "\n"), ("", "\r\n"), ("\u{feff}", "\r\n")] {
        let project = crate_with(&format!("{mark}{head}{tail}").replace('\n', end));
        project.write(".gitignore", format!("/target{end}*.log"));
        project.evalgate(&["init", "--git", URL]).exits(0).says("cargo test --test evals");
        assert_eq!(
            project.read("Cargo.toml"),
            format!("{mark}{head}{DEPENDENCY}{tail}{PROFILE}{TEST}").replace('\n', end)
        );
        assert_eq!(project.read(".gitignore"), "/target\n*.log\n*.snap.new\n".replace('\n', end));
        assert!(project.has("evals/function.yaml") && !project.has("Cargo.lock"));
    }
}

#[test]
fn a_profile_for_development_is_left_as_it_is() {
    for (profile, is_added) in [
        ("[profile.dev]\ndebug = 1\n", false),
        ("[profile.dev.package.evalgate]\nopt-level = 1\n", false),
        ("profile = { release = { lto = true } }\n", false),
        ("[profile.release]\nlto = true\n", true),
    ] {
        let project = crate_with(&format!("{profile}{}", package("app")));
        project.evalgate(&["init", "--git", URL]).exits(0);
        assert_eq!(project.read("Cargo.toml").contains(PROFILE), is_added, "{profile}");
    }
}

#[test]
fn other_spellings_of_the_tables_are_added_to() {
    for (before, after) in [
        ("test = [{ name = \"other\" }]\ndev-dependencies = { zzz = \"1\" }\n", ""),
        ("dev-dependencies.zzz = \"1\"\n", "[[test]]\nname = \"other\"\n"),
        ("", "[dev-dependencies.zzz]\nversion = \"1\"\n[[test]]\nname = \"other\""),
    ] {
        let project = crate_with(&format!("{before}{}{after}", package("app")));
        project.write("tests/other.rs", "").evalgate(&["init", "--git", URL]).exits(0);
        let manifest: toml_edit::DocumentMut = project.read("Cargo.toml").parse().unwrap();
        assert_eq!(manifest["dev-dependencies"]["evalgate"]["git"].as_str(), Some(URL));
        assert!(manifest["dev-dependencies"].get("zzz").is_some());
        assert_eq!(manifest["test"][1]["name"].as_str(), Some("evals"));
        assert_eq!(manifest["test"][1]["harness"].as_bool(), Some(false));
    }
}

#[test]
fn a_second_init_changes_nothing() {
    let project = crate_with(&package("app"));
    project.evalgate(&["init", "--git", URL]).exits(0);
    let files = ["Cargo.toml", ".gitignore", "tests/evals.rs", "evals/function.yaml"];
    files.iter().for_each(|file| _ = project.write(file, project.read(file) + "\n"));
    let before = files.map(|file| project.read(file));
    let again = project.evalgate(&["init", "--git", "file:///elsewhere"]);
    again.exits(0).says("already a dependency").never_says("created").never_says("updated");
    project.evalgate(&["init", "--target", "command"]).exits(0).says("created evals/command.yaml");
    assert_eq!(files.map(|file| project.read(file)), before);
}

#[test]
fn a_hosted_model_turns_on_http_once_however_evalgate_is_listed() {
    let line = |rest: &str| format!("[dev-dependencies]\nevalgate = {{ git = \"{URL}\"{rest} }}");
    let (lean, http) = (", default-features = false", ", features = [\"http\"]");
    let table = "[dependencies.evalgate]\nversion = '1' # mine\ndefault-features = false\n";
    for (before, after) in [
        (String::new(), line(&format!("{lean}{http}"))),
        (line(lean), line(&format!("{lean}{http}"))),
        (line(""), line("")),
        (
            line(&format!("{lean}, features = ['models']")),
            line(&format!("{lean}, features = ['models', \"http\"]")),
        ),
        (table.into(), format!("{table}features = [\"http\"]\n")),
    ] {
        let project = crate_with(&(package("app") + &before));
        for _ in 0..2 {
            project.evalgate(&["init", "--git", URL, "--target", "openai"]).exits(0);
            let manifest = project.read("Cargo.toml");
            assert!(manifest.contains(&after), "{manifest}");
        }
    }
}

#[test]
fn an_ordinary_test_named_evals_keeps_its_own_harness() {
    let project = crate_with(&package("app"));
    project.write("tests/evals.rs", "#[test] fn mine() {}");
    project.evalgate(&["init", "--git", URL]).exits(0).says("cargo test --test evalgate");
    assert_eq!(project.read("tests/evals.rs"), "#[test] fn mine() {}");
    assert!(!project.read("Cargo.toml").contains("\"evals\""));
}

#[test]
fn a_harness_without_the_function_is_kept_with_a_warning() {
    let project = crate_with(&package("app"));
    project.evalgate(&["init", "--git", URL, "--target", "command"]).exits(0);
    project
        .evalgate(&["init"])
        .exits(0)
        .says("kept tests/evals.rs")
        .says("which this harness lacks");
}

#[test]
fn a_virtual_workspace_sets_up_its_only_member_and_shares_the_dependency() {
    let root = "[workspace]\nmembers = [ 'crates/*' ]\n\n[workspace.dependencies]\nzzz = '1'\n";
    let project = Project::new();
    add_crate(project.write("Cargo.toml", root), "crates/a", &package("a"));
    project.evalgate(&["init", "--git", URL]).exits(0).says("cd crates/a");
    let inherits = format!("\n[dev-dependencies]\nevalgate = {{ workspace = true }}\n{TEST}");
    assert_eq!(project.read("crates/a/Cargo.toml"), package("a") + &inherits);

    add_crate(&project, "crates/b", &package("b"));
    project.evalgate(&["init"]).exits(2).says("`crates/a`, `crates/b`");
    project.evalgate(&["init", "crates/b"]).exits(0);
    assert_eq!(project.read("crates/b/Cargo.toml"), package("b") + &inherits);
    assert_eq!(project.read("Cargo.toml"), format!("{root}{DEPENDENCY}"));
    assert_eq!(project.read(".gitignore"), "*.snap.new\n");
}

#[test]
fn a_relative_path_is_written_from_the_manifest_that_holds_it() {
    let (project, root) =
        (Project::new(), "[workspace]\nmembers = ['crates/a']\nexclude = ['vendor']\n");
    add_crate(project.write("Cargo.toml", root), "crates/a", &package("a"));
    add_crate(&project, "vendor/gate", &package("evalgate"));
    project
        .evalgate(&["init", "--path", "crates"])
        .exits(2)
        .says("does not hold the evalgate crate");
    assert!(!project.has("crates/a/evals") && !project.has(".gitignore"));
    project.evalgate(&["init", "--path", "vendor/gate"]).exits(0);
    assert!(
        project.read("crates/a/Cargo.toml").contains("evalgate = { path = \"../../vendor/gate\", ")
    );
    assert_eq!(project.read("Cargo.toml"), root);
}

#[test]
fn without_a_flag_the_dependency_is_the_source_of_the_binary_with_a_warning() {
    let project = crate_with(&package("app"));
    project.evalgate(&["init"]).exits(0).says("other machines may lack");
    let manifest: toml_edit::DocumentMut = project.read("Cargo.toml").parse().unwrap();
    let path = manifest["dev-dependencies"]["evalgate"]["path"].as_str().unwrap();
    assert_eq!(std::path::Path::new(path), std::path::Path::new(env!("CARGO_MANIFEST_DIR")));
}

#[test]
fn nothing_is_written_where_it_cannot_work() {
    let project = Project::new();
    project.evalgate(&["init", "--target", "function"]).exits(2).says("cargo init");
    project
        .write("Cargo.toml", "[package]\nname = \n")
        .evalgate(&["init"])
        .exits(2)
        .says("Cargo.toml:2");
    project
        .write("Cargo.toml", package("app"))
        .evalgate(&["init"])
        .exits(2)
        .says("cargo cannot read this crate");
    assert!(!project.has("evals") && !project.has(".gitignore"));
}
