//! Writing YAML as a person would, with comments, which serde_yaml cannot write.

use regex::regex;

use crate::document::{Node, Scalar, Value};
use crate::text::{is_disruptive, plain};

/// A list or map that is at most this long stays on one line.
const LONGEST_FLOW: usize = 72;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Yaml {
    /// A number, a boolean or null.
    Bare(String),
    Text(String),
    List(Vec<Yaml>),
    Map(Map),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Map(Vec<Line>);

#[derive(Debug, Clone, PartialEq)]
enum Line {
    Pair(String, Yaml),
    #[cfg_attr(not(any(test, feature = "cli")), expect(dead_code))]
    Comment(String),
}

impl Map {
    pub fn of(key: &str, value: impl Into<Yaml>) -> Self {
        Self::default().with(key, value)
    }

    pub fn with(mut self, key: &str, value: impl Into<Yaml>) -> Self {
        self.set(key, value);
        self
    }

    /// Replaces any value that the key had.
    pub fn set(&mut self, key: &str, value: impl Into<Yaml>) {
        self.0.retain(|line| !matches!(line, Line::Pair(own, _) if own == key));
        self.0.push(Line::Pair(key.into(), value.into()));
    }

    /// Leaves the key out if the list or map is empty.
    #[cfg(feature = "cli")]
    pub fn set_unless_empty(&mut self, key: &str, value: impl Into<Yaml>) {
        match value.into() {
            Yaml::List(items) if items.is_empty() => {}
            Yaml::Map(map) if map.0.is_empty() => {}
            value => self.set(key, value),
        }
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn comment(&mut self, comments: impl IntoIterator<Item = String>) {
        self.0.extend(comments.into_iter().map(Line::Comment));
    }

    #[cfg(feature = "cli")]
    pub fn get(&self, key: &str) -> Option<&Yaml> {
        self.pairs().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    #[cfg(feature = "cli")]
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &Yaml)> {
        self.0.iter().filter_map(|line| match line {
            Line::Pair(key, value) => Some((key.as_str(), value)),
            Line::Comment(_) => None,
        })
    }

    fn lines(&self) -> Vec<String> {
        let lines_of = |line: &Line| match line {
            Line::Comment(text) => {
                text.lines().map(|line| format!("# {}", plain(line)).trim_end().into()).collect()
            }
            Line::Pair(key, value) => {
                let (start, rest) = value.block();
                let first = format!("{}: {start}", scalar(key)).trim_end().to_owned();
                [first]
                    .into_iter()
                    .chain(rest.iter().map(|line| indented(line)))
                    .collect::<Vec<_>>()
            }
        };
        self.0.iter().flat_map(lines_of).collect()
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn document(&self) -> String {
        self.lines().join("\n") + "\n"
    }
}

impl<K: AsRef<str>> FromIterator<(K, Yaml)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Yaml)>>(pairs: I) -> Self {
        pairs.into_iter().fold(Self::default(), |map, (key, value)| map.with(key.as_ref(), value))
    }
}

impl Yaml {
    pub fn bare(value: impl ToString) -> Self {
        Self::Bare(value.to_string())
    }

    /// Writes it as a document of its own.
    pub fn text(&self) -> String {
        let (start, rest) = self.block();
        let start = Some(start).filter(|start| !start.is_empty());
        start.into_iter().chain(rest).collect::<Vec<_>>().join("\n")
    }

    #[cfg(feature = "cli")]
    pub fn json(&self) -> String {
        use crate::document::json::quoted;
        let joined = |parts: Vec<String>| parts.join(",");
        let pair = |(key, value): (&str, &Self)| format!("{}:{}", quoted(key), value.json());
        match self {
            Self::Bare(text) => {
                let read = serde_yaml::from_str::<serde_json::Value>(text);
                read.map_or_else(|_| quoted(text), |value| value.to_string())
            }
            Self::Text(text) => quoted(text),
            Self::List(items) => format!("[{}]", joined(items.iter().map(Self::json).collect())),
            Self::Map(map) => format!("{{{}}}", joined(map.pairs().map(pair).collect())),
        }
    }

    /// What follows a key on its line, and the lines under it.
    fn block(&self) -> (String, Vec<String>) {
        match (self, self.flow().filter(|line| line.chars().count() <= LONGEST_FLOW)) {
            (Self::Text(text), _) if fits_a_block(text) => {
                let header = if text.ends_with('\n') { "|" } else { "|-" };
                (header.into(), text.lines().map(String::from).collect())
            }
            (_, Some(line)) => (line, Vec::new()),
            (Self::Bare(text), _) => (text.clone(), Vec::new()),
            (Self::Text(text), _) => (scalar(text), Vec::new()),
            (Self::Map(map), _) => (String::new(), map.lines()),
            (Self::List(items), _) => (String::new(), items.iter().flat_map(Self::item).collect()),
        }
    }

    fn item(&self) -> Vec<String> {
        let (start, rest) = match self {
            Self::Map(map) if map.0.len() == 1 => (String::new(), map.lines()),
            _ => self.block(),
        };
        let mut lines = Some(start).filter(|start| !start.is_empty()).into_iter().chain(rest);
        let first = format!("- {}", lines.next().unwrap_or_default());
        [first].into_iter().chain(lines.map(|line| indented(&line))).collect()
    }

    /// On one line, unless it holds a comment or a text of several lines.
    fn flow(&self) -> Option<String> {
        let pair = |line: &Line| match line {
            Line::Pair(key, value) => Some(format!("{}: {}", scalar(key), value.flow()?)),
            Line::Comment(_) => None,
        };
        let joined = |parts: Option<Vec<String>>| Some(parts?.join(", "));
        match self {
            Self::Bare(text) => Some(text.clone()),
            Self::Text(text) => (!fits_a_block(text)).then(|| scalar(text)),
            Self::List(items) => {
                Some(format!("[{}]", joined(items.iter().map(Self::flow).collect())?))
            }
            Self::Map(map) => Some(format!("{{{}}}", joined(map.0.iter().map(pair).collect())?)),
        }
    }
}

fn indented(line: &str) -> String {
    if line.is_empty() { String::new() } else { format!("  {line}") }
}

/// Characters that YAML refuses, or takes for line breaks.
fn needs_escape(letter: char) -> bool {
    is_disruptive(letter)
        || letter.is_control()
        || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(letter)
}

fn fits_a_block(text: &str) -> bool {
    text.trim_end().contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.strip_suffix('\n').unwrap_or(text).ends_with(char::is_whitespace)
        && !text.contains(|letter| letter != '\n' && needs_escape(letter))
}

fn scalar(text: &str) -> String {
    let safe = regex!(r"^[\p{L}$_][\p{L}\p{N} ./_@()'-]*$");
    const NOT_TEXT: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\n' => "\\n".into(),
        _ if needs_escape(letter) => format!("\\U{:08X}", u32::from(letter)),
        _ => letter.into(),
    };
    if text.contains(needs_escape) {
        format!("\"{}\"", text.chars().map(escaped).collect::<String>())
    } else if safe.is_match(text)
        && !text.ends_with(' ')
        && !NOT_TEXT.contains(&&*text.to_lowercase())
    {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

impl From<&Node> for Yaml {
    fn from(node: &Node) -> Self {
        match &node.value {
            Value::Null => Self::bare("null"),
            Value::Scalar(text, Scalar::Text) => Self::Text(text.clone()),
            Value::Scalar(text, _) => Self::bare(text),
            Value::List(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Map(entries) => Self::Map(
                entries.iter().map(|entry| (&entry.key, Self::from(&entry.node))).collect(),
            ),
        }
    }
}

impl From<&str> for Yaml {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Yaml {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Map> for Yaml {
    fn from(map: Map) -> Self {
        Self::Map(map)
    }
}

impl<T: Into<Yaml>> From<Vec<T>> for Yaml {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

#[test]
fn any_text_reads_back_as_it_was_and_no_comment_becomes_data() {
    const PARTS: [&str; 28] = [
        "a", "word", "é", "no", "null", "1.10", " ", " ", "\n", "\n", "\r", "\t", ": ", " #", "- ",
        "'", "\"", "\\", "{{x}}", "[", ",", "|", "---", "$", "\u{85}", "\u{2028}", "\u{0}", "😀",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3_000 {
        let text: String =
            (0..random.usize(..7)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
        let text = text.as_str();
        let nested = vec![Yaml::from(text), Map::of(text, text).into(), vec![text; 9].into()];
        let suite = Map::of("text", text).with("nested", nested);
        let mut commented = Map::of("suite", suite.clone());
        commented.comment([text.to_owned()]);
        let written = commented.document();
        let read = crate::document::yaml::parse(&written, &crate::error::Place::file(""));
        let read = read.unwrap_or_else(|problems| panic!("{problems}\n{written}"));
        assert_eq!(Yaml::from(&read), Map::of("suite", suite).into(), "{written}");
    }
}
