//! `{$file: path}`, which stands for a file's text or its data.

use std::path::Path;

use super::source::no_such_file;
use super::text::{MAX_YAML, is_larger};
use crate::disk::{SuiteFolder, project_root, repository_root};
use crate::document::{Node, Value, json, yaml};
use crate::error::{Place, Problem, Problems, portable};
use crate::pattern::is_verbose;
use crate::setting::Setting;
use crate::text::is_among;

pub(crate) const FILE_KEY: &str = "$file";

/// The keys, with or without `not_`, under which even a JSON or YAML file is text.
const TEXT_KEYS: &str = "content description output prompt rubric system";
/// Under these keys it is a text that is sought in the output.
const SOUGHT_KEYS: &str = "contains ends_with starts_with";
/// The keys that take a list of texts.
const LIST_KEYS: &str = "contains_all contains_any pages phrases";

/// What a file is read as, which depends on where it is named.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// A whole suite.
    Suite,
    /// Its cases, with their turns and negated halves. This is data.
    Cases,
    /// The input of such a case. It is included once the case is read, so that a file which many
    /// cases name is never in memory for all of them at once.
    Later,
    Text,
    /// It is text, without the line break that ends the file.
    Sought,
    /// It is read like `Sought`, and stands for the whole output.
    Whole,
    /// It is read like `Sought`, unless it is in the verbose syntax, which ignores line breaks.
    Pattern,
    /// It is read like `Data`, but each line of a text is an item.
    List,
    /// It is an item of such a list, which is read like `Data`, but like `Sought` if it is text.
    Item,
    /// It is data if its name ends in `.json`, `.yaml` or `.yml`, and otherwise text.
    Data,
    /// It is text, unless it is data that holds a list of messages.
    Input,
    /// A field of an input, at any depth.
    Field,
}

impl Form {
    /// What a file is read as inside `node`, which is the value of `key`.
    fn under(self, key: &str, node: &Node) -> Self {
        match (self, key) {
            (Self::Suite, "cases") | (Self::Cases, "turns" | "negated") => return Self::Cases,
            (Self::Cases, "input") => return Self::Later,
            _ => {}
        }
        let key = kind(key, node).trim_start_matches("not_");
        match (self, key) {
            (Self::Input | Self::Field, _) => Self::Field,
            (_, "input") => Self::Input,
            (Self::Suite | Self::Cases, "value") => Self::Data,
            (form, "value") => form,
            (_, "equals") => Self::Whole,
            (_, "regex" | "$regex") => Self::Pattern,
            _ if is_among(TEXT_KEYS, key) => Self::Text,
            _ if is_among(SOUGHT_KEYS, key) => Self::Sought,
            _ if is_among(LIST_KEYS, key) => Self::List,
            _ => Self::Data,
        }
    }

    fn of_items(self) -> Self {
        match self {
            Self::Input => Self::Field,
            Self::List => Self::Item,
            other => other,
        }
    }
}

/// The metric that `node`, the value of `key`, would declare.
fn kind<'a>(key: &'a str, node: &'a Node) -> &'a str {
    node.text_at("use").unwrap_or(key)
}

/// Whether `node`, the value of `key`, turns a check into its opposite.
fn negates(key: &str, node: &Node) -> bool {
    let has_negate = node.get("negate").is_some_and(|it| bool::read(it).is_ok_and(|on| on));
    let allows_none = node.get("max").is_some_and(|it| f64::read(it).is_ok_and(|max| max == 0.0));
    kind(key, node).starts_with("not_") ^ has_negate ^ allows_none
}

pub(crate) fn names_a_file(node: &Node) -> bool {
    node.items().iter().any(names_a_file)
        || node.entries().iter().any(|entry| entry.key == FILE_KEY || names_a_file(&entry.node))
}

/// The names of the files, at any depth.
pub(crate) fn files_named(node: &Node) -> Vec<&str> {
    let own = node.text_at(FILE_KEY).into_iter();
    own.chain(node.children().flat_map(files_named)).collect()
}

/// The files that could not be included.
#[derive(Default)]
pub(crate) struct Unread {
    pub problems: Problems,
    /// The line on which each is named.
    pub lines: Vec<Place>,
}

/// Puts files in the place of their names.
#[derive(Clone, Copy)]
pub(crate) struct Includer<'a> {
    pub folder: SuiteFolder<'a>,
    /// This is set for the rows of a dataset, which may be a stranger's and must not send off any file.
    pub stays_in_project: bool,
}

