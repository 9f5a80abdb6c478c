//! A config's prompts: texts and chats, written in it or in files.

use std::path::Path;

use regex::regex;

use super::config::{self, Config, each, extension};
use super::nunjucks::{self, Piece};
use super::omissions::{Omissions, Why};
use super::program::Adapter;
use crate::document::{Entry, Node, Value, json, yaml};
use crate::error::{Place, Problems};

pub(super) struct Prompt {
    /// Its label, or the name of its file.
    pub name: Option<String>,
    /// A prompt of plain text is one message without a role.
    pub messages: Vec<Message>,
    /// The JavaScript function that makes it, as `path` or `path:name`. It then has no messages.
    pub function: Option<String>,
    /// Settings that replace the provider's.
    pub settings: Option<Node>,
    pub written: Node,
}

pub(super) struct Message {
    pub role: Option<String>,
    pub content: Vec<Piece>,
}

impl Prompt {
    /// What promptfoo uses in a config without prompts: the variable `prompt`.
    pub fn of_variable(place: &Place) -> Self {
        let content = nunjucks::parse("{{prompt}}").unwrap_or_default();
        let written = Node::text("{{prompt}}", place.clone());
        let messages = vec![Message { role: None, content }];
        Self { name: None, messages, function: None, settings: None, written }
    }

    pub fn is_constant(&self) -> bool {
        let mut pieces = self.messages.iter().flat_map(|it| &it.content);
        self.function.is_none() && pieces.all(|it| matches!(it, Piece::Text(_)))
    }

    /// `None` for a chat.
    pub fn as_text(&self) -> Option<&[Piece]> {
        let [Message { role: None, content }] = self.messages.as_slice() else { return None };
        Some(content)
    }
}

pub(super) fn prompts(config: &Config, omissions: &mut Omissions) -> Vec<Prompt> {
    let labelled = |Entry { key, place, node }: &Entry| {
        Node::map([("raw", Node::text(key, place.clone())), ("label", node.clone())], place.clone())
    };
    let written: Vec<Node> = match config.root.get("prompts") {
        // A map is from each prompt to its label.
        Some(Node { value: Value::Map(entries), .. }) => entries.iter().map(labelled).collect(),
        list => each(list).to_vec(),
    };
    if written.is_empty() {
        return vec![Prompt::of_variable(&config.root.place)];
    }
    let mut prompts = Vec::new();
    for item in &written {
        match read(config, item) {
            Ok(read) => prompts.extend(read),
            Err(why) => omissions.leave_out("a prompt", item, &why),
        }
    }
    prompts
}

fn read(config: &Config, item: &Node) -> Result<Vec<Prompt>, Why> {
    let raw = item.as_str().or_else(|| item.text_at("raw")).or_else(|| item.text_at("id"));
    let raw = raw.ok_or("it is neither a text nor a file")?;
    let label = item.text_at("label").or_else(|| item.text_at("id").filter(|id| *id != raw));
    let prompt = |name: Option<&str>, messages| Prompt {
        name: label.or(name).map(String::from),
        messages,
        function: None,
        settings: item.get("config").cloned(),
        written: item.clone(),
    };
    if !names_a_file(raw) {
        return Ok(vec![prompt(None, messages(raw)?)]);
    } else if let Some((Adapter::Node, function)) =
        Adapter::of(raw).filter(|_| !raw.starts_with("exec:"))
    {
        let path = function.split(':').next().unwrap_or(function);
        refuse_unknown(&config::text(&config.folder.join(path))?)?;
        let name = function.rsplit('/').next();
        return Ok(vec![Prompt { function: Some(function.into()), ..prompt(name, Vec::new()) }]);
    }
    let mut prompts = Vec::new();
    for file in config.files(raw)? {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        prompts.extend(in_file(config, &file)?.into_iter().map(|it| prompt(Some(&stem), it)));
    }
    Ok(prompts)
}

/// The adapter gives a prompt function only `vars`, and fills only plain variables in what it returns.
fn refuse_unknown(source: &str) -> Result<(), Why> {
    let unknown = regex!(r"\b(?:provider|config)\b|\{[%#]|\{\{[\w ]*[^\w }]|- role:");
    unknown.find(source).map_or(Ok(()), |found| {
        Err(format!("its function has `{}`, which the adapter may not follow", found.as_str()))
    })
}

fn names_a_file(raw: &str) -> bool {
    let is_one_word = !raw.contains(char::is_whitespace) && !raw.contains("{{");
    raw.starts_with("file://")
        || raw.starts_with("exec:")
        || (is_one_word && (raw.contains('/') || !extension(Path::new(raw)).is_empty()))
}

fn in_file(config: &Config, file: &Path) -> Result<Vec<Vec<Message>>, Why> {
    let text = config::text(file)?;
    match &*extension(file) {
        "txt" => {
            let lines: Vec<&str> = text.lines().collect();
            let parts = lines.split(|line| line.trim() == "---").map(|part| part.join("\n"));
            parts.filter(|part| !part.trim().is_empty()).map(|part| messages(part.trim())).collect()
        }
        "jsonl" => text.lines().filter(|line| !line.trim().is_empty()).map(messages).collect(),
        "md" | "j2" => Ok(vec![messages(&text)?]),
        "json" | "yaml" | "yml" => match config::data(file) {
            Ok(list) => Ok(vec![chat(&list, &|content| config.followed(content))?]),
            Err(_) if text.contains("{{") => Ok(vec![messages(&text)?]),
            Err(why) => Err(why),
        },
        _ => Err("save it as a `.txt`, `.md`, `.json` or `.yaml` file, and import again".into()),
    }
}

/// As in promptfoo, a text that is a list of messages in JSON or YAML is a chat.
pub(super) fn chat_in(text: &str) -> Option<Result<Node, Problems>> {
    if regex!(r#"^\s*\[\s*\{\s*""#).is_match(text) {
        return Some(json::parse(text, &Place::file("")));
    }
    text.trim_start().starts_with("- role:").then(|| yaml::parse_foreign(text, &Place::file("")))
}

/// A text that is a chat only once it is filled stays a text here.
fn messages(text: &str) -> Result<Vec<Message>, Why> {
    match chat_in(text) {
        Some(Ok(list)) => chat(&list, &|content| Ok(content.clone())),
        _ => Ok(vec![Message { role: None, content: content(text)? }]),
    }
}

fn chat(list: &Node, follow: &dyn Fn(&Node) -> Result<Node, Why>) -> Result<Vec<Message>, Why> {
    const NOT_A_CHAT: &str =
        "it is not a list of messages, each with a `role` and a text as its `content`";
    let message = |item: &Node| {
        let (role, text) = item.text_at("role").zip(item.get("content")).ok_or(NOT_A_CHAT)?;
        let content = content(follow(text)?.as_str().ok_or(NOT_A_CHAT)?)?;
        Ok(Message { role: Some(role.into()), content })
    };
    list.items().first().ok_or(NOT_A_CHAT)?;
    list.items().iter().map(message).collect()
}

fn content(text: &str) -> Result<Vec<Piece>, Why> {
    let pieces = nunjucks::parse(text)?;
    nunjucks::render(&pieces, &[]).map(|_| pieces)
}
