//! A config's tests, each with its variables as promptfoo would fill them in.

use std::path::{Path, PathBuf};

use super::config::{self, Config, each, extension, printed};
use super::nunjucks::{self, Piece};
use super::omissions::{Omissions, Why};
use super::secrets::{is_key_variable, variable_for};
use super::table;
use crate::document::{Node, Scalar, Value, json};
use crate::error::Place;

/// The most cases that the lists among one test's variables may make.
const MOST_COMBINATIONS: usize = 10_000;

/// A test of promptfoo's, which becomes one case.
pub(super) struct Test {
    /// As written: `defaultTest`, then any `config` of a scenario, then the test itself.
    pub layers: Vec<Node>,
    pub vars: Vec<Var>,
}

#[derive(Clone)]
pub(super) struct Var {
    pub name: String,
    pub value: Node,
    /// The file that has this text.
    pub file: Option<PathBuf>,
}

impl Test {
    pub fn scope(&self) -> Vec<(&str, &Node)> {
        scope(&self.vars)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.layers.iter().rev().find_map(|layer| layer.get(key))
    }

    pub fn option(&self, key: &str) -> Option<&Node> {
        option(&self.layers, key)
    }
}

fn scope(vars: &[Var]) -> Vec<(&str, &Node)> {
    vars.iter().map(|var| (var.name.as_str(), &var.value)).collect()
}

fn option<'a>(layers: &'a [Node], key: &str) -> Option<&'a Node> {
    layers.iter().rev().find_map(|layer| layer.get("options")?.get(key))
}

pub(super) fn default_test(config: &Config, omissions: &mut Omissions) -> Node {
    let none = Node::null(&config.root.place);
    let Some(written) = config.root.get("defaultTest") else { return none };
    config.followed(written).unwrap_or_else(|why| {
        omissions.leave_out("`defaultTest`", written, &why);
        none
    })
}

pub(super) fn tests(config: &Config, default: &Node, omissions: &mut Omissions) -> Vec<Test> {
    let own = listed(config, config.root.get("tests"), omissions);
    let mut stacks: Vec<Vec<Node>> = own.into_iter().map(|test| vec![test]).collect();
    for scenario in listed(config, config.root.get("scenarios"), omissions) {
        let tests = listed(config, scenario.get("tests"), omissions);
        for shared in listed(config, scenario.get("config"), omissions) {
            stacks.extend(tests.is_empty().then(|| vec![shared.clone()]));
            stacks.extend(tests.iter().map(|test| vec![shared.clone(), test.clone()]));
        }
    }
    // Without tests, promptfoo runs each prompt once. A red team's tests are made when it runs.
    if ["tests", "scenarios", "redteam"].iter().all(|key| each(config.root.get(key)).is_empty()) {
        stacks.push(Vec::new());
    }
    let mut tests = Vec::new();
    for stack in stacks {
        let layers = [vec![default.clone()], stack].concat();
        match combinations(config, &layers, omissions) {
            Ok(all) => {
                tests.extend(all.into_iter().map(|vars| Test { layers: layers.clone(), vars }))
            }
            Err(why) => {
                omissions.leave_out("a test, with its assertions", &layers[layers.len() - 1], &why)
            }
        }
    }
    tests
}

/// The items of a list, with those of each file that it names in that file's place.
fn listed(config: &Config, list: Option<&Node>, omissions: &mut Omissions) -> Vec<Node> {
    let mut items = Vec::new();
    for item in each(list) {
        let Some(reference) = item.as_str().or_else(|| item.text_at("path")) else {
            items.push(item.clone());
            continue;
        };
        let read = |files: Vec<PathBuf>| {
            files.iter().map(|file| rows(file)).collect::<Result<Vec<_>, _>>()
        };
        match config.files(reference).and_then(read) {
            Ok(rows) => items.extend(rows.concat()),
            Err(why) => omissions.leave_out("a file of tests", item, &why),
        }
    }
    items
}

fn rows(file: &Path) -> Result<Vec<Node>, Why> {
    match &*extension(file) {
        "csv" => table::tests(file),
        "jsonl" => {
            let (text, whole) = (config::text(file)?, Place::file(file));
            let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
            let row = |(line, number)| {
                json::parse(line, &whole.at(number, 1)).map_err(|it| it.to_string())
            };
            lines.map(row).collect()
        }
        _ if config::is_data(file) => Ok(each(Some(&config::data(file)?)).to_vec()),
        _ => Err("save it as CSV, JSONL or YAML, and import again".into()),
    }
}

