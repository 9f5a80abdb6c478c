//! The guard: no string in `src` names a command that the tests do not follow.

use std::path::Path;

use regex::Regex;

use super::Reader;
use crate::support::Project;

/// Words that name a command without asking for it, or ask for one that these tests cannot run.
const NOT_FOLLOWED: &[(&str, &str)] = &[
    ("only `cargo test` can", "says what is wrong; its help has the command"),
    ("Only `cargo test` can", "describes a key in the schema"),
    ("will not fail `cargo test`", "is the compiler's"),
    ("run `cargo add evalgate --dev --features tokio`", "is the compiler's"),
    ("to `cargo install`", "names a flag for a command that the reader has"),
    ("`evalgate import` reads its files", "says what a config has that a dataset lacks"),
    ("`evalgate import` runs it as", "says what a config has that a dataset lacks"),
    ("by `evalgate run` or by `cargo test`", "describes a command in its `--help`"),
    ("`git lfs pull`", "needs a server"),
];

/// A line of a string that names a command.
struct Site {
    source: String,
    text: String,
    /// The string is the command, and nothing else.
    is_bare: bool,
}

fn sites() -> Vec<Site> {
    let help = Project::new().evalgate(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let ours: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    let command = format!(
        r"\b(evalgate ({})|cargo (test|nextest|insta|add|new|init|install|metadata|run|build)|git (fetch|lfs|pull|add|merge|clone|submodule update))\b",
        ours.join("|")
    );
    let command = Regex::new(&command).unwrap();
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = glob::glob(&format!("{}/**/*.rs", glob::Pattern::escape(src.to_str().unwrap())));
    let mut sites = Vec::new();
    for file in files.unwrap().map(Result::unwrap) {
        let source = file.strip_prefix(&src).unwrap().to_str().unwrap().to_owned();
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        // The examples of `--help` start a line, and are about files that the reader need not have.
        for line in
            lines.filter(|line| !line.starts_with("  evalgate ") && !source.contains("tests"))
        {
            let code = line.split("// ").next().unwrap().replace("\\\"", "\0");
            for part in code.split('"').filter(|_| !line.trim_start().starts_with("//")) {
                let Some(found) = command.find(part) else { continue };
                let is_bare = part[..found.start()].chars().all(|it| "{}".contains(it));
                let text = part.trim_end_matches('\\').replace("\\n", "").replace('\0', "\"");
                sites.push(Site { source: source.clone(), text: text.trim().into(), is_bare });
            }
        }
    }
    sites
}

impl Site {
    fn builds_a_crate(&self) -> bool {
        ["test", "nextest", "insta", "add"]
            .iter()
            .any(|it| self.text.contains(&format!("cargo {it}")))
    }

    fn is_followed_by(&self, reader: &Reader) -> bool {
        let placeholder = Regex::new(r"\{[^}]*\}").unwrap();
        let fixed: Vec<_> = placeholder.split(&self.text).map(regex::escape).collect();
        let [start, end] = if self.is_bare { ["^", "$"] } else { ["", ""] };
        let wording = Regex::new(&format!("{start}{}{end}", fixed.join(".*"))).unwrap();
        reader.followed.borrow().iter().any(|it| {
            it.source == self.source
                && wording.is_match(if self.is_bare { &it.command } else { &it.line })
        })
    }
}

impl Reader {
    /// Those that build a crate if this reader can, and otherwise the rest.
    pub(super) fn has_followed_every_hint(&self) {
        let sites = sites();
        for (words, _) in NOT_FOLLOWED {
            assert!(sites.iter().any(|site| site.text.contains(words)), "{words} is gone");
        }
        let is_due = |site: &&Site| {
            site.builds_a_crate() == self.builds.is_some()
                && NOT_FOLLOWED.iter().all(|(words, _)| !site.text.contains(words))
        };
        let missed = sites.iter().filter(is_due).filter(|site| !site.is_followed_by(self));
        let missed: Vec<_> =
            missed.map(|site| format!("src/{}: {}", site.source, site.text)).collect();
        assert!(missed.is_empty(), "no test follows these hints:\n{}", missed.join("\n"));
    }
}
