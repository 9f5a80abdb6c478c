//! Nunjucks templates as evalgate's. Whatever differs by case becomes a field of the input, and is
//! worked out for each case here.

use super::config::{Config, printed};
use super::nunjucks::{self, Expression, Filter, Piece};
use super::omissions::Why;
use super::prompts::chat_in;
use super::test_cases::Test;
use crate::client::template::escaped;
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::document::{Node, Scalar, Value};

pub(super) struct Inputs<'a> {
    tests: &'a [Test],
    fields: Vec<(String, Piece)>,
    /// A program sees every variable, and not only those of the prompt.
    has_all_vars: bool,
    /// The prompt, if each case's input is what it gives, in place of fields.
    whole: Option<Vec<Piece>>,
}

impl<'a> Inputs<'a> {
    pub fn new(tests: &'a [Test], has_all_vars: bool) -> Self {
        Self { tests, fields: Vec::new(), has_all_vars, whole: None }
    }

    /// Whether the prompt is a list of messages once some case fills it.
    pub fn gives_a_chat(&self, prompt: &[Piece]) -> bool {
        let mut texts = self.tests.iter().flat_map(|test| nunjucks::render(prompt, &test.scope()));
        texts.any(|text| chat_in(&text).is_some())
    }

    /// Makes the filled prompt the input of each case.
    pub fn send_whole(&mut self, prompt: &[Piece]) -> Result<(), Why> {
        self.tests.iter().try_for_each(|test| filled(prompt, test).map(drop))?;
        self.whole = Some(prompt.to_vec());
        Ok(())
    }

    /// The pieces as a text with placeholders.
    pub fn template(&mut self, pieces: &[Piece]) -> Result<String, Why> {
        pieces.iter().map(|piece| self.placeholder(piece)).collect()
    }

    fn placeholder(&mut self, piece: &Piece) -> Result<String, Why> {
        let render = |scope: &[_]| nunjucks::render(std::slice::from_ref(piece), scope);
        let words: Vec<String> = match piece {
            Piece::Text(_) | Piece::Environment(_) => return Ok(escaped(&render(&[])?)),
            Piece::Value(Expression { path, filters }) => {
                // A program must get the variable itself, so its text needs another name.
                let mut vars = self.tests.iter().flat_map(|test| &test.vars);
                let is_typed = vars.any(|var| *path == [&*var.name] && is_typed(&var.value));
                let text = (is_typed && self.has_all_vars && filters.is_empty()).then_some("text");
                let more = filters.iter().map(Filter::name).chain(text);
                path.iter().cloned().chain(more.map(String::from)).collect()
            }
            Piece::If { test: subject, .. } | Piece::For { list: subject, .. } => {
                let texts = self.tests.iter().map(|test| render(&test.scope()));
                let mut texts = texts.collect::<Result<Vec<_>, _>>()?;
                texts.dedup();
                if texts.len() < 2 {
                    return Ok(escaped(&texts.concat()));
                }
                [subject.path.clone(), vec!["text".into()]].concat()
            }
        };
        let known = self.fields.iter().position(|(_, known)| known == piece);
        let at = known.unwrap_or_else(|| {
            let is_taken = |name: &String| {
                let mut vars = self.tests.iter().flat_map(|test| &test.vars);
                words.len() > 1
                    && (self.fields.iter().any(|(taken, _)| taken == name)
                        || vars.any(|var| var.name == *name))
            };
            let mut name = words.join("_");
            while is_taken(&name) {
                name.push('_');
            }
            self.fields.push((name, piece.clone()));
            self.fields.len() - 1
        });
        Ok(format!("{{{{input.{}}}}}", self.fields[at].0))
    }

    /// A test's `input`, and the variables that are no part of it.
    pub fn split(&self, test: &Test, config: &Config) -> (Yaml, Map) {
        let (mut input, mut others, scope) = (Map::default(), Map::default(), test.scope());
        for var in &test.vars {
            let is_sent = self.has_all_vars
                || self.fields.is_empty()
                || self.fields.iter().any(|(name, _)| *name == var.name);
            let is_sent = is_sent && self.whole.is_none();
            let value = match (&var.file, &var.value.value) {
                (Some(file), _) if is_sent => Map::of("$file", config.path_in_suite(file)).into(),
                (Some(file), _) if !self.has_all_vars => config.path_in_suite(file).into(),
                (_, Value::List(_) | Value::Map(_)) => Yaml::from(&var.value),
                _ if self.has_all_vars && is_typed(&var.value) => Yaml::from(&var.value),
                _ => printed(&var.value).into(),
            };
            if is_sent { &mut input } else { &mut others }.set(&var.name, value);
        }
        for (name, piece) in &self.fields {
            let is_list = matches!(input.get(name), Some(Yaml::List(_)));
            // Nunjucks joins a list with commas, where a placeholder would give its JSON.
            if input.get(name).is_none() || is_list {
                let text = nunjucks::render(std::slice::from_ref(piece), &scope);
                input.set(name, text.unwrap_or_default());
            }
        }
        let whole = self.whole.as_ref().and_then(|prompt| filled(prompt, test).ok());
        (whole.unwrap_or(input.into()), others)
    }
}

/// Whether a placeholder would not give the text that Nunjucks makes of it.
fn is_typed(value: &Node) -> bool {
    matches!(value.value, Value::List(_) | Value::Scalar(_, Scalar::Number | Scalar::Bool))
}

/// The messages, or else the text, that the prompt gives for this test.
fn filled(prompt: &[Piece], test: &Test) -> Result<Yaml, Why> {
    let text = nunjucks::render(prompt, &test.scope())?;
    let Some(chat) = chat_in(&text) else { return Ok(text.into()) };
    let asks = |chat: &Node| {
        chat.items().last().and_then(|it| it.text_at("role")).is_some_and(|it| it != "assistant")
    };
    let why = "for some test its prompt is not a list of messages that asks for an answer";
    chat.ok().filter(asks).map(|chat| Yaml::from(&chat)).ok_or_else(|| why.into())
}
