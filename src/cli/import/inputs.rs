//! Nunjucks templates as evalgate's. Whatever differs by case becomes a field of the input, and is
//! worked out for each case here.

use super::config::{Config, printed};
use super::nunjucks::{self, Expression, Piece};
use super::omissions::Why;
use super::test_cases::{Test, Var};
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::document::Value;

pub(super) struct Inputs<'a> {
    tests: &'a [Test],
    fields: Vec<(String, Piece)>,
    /// A program sees every variable, and not only those of the prompt.
    pub has_all_vars: bool,
}

impl<'a> Inputs<'a> {
    pub fn new(tests: &'a [Test]) -> Self {
        Self { tests, fields: Vec::new(), has_all_vars: false }
    }

    /// The pieces as a text with placeholders.
    pub fn template(&mut self, pieces: &[Piece]) -> Result<String, Why> {
        pieces.iter().map(|piece| self.placeholder(piece)).collect()
    }

    fn placeholder(&mut self, piece: &Piece) -> Result<String, Why> {
        let render = |scope: &[_]| nunjucks::render(std::slice::from_ref(piece), scope);
        let words = match piece {
            Piece::Text(_) | Piece::Environment(_) => return render(&[]),
            Piece::Value(Expression { path, filters }) => {
                [path.clone(), filters.iter().map(ToString::to_string).collect()].concat()
            }
            Piece::If { test: subject, .. } | Piece::For { list: subject, .. } => {
                let texts = self.tests.iter().map(|test| render(&test.scope()));
                let mut texts = texts.collect::<Result<Vec<_>, _>>()?;
                texts.dedup();
                if texts.len() < 2 {
                    return Ok(texts.concat());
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
    pub fn split(&self, test: &Test, config: &Config) -> (Map, Map) {
        let (mut input, mut others, scope) = (Map::default(), Map::default(), test.scope());
        for var in &test.vars {
            let is_sent = self.has_all_vars
                || self.fields.is_empty()
                || self.fields.iter().any(|(name, _)| *name == var.name);
            if is_sent { &mut input } else { &mut others }
                .set(&var.name, value(var, is_sent, config));
        }
        for (name, piece) in &self.fields {
            let is_list = scope
                .iter()
                .any(|(var, value)| var == name && matches!(value.value, Value::List(_)));
            // Nunjucks joins a list with commas, where a placeholder would give its JSON.
            if input.get(name).is_none() || is_list {
                let text = nunjucks::render(std::slice::from_ref(piece), &scope);
                input.set(name, text.unwrap_or_default());
            }
        }
        (input, others)
    }
}

fn value(var: &Var, is_sent: bool, config: &Config) -> Yaml {
    match (&var.file, &var.value.value) {
        (Some(file), _) if is_sent => Map::of("$file", config.path_in_suite(file)).into(),
        (Some(file), _) => config.path_in_suite(file).into(),
        (None, Value::List(_) | Value::Map(_)) => Yaml::from(&var.value),
        (None, _) => printed(&var.value).into(),
    }
}
