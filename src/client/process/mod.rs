//! Programs that are asked on standard input, with a deadline and a limit on what they write.

mod group;
mod running;

pub(crate) use running::Process;

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::document::{Node, Value};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Schema, Setting, schema};

/// A program and its arguments, as a suite writes them.
#[derive(Debug, Clone)]
pub(crate) struct Argv {
    words: Vec<String>,
    place: Place,
}

impl Setting for Argv {
    fn read(node: &Node) -> Result<Self, Problems> {
        if !matches!(&node.value, Value::List(words) if !words.is_empty()) {
            let help = "write it like `[python3, answer.py]`: no shell splits the words";
            return Err(node.mismatch("a list of a program and its arguments").help(help).into());
        }
        Ok(Self { words: Vec::read(node)?, place: node.place.clone() })
    }

    fn schema() -> Schema {
        schema!({"type": "array", "items": String::schema(), "minItems": 1})
    }
}

/// A program, and the folder that it runs in.
#[derive(Debug, Clone)]
pub(crate) struct Program {
    argv: Argv,
    pub folder: PathBuf,
    /// Added to the environment that it inherits.
    variables: Vec<(String, String)>,
}

impl Program {
    pub fn new(argv: Argv, folder: &Path) -> Self {
        let folder = Path::new(".").join(folder);
        Self { argv, folder: std::path::absolute(&folder).unwrap_or(folder), variables: Vec::new() }
    }

    pub fn with_variables(&self, variables: Vec<(String, String)>) -> Self {
        Self { variables, ..self.clone() }
    }

    pub fn name(&self) -> &str {
        &self.argv.words[0]
    }

    /// The words, as JSON.
    pub fn identity(&self) -> String {
        serde_json::json!(self.argv.words).to_string()
    }

    /// The program's file, unless its name is to be looked up in `PATH`.
    fn file(&self) -> Option<PathBuf> {
        self.name().contains(std::path::is_separator).then(|| self.folder.join(self.name()))
    }

    /// The program's file, and the first of its arguments that is a file. A later one may be a log.
    pub fn and_script(&self) -> Vec<PathBuf> {
        let mut arguments = self.argv.words[1..].iter().map(|word| self.folder.join(word));
        self.file().into_iter().chain(arguments.find(|path| path.is_file())).collect()
    }

    /// Each of its words that may be a file, also within `--rules=a.json` or `sh -c 'python3 a.py'`.
    pub fn possible_files(&self) -> Vec<String> {
        let is_break = |it: char| it.is_whitespace() || "=;&|<>'\"".contains(it);
        let words = self.argv.words.iter();
        let pieces = words.flat_map(|word| word.split(is_break).chain([word.as_str()]));
        pieces.filter(|piece| !piece.is_empty()).map(String::from).collect()
    }

    /// Checks that the program exists, so that a missing one is one error and not one for each call.
    pub fn find(&self) -> Result<(), Problem> {
        let name = self.name();
        let help = match (self.file(), std::env::var_os("PATH")) {
            // Windows has rules of its own for extensions and folders.
            _ if cfg!(windows) => return Ok(()),
            (Some(file), _) if file.is_file() => return Ok(()),
            (Some(_), _) => "a path starts from the suite's folder; does it need building?".into(),
            (None, None) => return Ok(()),
            (None, Some(path)) => {
                let holds_it = |folder: PathBuf| self.folder.join(folder).join(name).is_file();
                if std::env::split_paths(&path).any(holds_it) {
                    return Ok(());
                } else if holds_it(PathBuf::new()) {
                    format!("write `./{name}` for the file beside the suite")
                } else if name.contains(' ') {
                    "no shell splits the words, so make each an item of the list".into()
                } else {
                    "install it, or add its folder to `PATH`".into()
                }
            }
        };
        Err(Problem::at(&self.argv.place, format!("cannot find the program `{name}`")).help(help))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.file().unwrap_or_else(|| self.name().into()));
        command.args(&self.argv.words[1..]).current_dir(&self.folder).envs(self.variables.clone());
        command
    }
}