impl Includer<'_> {
    /// `node` is the value of `key`. A file that cannot be read keeps its name.
    pub fn include(self, key: &str, node: &mut Node) -> Result<(), Problems> {
        let (form, mut unread) = (Form::Data.under(key, node), Unread::default());
        self.walk(node, form, false, &mut Vec::new(), &mut unread);
        unread.problems.or(())
    }

    /// Includes all but the inputs of the suite's cases.
    pub fn include_in_suite(self, root: &mut Node) -> Unread {
        let mut unread = Unread::default();
        self.walk(root, Form::Suite, false, &mut Vec::new(), &mut unread);
        unread
    }

    /// `within` are the files that are being included around `node`.
    fn walk(
        self,
        node: &mut Node,
        form: Form,
        is_forbidden: bool,
        within: &mut Vec<String>,
        unread: &mut Unread,
    ) {
        if form == Form::Later {
            return;
        }
        let depth = within.len();
        while node.get(FILE_KEY).is_some() {
            let content = self.read(node, form, within).and_then(|content| {
                let fault = lines_forbidden_as_one(node, &content, form).filter(|_| is_forbidden);
                fault.map_or(Ok(content), |fault| Err(fault.into()))
            });
            match unread.problems.keep(content) {
                Some(content) => *node = content,
                None => return unread.lines.push(node.place.at(node.place.line as usize, 0)),
            }
        }
        match &mut node.value {
            Value::List(items) => {
                let form = form.of_items();
                items
                    .iter_mut()
                    .for_each(|item| self.walk(item, form, is_forbidden, within, unread));
            }
            Value::Map(entries) => entries.iter_mut().for_each(|it| {
                let form = form.under(&it.key, &it.node);
                let is_forbidden = is_forbidden != negates(&it.key, &it.node);
                self.walk(&mut it.node, form, is_forbidden, within, unread);
            }),
            _ => {}
        }
        within.truncate(depth);
    }

    fn read(self, node: &Node, form: Form, within: &mut Vec<String>) -> Result<Node, Problems> {
        const DEEPEST: usize = 4;
        let refuse = |message: String, help: &str| Problem::at(&node.place, message).help(help);
        let [entry] = node.entries() else {
            let help = "it stands for the whole value: write `{$file: path}` alone";
            return Err(refuse(format!("`{FILE_KEY}` has other keys beside it"), help).into());
        };
        let name = String::read(&entry.node)?;
        let (named, path) = (self.folder.path.join(&name), self.folder.file(&name));
        let shown = portable(&named);
        if !path.is_file() {
            return Err(no_such_file(&named, &node.place).into());
        } else if within.contains(&name) || within.len() == DEEPEST {
            let message = format!("`{shown}` includes itself, or is over {DEEPEST} files deep");
            Err(refuse(message, "write its content here"))?;
        } else if self.stays_in_project && !self.is_in_project(&named) {
            let message = format!("`{shown}` is outside the project, and a dataset names it");
            Err(refuse(message, "copy the file into the project"))?;
        } else if is_larger(&path, MAX_YAML) {
            Err(refuse(
                format!("`{shown}` is over {} MiB", MAX_YAML >> 20),
                "name a smaller file",
            ))?;
        }
        let text = std::fs::read_to_string(&path).map_err(|error| {
            refuse(format!("cannot read `{shown}`: {error}"), "name a text file saved as UTF-8")
        })?;
        within.push(name);
        // Line ends are unified, so that a checkout on Windows has the same fingerprints.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        if text.trim().is_empty() {
            Err(refuse(
                format!("`{shown}` is empty"),
                "save it again, or write \"\" in its place",
            ))?;
        } else if text.contains('\0') {
            Err(refuse(format!("`{shown}` holds a NUL byte"), "name a text file saved as UTF-8"))?;
        }
        content(text, Place::file(named), form)
    }

    fn is_in_project(self, path: &Path) -> bool {
        let roots = [
            repository_root(self.folder.path).or_else(|| Some(project_root())),
            self.folder.path.canonicalize().ok(),
        ];
        // A file that only the ref has is one of the repository's.
        let Ok(real) = path.canonicalize() else { return true };
        roots.iter().flatten().any(|root| real.starts_with(root))
    }
}

/// A file with a word on each line would be sought as one text, which no output holds.
fn lines_forbidden_as_one(name: &Node, content: &Node, form: Form) -> Option<Problem> {
    let text = content.as_str().filter(|text| text.contains('\n'))?;
    let file = name.get(FILE_KEY)?.as_str()?;
    let help = match form {
        Form::Sought | Form::Item => format!(
            "to forbid each line, assert `not_contains_any: {{{FILE_KEY}: {file}}}`, with no `[ ]`; \
             to forbid them as one text, put it on one line"
        ),
        Form::Pattern if !is_verbose(text) => {
            "to forbid each line, join them with `|`; one pattern on several lines starts with `(?x)`".into()
        }
        _ => return None,
    };
    let message =
        format!("`{file}` has several lines, which are forbidden as one text and not line by line");
    Some(Problem::at(&name.place, message).help(help))
}

fn content(text: String, file: Place, form: Form) -> Result<Node, Problems> {
    let may_be_data = matches!(
        form,
        Form::List | Form::Item | Form::Data | Form::Input | Form::Suite | Form::Cases
    );
    let data = match file.path().extension().and_then(|ending| ending.to_str()) {
        Some("json") if may_be_data => Some(json::parse(&text, &file)),
        Some("yaml" | "yml") if may_be_data => Some(yaml::parse(&text, &file)),
        _ => None,
    };
    let has_messages = |data: &Node| data.items().iter().any(|item| item.get("role").is_some());
    match (data, form) {
        (Some(data), _) if form != Form::Input || data.as_ref().is_ok_and(has_messages) => data,
        (_, Form::List) => {
            let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
            let items = lines.map(|(line, number)| Node::text(line, file.at(number, 1))).collect();
            Ok(Node::list(items, file))
        }
        (_, Form::Pattern) if is_verbose(&text) => Ok(Node::text(text, file)),
        (_, Form::Sought | Form::Whole | Form::Pattern | Form::Item) => {
            Ok(Node::text(text.trim_end_matches('\n'), file))
        }
        _ => Ok(Node::text(text, file)),
    }
}
