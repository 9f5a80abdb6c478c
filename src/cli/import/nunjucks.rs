//! The part of Nunjucks that prompts commonly use: variables, a few filters, `if` and `for`.

use regex::regex;

use super::config::printed;
use super::omissions::Why;
use crate::document::{MAX_DEPTH, Node, Scalar, Value, json};
use crate::error::Place;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Piece {
    Text(String),
    /// `{{env.NAME}}`
    Environment(String),
    Value(Expression),
    If {
        test: Expression,
        then: Vec<Piece>,
        otherwise: Vec<Piece>,
    },
    For {
        name: String,
        list: Expression,
        body: Vec<Piece>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Expression {
    /// A variable, then keys or indices.
    pub path: Vec<String>,
    pub filters: Vec<Filter>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Filter {
    /// The text that stands in for a missing variable.
    Default(String),
    Dump,
    Lower,
    Trim,
    Upper,
}

impl Filter {
    fn parse(words: &str) -> Option<Self> {
        let default = regex!(
            r#"^(?:default|d)\( *(?:'([^'\\]*)'|"([^"'\\]*)"|(\d+|true|false)|null()) *\)$"#
        );
        let given = default.captures(words).map(|it| Self::Default(it.extract::<1>().1[0].into()));
        let plain = [Self::Dump, Self::Lower, Self::Trim, Self::Upper];
        given.or_else(|| plain.into_iter().find(|it| it.name() == words))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Default(_) => "default",
            Self::Dump => "dump",
            Self::Lower => "lower",
            Self::Trim => "trim",
            Self::Upper => "upper",
        }
    }

    pub fn source(&self) -> String {
        match self {
            Self::Default(text) => format!("default('{text}')"),
            plain => plain.name().into(),
        }
    }
}

/// If two variables have the same name, the later one counts.
pub(super) type Vars<'a> = [(&'a str, &'a Node)];

enum Token<'a> {
    Text(&'a str),
    Value(&'a str),
    Tag(&'a str),
}

pub(super) fn parse(source: &str) -> Result<Vec<Piece>, Why> {
    match parse_until(&mut tokens(source).into_iter(), 0)? {
        (pieces, None) => Ok(pieces),
        (_, Some(tag)) => Err(unknown(tag)),
    }
}

fn unknown(syntax: &str) -> Why {
    format!("`{syntax}` is Nunjucks syntax that `import` does not support")
}

fn tokens(source: &str) -> Vec<Token<'_>> {
    let marks =
        regex!(r"(?s)\{%\s*raw\s*%\}(.*?)\{%\s*endraw\s*%\}|\{\{(.*?)\}\}|\{%(.*?)%\}|\{#(.*?)#\}");
    let (mut tokens, mut done) = (Vec::new(), 0);
    for mark in marks.captures_iter(source) {
        let (whole, [inner]) = mark.extract();
        let start = mark.get(0).map_or(done, |found| found.start());
        let before = &source[done.min(start)..start];
        // A `-` inside a mark removes the white space on that side.
        let before = if whole[2..].starts_with('-') { before.trim_end() } else { before };
        tokens.push(Token::Text(before));
        done = start + whole.len();
        if whole[..whole.len() - 2].ends_with('-') {
            done = source.len() - source[done..].trim_start().len();
        }
        let words = inner.trim_matches('-').trim();
        tokens.extend(match (1..=3).find(|&group| mark.get(group).is_some()) {
            Some(1) => Some(Token::Text(inner)),
            Some(2) => Some(Token::Value(words)),
            Some(_) => Some(Token::Tag(words)),
            None => None,
        });
    }
    tokens.push(Token::Text(&source[done..]));
    tokens
}

/// The pieces up to the first tag that opens no block, and that tag.
fn parse_until<'a>(
    tokens: &mut impl Iterator<Item = Token<'a>>,
    depth: usize,
) -> Result<(Vec<Piece>, Option<&'a str>), Why> {
    let mut pieces = Vec::new();
    while let Some(token) = tokens.next() {
        let piece = match token {
            Token::Text("") => continue,
            // Texts are joined, so that a placeholder that they spell together is seen.
            Token::Text(text) => match pieces.pop_if(|last| matches!(last, Piece::Text(_))) {
                Some(Piece::Text(before)) => Piece::Text(before + text),
                _ => Piece::Text(text.into()),
            },
            Token::Value(words) => match Expression::parse(words)? {
                Expression { path, filters } if path.len() == 2 && path[0] == "env" => {
                    filters.first().map_or(Ok(()), |_| Err(unknown(words)))?;
                    Piece::Environment(path[1].clone())
                }
                expression => Piece::Value(expression),
            },
            Token::Tag(tag) => match block(tag, tokens, depth)? {
                Some(block) => block,
                None => return Ok((pieces, Some(tag))),
            },
        };
        pieces.push(piece);
    }
    Ok((pieces, None))
}

/// Parses the block that `tag` opens. `None` if it opens no block.
fn block<'a>(
    tag: &str,
    tokens: &mut impl Iterator<Item = Token<'a>>,
    depth: usize,
) -> Result<Option<Piece>, Why> {
    let words: Vec<&str> = tag.split_whitespace().collect();
    if !matches!(words[..], ["if", _] | ["if", "not", _] | ["for", _, "in", _]) || depth > MAX_DEPTH
    {
        return Ok(None);
    }
    let subject = Expression::parse(words[words.len() - 1])?;
    let (body, mut end) = parse_until(tokens, depth + 1)?;
    let mut otherwise = Vec::new();
    if (words[0], end) == ("if", Some("else")) {
        (otherwise, end) = parse_until(tokens, depth + 1)?;
    }
    Ok(Some(match (&words[..], end) {
        (["if", _], Some("endif")) => Piece::If { test: subject, then: body, otherwise },
        (["if", ..], Some("endif")) => {
            Piece::If { test: subject, then: otherwise, otherwise: body }
        }
        (["for", name, ..], Some("endfor")) => {
            Piece::For { name: (*name).into(), list: subject, body }
        }
        _ => return Err(unknown(end.unwrap_or(tag))),
    }))
}

impl Expression {
    fn parse(words: &str) -> Result<Self, Why> {
        let mut parts = words.split('|').map(str::trim);
        let path = parts.next().unwrap_or_default().replace('[', ".").replace(']', "");
        let path: Vec<String> = path.split('.').map(String::from).collect();
        let is_name = |name: &String| {
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        // promptfoo escapes nothing, so `safe` changes nothing.
        let filters = parts.filter(|name| *name != "safe").map(Filter::parse);
        let has_literal_indices =
            words.split('[').skip(1).all(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        // `_conversation` is the earlier tests' replies.
        let is_known =
            path.iter().all(is_name) && has_literal_indices && path[0] != "_conversation";
        let filters =
            filters.collect::<Option<_>>().filter(|_| is_known).ok_or_else(|| unknown(words))?;
        Ok(Self { path, filters })
    }

    pub fn find<'a>(&self, vars: &Vars<'a>) -> Option<&'a Node> {
        let (_, start) = vars.iter().rfind(|(name, _)| *name == self.path[0])?;
        let step = |at: &'a Node, key: &String| {
            at.get(key).or_else(|| at.items().get(key.parse::<usize>().ok()?))
        };
        self.path[1..].iter().try_fold(*start, step)
    }

    fn render(&self, vars: &Vars<'_>) -> String {
        let stand_in = self.filters.iter().find_map(|filter| match filter {
            Filter::Default(text) => Some(Node::text(text, Place::file(""))),
            _ => None,
        });
        let Some(node) = self.find(vars).or(stand_in.as_ref()) else { return String::new() };
        let start = match &node.value {
            Value::List(items) => items.iter().map(printed).collect::<Vec<_>>().join(","),
            _ => printed(node),
        };
        let filters = self.filters.iter().skip_while(|it| matches!(it, Filter::Default(_)));
        filters.enumerate().fold(start, |text, (position, filter)| match filter {
            Filter::Default(_) => text,
            Filter::Dump if position == 0 => json::write(node),
            Filter::Dump => json::quoted(&text),
            Filter::Lower => text.to_lowercase(),
            Filter::Trim => text.trim().into(),
            Filter::Upper => text.to_uppercase(),
        })
    }

    fn is_true(&self, vars: &Vars<'_>) -> bool {
        self.find(vars).is_some_and(|node| match &node.value {
            Value::Scalar(_, Scalar::Bool | Scalar::Number) => {
                !["false", "0"].contains(&&*printed(node))
            }
            _ => !printed(node).is_empty(),
        })
    }
}

