//! A promptfoo config, and the files that it names.

use std::path::{Path, PathBuf};

use super::omissions::Why;
use super::secrets::is_secret;
pub(super) use crate::dataset::promptfoo::printed;
use crate::dataset::read_text;
use crate::disk::{absolute, files_matching, relative};
use crate::document::{MAX_DEPTH, Node, Value, json, yaml};
use crate::error::{Place, Problem, Problems, portable};

const SCRIPTS: [&str; 9] = ["js", "cjs", "mjs", "ts", "cts", "mts", "py", "rb", "sh"];

pub(super) struct Config {
    pub root: Node,
    /// What its paths are relative to.
    pub folder: PathBuf,
    /// That folder, from the folder of the suite.
    pub from_suite: PathBuf,
    /// The `.env` files that promptfoo would load, from that folder or from the current one.
    pub dotenvs: Vec<PathBuf>,
}

impl Config {
    pub fn read(path: &Path, suite: &Path) -> Result<Self, Problems> {
        let file = Place::file(path);
        if is_script(&portable(path)) {
            let help = "write the object that it exports to a JSON file, and import that";
            return Err(Problem::at(&file, "this config is a program, and `import` runs none")
                .help(help)
                .into());
        }
        let typed = yaml::parse_foreign(&read_text(path)?, &file)?;
        if ["providers", "targets", "prompts", "tests"].iter().all(|key| typed.get(key).is_none()) {
            let help =
                "name a file with `prompts`, `providers` and `tests`, such as promptfooconfig.yaml";
            return Err(Problem::at(&file, "this is not a promptfoo config").help(help).into());
        }
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let [to, suite] = [&*folder, suite].map(|path| absolute(path).unwrap_or_default());
        let from_suite = relative(&to, suite.parent().unwrap_or(&suite));
        let mut dotenvs = vec![folder.join(".env"), ".env".into()];
        dotenvs.retain(|file| file.is_file());
        dotenvs.dedup_by_key(|file| absolute(file));
        Ok(Self { root: with_references(&typed)?, folder, from_suite, dotenvs })
    }

    /// The files of `file://path`, a bare path or a glob; at least one.
    pub fn files(&self, reference: &str) -> Result<Vec<PathBuf>, Why> {
        let pattern = reference.strip_prefix("file://").unwrap_or(reference);
        let pattern = pattern.trim_start_matches("./");
        if is_script(pattern) {
            return Err("it is a program, and `import` runs none".into());
        } else if pattern.contains("://") {
            return Err("it is not a local file; download it, and import again".into());
        } else if self.folder.join(pattern).is_file() {
            return Ok(vec![self.folder.join(pattern)]);
        }
        let files = files_matching(&self.folder, pattern);
        if files.is_empty() {
            return Err(format!("there is no file `{}`", portable(&self.folder.join(pattern))));
        }
        Ok(files)
    }

    /// `node`, or what the file holds that it names as `file://path`.
    pub fn followed(&self, node: &Node) -> Result<Node, Why> {
        let Some(reference) = node.as_str().filter(|text| text.starts_with("file://")) else {
            return Ok(node.clone());
        };
        match self.files(reference)?.as_slice() {
            [file] if is_data(file) => data(file),
            [file] => Ok(Node::text(text(file)?.trim(), node.place.clone())),
            _ => Err("it names several files".into()),
        }
    }

    /// A setting from the config's `env`. A secret has none.
    pub fn setting(&self, variable: &str) -> Option<&str> {
        self.root.get("env")?.get(variable).filter(|_| !is_secret(variable))?.as_str()
    }

    /// The `.env` file that sets this variable, if the shell does not.
    pub fn dotenv_with(&self, variable: &str) -> Option<&PathBuf> {
        let sets = |line: &str| {
            line.split_once('=')
                .is_some_and(|(name, _)| name.trim().trim_start_matches("export ") == variable)
        };
        let has = |file: &&PathBuf| read_text(file).is_ok_and(|text| text.lines().any(sets));
        self.dotenvs.iter().find(has).filter(|_| !is_in_shell(variable))
    }

    /// One of the config's files, as the suite names it.
    pub fn path_in_suite(&self, file: &Path) -> String {
        portable(&self.from_suite.join(file.strip_prefix(&self.folder).unwrap_or(file)))
    }
}

pub(super) fn is_in_shell(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A script may be followed by `:function`.
fn is_script(reference: &str) -> bool {
    reference.split(':').any(|part| SCRIPTS.contains(&&*extension(Path::new(part))))
}

pub(super) fn is_data(file: &Path) -> bool {
    ["yaml", "yml", "json"].contains(&&*extension(file))
}

pub(super) fn text(file: &Path) -> Result<String, Why> {
    read_text(file).map_err(|problem| problem.to_string())
}

pub(super) fn data(file: &Path) -> Result<Node, Why> {
    let read = match &*extension(file) {
        "json" => json::parse(&text(file)?, &Place::file(file)),
        _ => yaml::parse_foreign(&text(file)?, &Place::file(file)),
    };
    read.and_then(|root| Ok(with_references(&root)?)).map_err(|problems| problems.to_string())
}

/// A list's items, or any other value but null as the only one.
pub(super) fn each(node: Option<&Node>) -> &[Node] {
    match node {
        None | Some(Node { value: Value::Null, .. }) => &[],
        Some(Node { value: Value::List(items), .. }) => items,
        Some(only) => std::slice::from_ref(only),
    }
}

pub(super) fn number_at(map: &Node, key: &str) -> Option<f64> {
    map.text_at(key)?.parse().ok()
}

/// Replaces each `{$ref: "#/a/b"}` with what it points to. Any other `$ref` stays.
fn with_references(root: &Node) -> Result<Node, Problem> {
    /// Bounds references that loop or multiply.
    const MOST_FOLLOWED: usize = 100_000;
    fn resolve(
        node: &mut Node,
        root: &Node,
        depth: usize,
        left: &mut usize,
    ) -> Result<(), Problem> {
        let pointer = node.text_at("$ref").and_then(|it| it.strip_prefix("#/"));
        if let Some(target) =
            pointer.and_then(|it| it.split('/').try_fold(root, |at, key| at.get(key)))
        {
            if depth > MAX_DEPTH || *left == 0 {
                let endless = Problem::at(&node.place, "this `$ref` never ends");
                return Err(endless.help("replace the `$ref` with the value that it refers to"));
            }
            *left -= 1;
            node.value = target.value.clone();
            return resolve(node, root, depth + 1, left);
        }
        match &mut node.value {
            Value::List(items) => {
                items.iter_mut().try_for_each(|it| resolve(it, root, depth + 1, left))
            }
            Value::Map(entries) => {
                entries.iter_mut().try_for_each(|it| resolve(&mut it.node, root, depth + 1, left))
            }
            _ => Ok(()),
        }
    }
    let (mut resolved, mut left) = (root.clone(), MOST_FOLLOWED);
    resolve(&mut resolved, root, 0, &mut left).map(|()| resolved)
}