/// A list of texts, or a glob, makes a case of each of its values.
fn combinations(
    config: &Config,
    layers: &[Node],
    omissions: &mut Omissions,
) -> Result<Vec<Vec<Var>>, Why> {
    if layers[1..].iter().any(|layer| !matches!(layer.value, Value::Map(_))) {
        return Err("it is not a map".into());
    }
    let mut written: Vec<(String, Node)> = Vec::new();
    for vars in layers.iter().flat_map(|layer| each(layer.get("vars"))) {
        let maps = match vars.as_str() {
            Some(path) => config.files(path)?.iter().map(|file| config::data(file)).collect(),
            None => Ok(vec![vars.clone()]),
        };
        for entry in maps?.iter().flat_map(Node::entries) {
            written.retain(|(name, _)| *name != entry.key);
            if is_key_variable(&entry.key) {
                omissions.key(&entry.place, &variable_for(&entry.key));
            } else {
                written.push((entry.key.clone(), entry.node.clone()));
            }
        }
    }
    let expands = option(layers, "disableVarExpansion").and_then(Node::as_str) != Some("true");
    let mut all = vec![Vec::new()];
    for (name, value) in &written {
        let first = value.items().first().map(|item| &item.value);
        let is_of_texts = matches!(first, Some(Value::Scalar(_, Scalar::Text)));
        let values =
            if expands && is_of_texts { value.items() } else { std::slice::from_ref(value) };
        let choices = values.iter().map(|value| choices(config, name, value));
        let choices = choices.collect::<Result<Vec<_>, _>>()?.concat();
        if all.len() * choices.len() > MOST_COMBINATIONS {
            return Err(format!("its lists make over {MOST_COMBINATIONS} cases"));
        }
        let extended = |vars: &Vec<Var>| -> Vec<_> {
            choices.iter().map(|var| [vars.clone(), vec![var.clone()]].concat()).collect()
        };
        all = all.iter().flat_map(extended).collect();
    }
    Ok(all.into_iter().map(filled_in).collect())
}

fn choices(config: &Config, name: &str, value: &Node) -> Result<Vec<Var>, Why> {
    let var = |text: &str, file| Var {
        name: name.into(),
        value: Node::text(text, value.place.clone()),
        file,
    };
    let of_file = |file: PathBuf| match &*extension(&file) {
        "yaml" | "yml" => Ok(var(&printed(&config::data(&file)?), None)),
        _ => Ok(var(config::text(&file)?.trim(), Some(file))),
    };
    match &value.value {
        Value::Scalar(text, _) if text.starts_with("file://") => {
            let read =
                config.files(text).and_then(|files| files.into_iter().map(of_file).collect());
            read.map_err(|why: Why| format!("`{name}` is not known, as {why}"))
        }
        Value::Scalar(text, Scalar::Text) => {
            Ok(vec![var(text.strip_suffix('\n').unwrap_or(text), None)])
        }
        _ => Ok(vec![Var { name: name.into(), value: value.clone(), file: None }]),
    }
}

/// A variable may name others. One that names an unknown variable stays as it is.
fn filled_in(mut vars: Vec<Var>) -> Vec<Var> {
    const DEEPEST: usize = 5;
    const LONGEST: usize = 1 << 20;
    for at in (0..vars.len()).cycle().take(DEEPEST * vars.len()) {
        let scope = scope(&vars);
        let is_known =
            |piece: &Piece| !matches!(piece, Piece::Value(it) if it.find(&scope).is_none());
        let template =
            vars[at].value.as_str().filter(|text| text.contains("{{") && text.len() < LONGEST);
        let pieces = template.and_then(|text| nunjucks::parse(text).ok());
        let pieces = pieces.filter(|pieces| pieces.iter().all(is_known));
        if let Some(text) = pieces.and_then(|pieces| nunjucks::render(&pieces, &scope).ok()) {
            let var = &mut vars[at];
            (var.value, var.file) = (Node::text(text, var.value.place.clone()), None);
        }
    }
    vars
}