/// As in Nunjucks, a variable that is missing is empty.
pub(super) fn render(pieces: &[Piece], vars: &Vars<'_>) -> Result<String, Why> {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => Ok(text.clone()),
        Piece::Environment(name) => Err(format!(
            "it reads `env.{name}`, and a suite can read the environment only in a URL or a header"
        )),
        Piece::Value(expression) => Ok(expression.render(vars)),
        Piece::If { test, then, otherwise } => {
            render(if test.is_true(vars) { then } else { otherwise }, vars)
        }
        Piece::For { name, list, body } => {
            let items = list.find(vars).map_or(&[][..], Node::items);
            let turn = |(at, item): (usize, &Node)| {
                let scalar = |text: String, kind| Node {
                    value: Value::Scalar(text, kind),
                    place: item.place.clone(),
                };
                let counters = [
                    ("index", scalar((at + 1).to_string(), Scalar::Number)),
                    ("index0", scalar(at.to_string(), Scalar::Number)),
                    ("first", scalar((at == 0).to_string(), Scalar::Bool)),
                    ("last", scalar((at + 1 == items.len()).to_string(), Scalar::Bool)),
                ];
                let counters = Node::map(counters, item.place.clone());
                render(body, &[vars, &[(name.as_str(), item), ("loop", &counters)]].concat())
            };
            items.iter().enumerate().map(turn).collect()
        }
    };
    pieces.iter().map(piece).collect()
}
