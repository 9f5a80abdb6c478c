//! Every command that a hint names is taken out of the printed text, and run in a shell.

mod binary;
mod cargo;
mod sources;

use std::cell::RefCell;
use std::path::Path;
use std::process::Command;

use regex::Regex;

use crate::support::builds::Builds;
use crate::support::{Project, Ran};

/// Types commands, and remembers the hints that they came from.
#[derive(Default)]
struct Reader {
    followed: RefCell<Vec<Followed>>,
    builds: Option<Builds>,
}

struct Followed {
    /// The file under `src` that words it.
    source: &'static str,
    line: String,
    command: String,
}

/// A reader in one folder of a project.
#[derive(Clone, Copy)]
struct Shell<'a> {
    reader: &'a Reader,
    project: &'a Project,
    folder: &'a str,
    /// What the reader puts in the place of a word like `DIR`.
    filled: &'a [(&'a str, &'a str)],
}

impl Reader {
    fn at<'a>(&'a self, project: &'a Project, folder: &'a str) -> Shell<'a> {
        Shell { reader: self, project, folder, filled: &[] }
    }
}

impl<'a> Shell<'a> {
    fn filling(self, filled: &'a [(&'a str, &'a str)]) -> Self {
        Self { filled, ..self }
    }

    fn command(self, line: &str) -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_evalgate")).parent().unwrap().to_owned();
        let path = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths([binary].into_iter().chain(std::env::split_paths(&path)));
        let mut shell = self.project.command("sh");
        shell.args(["-c", line]).current_dir(self.project.path(self.folder));
        shell.env("PATH", path.unwrap()).env("CALLS", self.project.path("calls"));
        if let Some(builds) = &self.reader.builds {
            let cargo = builds.cargo(self.project);
            shell.envs(cargo.get_envs().filter_map(|(name, value)| Some((name, value?))));
        }
        shell
    }

    fn types(self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Runs the first command that `ran` printed at or after `words`, on the same line.
    #[track_caller]
    fn follows(self, source: &'static str, ran: &Ran, words: &str) -> Ran {
        let start = r"(?:[A-Z_]+=(?:'.*?'|\S*) )*(?:evalgate|cargo|git) ";
        let command = format!("`({start}[^`]*)`|({start}.*?)(?:, or |, with | +# |$)");
        let printed = ran.says(words).printed();
        let line = printed.lines().find(|line| line.contains(words)).unwrap();
        let found = Regex::new(&command).unwrap().captures(&line[line.find(words).unwrap()..]);
        let found = found.unwrap_or_else(|| panic!("no command in {line}"));
        let command = found.get(1).or(found.get(2)).unwrap().as_str().to_owned();
        let fill = |command: String, (word, value): &(&str, &str)| {
            command.replace(&format!(" {word}"), &format!(" {value}"))
        };
        let ran = self.types(&self.filled.iter().fold(command.clone(), fill));
        self.reader.followed.borrow_mut().push(Followed { source, line: line.into(), command });
        ran
    }
}
