//! `docs/start/guide.md`, followed block by block in an empty folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::page::{Block, Page};
use crate::support::builds::{Builds, CHECKOUT};
use crate::support::{Project, Ran};

/// Someone at a terminal, who does what each block says.
struct Reader {
    builds: Builds,
    url: String,
    home: Project,
    /// The working folder, within `home`.
    folder: PathBuf,
    last_printed: String,
}

impl Reader {
    fn follow(&mut self, block: &Block) {
        let file = block.path().map(|path| self.folder.join(path).display().to_string());
        match (block.language(), file) {
            ("sh", _) => block.text.lines().for_each(|line| self.enter(line)),
            ("text", _) => block.assert_quoted_from(&self.last_printed),
            ("diff", Some(file)) => {
                let (old, new) = block.text.split_once("\n+").unwrap();
                self.home.edit(&file, old.strip_prefix('-').unwrap(), new);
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
        let installed = Path::new(env!("CARGO_BIN_EXE_evalgate")).parent().unwrap();
        let mut shell = self.builds.command(&self.home, "sh");
        shell.args(["-c", line]).current_dir(self.home.path("").join(&self.folder));
        shell.env("URL", &self.url).env("GIT_CONFIG_GLOBAL", self.home.path("gitconfig"));
        shell.env("PATH", format!("{}:{}", installed.display(), std::env::var("PATH").unwrap()));
        let ran = Ran::of(&mut shell);
        if line.contains("# fails") {
            ran.exits(101).says("---- support::");
        } else {
            ran.exits(0);
        }
        self.last_printed = ran.printed();
    }
}

#[test]
#[ignore = "builds a crate"]
fn every_step_does_what_the_guide_says() {
    let (builds, home) = (Builds::take(), Project::new());
    home.write("gitconfig", "[user]\nname = test\nemail = test@example.invalid\n");
    let url = builds.repository();
    let mut reader =
        Reader { builds, url, home, folder: PathBuf::new(), last_printed: String::new() };
    Page::at("docs/start/guide.md").blocks().for_each(|block| reader.follow(&block));

    assert!(reader.last_printed.contains("waived"), "{}", reader.last_printed);
    let committed = [
        ".github/workflows/evals.yml",
        ".github/actions/evalgate/action.yml",
        "evals/snapshots/support.snap",
    ];
    reader.enter(&format!("git ls-files --error-unmatch {}", committed.join(" ")));
}
