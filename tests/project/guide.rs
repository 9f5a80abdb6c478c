//! `docs/start/guide.md`, followed block by block in an empty folder.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::page::{Block, Page};
use crate::server::{Asked, Response, Server};
use crate::support::builds::{Builds, CHECKOUT};
use crate::support::{Project, Ran};

/// Stands for the hosted model. It quotes the prompt on refunds and declines the rest, and as the
/// judge it fails a reply that declines.
fn model(asked: &Asked) -> Response {
    const DECLINED: &str = "I can only help with the shop.";
    let [system, user] = [0, 1].map(|at| asked.body["messages"][at]["content"].as_str().unwrap());
    if asked.body.get("response_format").is_some() {
        let score = u8::from(!user.contains(DECLINED));
        return Response::completion(json!({"reason": "as it reads", "score": score}).to_string());
    }
    let fact = system.lines().find(|line| line.starts_with("Refunds"));
    Response::completion(fact.filter(|_| user.contains("refund")).unwrap_or(DECLINED))
}

/// Someone at a terminal, who does what each block says.
struct Reader {
    builds: Builds,
    url: String,
    model: Server,
    home: Project,
    /// The working folder, within `home`.
    folder: PathBuf,
    last_printed: String,
    has_seen_a_waiver: bool,
}

impl Reader {
    fn follow(&mut self, block: &Block) {
        let file = block.path().map(|path| self.folder.join(path).display().to_string());
        match (block.language(), file) {
            ("sh", _) => block.text.lines().for_each(|line| self.enter(line)),
            ("text", None) => block.assert_quoted_from(&self.last_printed),
            ("diff", Some(file)) => {
                let text = block.text.replace("https://api.openai.com", &self.model.url);
                let [old, new] = ['+', '-'].map(|other_side| {
                    let lines = text.lines().filter(|line| !line.starts_with(other_side));
                    lines.map(|line| format!("{}\n", &line[1..])).collect::<String>()
                });
                self.home.edit(&file, &old, &new);
            }
            (_, Some(file)) => _ = self.home.write(&file, format!("{}\n", block.text)),
            (_, None) => panic!("the guide does not say where this goes:\n{}", block.text),
        }
    }

    /// A command must succeed, unless its comment says that it fails.
    fn enter(&mut self, line: &str) {
        if let Some(folder) = line.strip_prefix("cd ") {
            self.folder.push(folder);
            // The versions that are already downloaded and built.
            let lock = self.home.path("").join(&self.folder).join("Cargo.lock");
            fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), lock).unwrap();
            return;
        }
        // A release build takes minutes. `tests/commands/onboarding.rs` installs the binary.
        if line.starts_with("cargo install ") {
            return;
        }
        let line = if line.starts_with("evalgate label ") {
            // It needs a terminal. The keys say yes to the refund, no to the other reply, and quit.
            &format!("printf ynq | script --quiet --return --command '{line}' /dev/null")
        } else {
            line
        };
        let installed = Path::new(env!("CARGO_BIN_EXE_evalgate")).parent().unwrap();
        let mut shell = self.builds.command(&self.home, "sh");
        shell.args(["-c", line]).current_dir(self.home.path("").join(&self.folder));
        shell.env("URL", &self.url).env("GIT_CONFIG_GLOBAL", self.home.path("gitconfig"));
        shell.env("PATH", format!("{}:{}", installed.display(), std::env::var("PATH").unwrap()));
        shell.env("OPENAI_BASE_URL", format!("{}/v1", self.model.url));
        let records = line.starts_with("EVALGATE_CASSETTE=record ");
        shell.envs(records.then_some(("OPENAI_API_KEY", "sk-of-the-reader")));
        let calls = self.model.count();
        let ran = Ran::of(&mut shell);
        assert_eq!(self.model.count() > calls, records, "{line}:\n{}", ran.printed());
        if line.contains("# fails") {
            ran.exits(101).says("---- support::");
        } else {
            ran.exits(0);
        }
        self.last_printed = ran.printed();
        self.has_seen_a_waiver |= self.last_printed.contains("waived");
    }
}

#[test]
#[ignore = "builds a crate, and needs util-linux's script"]
fn every_step_does_what_the_guide_says() {
    let (builds, home) = (Builds::take(), Project::new());
    home.write("gitconfig", "[user]\nname = test\nemail = test@example.invalid\n");
    let mut reader = Reader {
        url: builds.repository(),
        builds,
        model: Server::new(model),
        home,
        folder: PathBuf::new(),
        last_printed: String::new(),
        has_seen_a_waiver: false,
    };
    Page::at("docs/start/guide.md").blocks().for_each(|block| reader.follow(&block));

    assert!(reader.has_seen_a_waiver);
    assert!(reader.last_printed.contains("support::agreement::helpful"), "{}", reader.last_printed);
    let committed = [
        ".github/workflows/evals.yml",
        ".github/actions/evalgate/action.yml",
        "evals/snapshots/support.snap",
        "evals/cassettes/support/refund-time.cassette",
    ];
    reader.enter(&format!("git ls-files --error-unmatch {}", committed.join(" ")));
}
