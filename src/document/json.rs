//! JSON to a [`Node`] and back, with numbers as they were typed.
//!
//! serde_json gives no positions, respells numbers, refuses the `NaN` that Python writes, and is slow
//! on long strings in the unoptimised builds that `cargo test` makes.

use super::{
    Entry, MAX_DEPTH, MAX_VALUES, Node, Scalar, Value, report_repeated_keys, too_deep, too_many,
};
use crate::error::{Place, Problem, Problems};

const LOOK_HERE: &str = "look for a missing or stray quote, comma or bracket here";

/// Why a text was refused.
pub(crate) enum Error {
    /// Its message is the cause alone, like "unknown escape".
    Syntax(Problem),
    TooLarge(Problem),
    /// The syntax is sound. Holds the first key that is given twice, and a problem for each.
    RepeatedKeys(String, Problems),
}

impl From<Error> for Problems {
    fn from(error: Error) -> Self {
        match error {
            Error::Syntax(it) => {
                Problem { message: format!("not valid JSON: {}", it.message), ..it }.into()
            }
            Error::TooLarge(problem) => problem.into(),
            Error::RepeatedKeys(_, problems) => problems,
        }
    }
}

/// Parses `source`, which starts at `origin` in its file.
pub(crate) fn parse(source: &str, origin: &Place) -> Result<Node, Problems> {
    Ok(try_parse(source, origin)?)
}

/// Parses a text that is in no file, for a caller that needs no reason why it is not JSON.
pub(crate) fn node_of(text: &str) -> Option<Node> {
    try_parse(text, &Place::file("")).ok()
}

/// Does what [`parse`] does, for a caller that words the error itself.
pub(crate) fn try_parse(source: &str, origin: &Place) -> Result<Node, Error> {
    let mut reader = Reader::new(source, origin);
    let node = reader.value(0)?;
    match (reader.peek(), reader.repeated.take()) {
        (Some(_), _) => Err(reader.unexpected("the end of the value")),
        (None, Some(key)) => Err(Error::RepeatedKeys(key, reader.problems)),
        (None, None) => Ok(node),
    }
}

/// Hands over the items of an array one by one, so that only one is in memory as a tree. Anything
/// else is read as values that follow one another.
pub(crate) fn parse_each(
    source: &str,
    origin: &Place,
    each: &mut dyn FnMut(Node),
) -> Result<(), Problems> {
    let mut reader = Reader::new(source, origin);
    let mut item = |reader: &mut Reader| {
        reader.values = 0;
        reader.value(0).map(&mut *each)
    };
    while let Some(first) = reader.peek() {
        if first == b'[' { reader.sequence(b']', &mut item)? } else { item(&mut reader)? }
    }
    reader.problems.or(())
}

struct Reader<'a> {
    source: &'a str,
    at: usize,
    origin: &'a Place,
    line: usize,
    /// The column of the byte at `counted`, which is on the current line.
    column: usize,
    counted: usize,
    /// In ASCII text, a column is a byte offset and needs no counting.
    is_ascii: bool,
    /// The text has no escape and no line break, so each string ends at the next quote.
    is_plain: bool,
    values: usize,
    /// The first key that is given twice.
    repeated: Option<String>,
    problems: Problems,
}

impl<'a> Reader<'a> {
    fn new(source: &'a str, origin: &'a Place) -> Self {
        let (line, column) = (origin.line.max(1) as usize, origin.column.max(1) as usize);
        Self {
            source,
            at: 0,
            origin,
            line,
            column,
            counted: 0,
            is_ascii: source.is_ascii(),
            is_plain: !source.contains('\\') && !source.contains('\n'),
            values: 0,
            repeated: None,
            problems: Problems::default(),
        }
    }

    fn place(&mut self) -> Place {
        self.column += match self.is_ascii {
            true => self.at - self.counted,
            false => self.source[self.counted..self.at].chars().count(),
        };
        self.counted = self.at;
        self.origin.at(self.line, self.column)
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.source.as_bytes();
        while self.at < bytes.len() {
            match bytes[self.at] {
                b' ' | b'\t' | b'\r' => {}
                b'\n' => (self.line, self.column, self.counted) = (self.line + 1, 1, self.at + 1),
                byte => return Some(byte),
            }
            self.at += 1;
        }
        None
    }

    fn unexpected(&mut self, wanted: &str) -> Error {
        let rest = &self.source[self.at..];
        let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
        let help = if rest.is_empty() {
            "the text is cut short, or a bracket is never closed"
        } else if starts(&["'", "True", "False", "None"]) {
            "this looks like printed Python; write the file with `json.dumps`"
        } else if starts(&["//", "/*", "#"]) {
            "JSON has no comments; remove this one"
        } else if starts(&["```"]) {
            "remove the Markdown code fence"
        } else if starts(&["“", "”"]) {
            "use straight quotes"
        } else if starts(&["<<<<<<<", "=======", ">>>>>>>"]) {
            "resolve the merge conflict"
        } else if starts(&["]", "}"]) && self.source[..self.at].trim_end().ends_with(',') {
            "remove the comma after the last item"
        } else {
            LOOK_HERE
        };
        let found = match rest.chars().next() {
            None => "the end".into(),
            Some(next) if next.is_ascii_graphic() || next.is_alphanumeric() => format!("`{next}`"),
            Some(next) => format!("the character U+{:04X}", u32::from(next)),
        };
        invalid(&self.place(), &format!("expected {wanted}, found {found}"), help)
    }

    fn value(&mut self, depth: usize) -> Result<Node, Error> {
        let first = self.peek();
        let place = self.place();
        self.values += 1;
        let value = match first {
            _ if self.values > MAX_VALUES => return Err(Error::TooLarge(too_many(&place))),
            Some(b'"') => Value::Scalar(self.string(&place)?, Scalar::Text),
            Some(b'[' | b'{') if depth == MAX_DEPTH => {
                return Err(Error::TooLarge(too_deep(&place)));
            }
            Some(b'[') => {
                // A list in a row is usually of passages or assertions.
                let mut items = Vec::with_capacity(if depth == 1 { 8 } else { 0 });
                self.sequence(b']', &mut |reader| {
                    reader.value(depth + 1).map(|item| items.push(item))
                })?;
                Value::List(items)
            }
            Some(b'{') => {
                // The outermost map is usually a row, which has several columns.
                let mut entries = Vec::with_capacity(if depth == 0 { 8 } else { 0 });
                self.sequence(b'}', &mut |reader| {
                    reader.entry(depth + 1).map(|entry| entries.push(entry))
                })?;
                if let Some(key) = report_repeated_keys(&entries, &mut self.problems) {
                    self.repeated.get_or_insert_with(|| key.into());
                }
                Value::Map(entries)
            }
            _ => self.word()?,
        };
        Ok(Node { value, place })
    }

    /// Reads from an opening bracket to `close`, with `item` between the commas.
    fn sequence(
        &mut self,
        close: u8,
        item: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.at += 1;
        if self.peek() != Some(close) {
            item(self)?;
            while self.peek() == Some(b',') {
                self.at += 1;
                item(self)?;
            }
            if self.peek() != Some(close) {
                return Err(self.unexpected(&format!("`,` or `{}`", char::from(close))));
            }
        }
        self.at += 1;
        Ok(())
    }

    fn entry(&mut self, depth: usize) -> Result<Entry, Error> {
        let Some(b'"') = self.peek() else {
            return Err(self.unexpected("a key in double quotes"));
        };
        let place = self.place();
        let key = self.string(&place)?;
        let Some(b':') = self.peek() else { return Err(self.unexpected("`:`")) };
        self.at += 1;
        Ok(Entry { key, place, node: self.value(depth)? })
    }

    fn word(&mut self) -> Result<Value, Error> {
        let (bytes, mut end) = (self.source.as_bytes(), self.at);
        let last = bytes.len().min(self.at + LONGEST_NUMBER);
        while end < last
            && matches!(bytes[end], b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'+' | b'-' | b'.')
        {
            end += 1;
        }
        let word = &self.source[self.at..end];
        let value = match word {
            // pandas marks a missing value with NaN.
            "null" | "NaN" => Value::Null,
            "true" | "false" => Value::Scalar(word.into(), Scalar::Bool),
            "Infinity" | "-Infinity" => Value::Scalar(word.into(), Scalar::Number),
            _ if is_number(word) => Value::Scalar(word.into(), Scalar::Number),
            _ => return Err(self.unexpected("a value")),
        };
        self.at += word.len();
        Ok(value)
    }

    /// Reads the string whose opening quote is at `place`.
    fn string(&mut self, place: &Place) -> Result<String, Error> {
        let rest = &self.source[self.at + 1..];
        if self.is_plain
            && let Some(end) = rest.find('"')
        {
            self.at += end + 2;
            return Ok(rest[..end].to_owned());
        }
        let Some(raw) = before_closing_quote(rest).filter(|raw| !raw.contains('\n')) else {
            let help = "close it on this line, and write a line break in it as `\\n`";
            return Err(invalid(place, "this string is never closed", help));
        };
        let text = unescape(raw);
        self.at += 1 + text.as_ref().map_or_else(|&fault| fault, |_| raw.len() + 1);
        text.map_err(|_| invalid(&self.place(), "unknown escape", "write a backslash as `\\\\`"))
    }
}

/// Far more digits than any number has, so that an endless word is refused at once.
const LONGEST_NUMBER: usize = 10_000;

/// Follows JSON's grammar, which has no `+1`, `007`, `.5` or `1.`.
fn is_number(word: &str) -> bool {
    fn after_digits(mut bytes: &[u8]) -> Option<&[u8]> {
        let length = bytes.len();
        while let [b'0'..=b'9', rest @ ..] = bytes {
            bytes = rest;
        }
        (bytes.len() < length).then_some(bytes)
    }
    let mut rest = match word.as_bytes() {
        [b'-', b'0', rest @ ..] | [b'0', rest @ ..] => Some(rest),
        [b'-', whole @ ..] | whole => after_digits(whole),
    };
    if let Some([b'.', fraction @ ..]) = rest {
        rest = after_digits(fraction);
    }
    if let Some([b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..]) = rest {
        rest = after_digits(exponent);
    }
    matches!(rest, Some([]))
}

fn before_closing_quote(text: &str) -> Option<&str> {
    let mut from = 0;
    loop {
        let before = &text[..from + text[from..].find('"')?];
        if (before.len() - before.trim_end_matches('\\').len()).is_multiple_of(2) {
            return Some(before);
        }
        from = before.len() + 1;
    }
}

/// The text of a string, or the offset of a bad escape.
fn unescape(raw: &str) -> Result<String, usize> {
    let unit = |text: &str| {
        let digits =
            text.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut text = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some(at) = rest.find('\\') {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let fault = raw.len() - rest.len();
        let (character, length) = match rest.as_bytes().get(1) {
            Some(&same @ (b'"' | b'\\' | b'/')) => (char::from(same), 2),
            Some(b'n') => ('\n', 2),
            Some(b't') => ('\t', 2),
            Some(b'r') => ('\r', 2),
            Some(b'b') => ('\u{8}', 2),
            Some(b'f') => ('\u{c}', 2),
            _ => {
                let first = unit(rest).ok_or(fault)?;
                let second = std::iter::once_with(|| unit(&rest[6..])).flatten();
                match char::decode_utf16(std::iter::once(first).chain(second)).next() {
                    Some(Ok(character)) => (character, 6 * character.len_utf16()),
                    // Half a surrogate pair, as is left when an output is cut inside an emoji.
                    _ => (char::REPLACEMENT_CHARACTER, 6),
                }
            }
        };
        text.push(character);
        rest = &rest[length..];
    }
    text.push_str(rest);
    Ok(text)
}

fn invalid(place: &Place, cause: &str, help: &str) -> Error {
    Error::Syntax(Problem::at(place, cause).help(help))
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    if text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        return ["\"", text, "\""].concat();
    }
    serde_json::Value::from(text).to_string()
}

/// Compact JSON. A number that JSON cannot spell as it was typed (`007`) becomes a string.
pub(crate) fn write(node: &Node) -> String {
    let joined = |parts: Vec<String>| parts.join(",");
    match &node.value {
        Value::Null => "null".into(),
        Value::Scalar(text, Scalar::Bool) => text.to_lowercase(),
        Value::Scalar(text, Scalar::Number) if is_number(text) => text.clone(),
        Value::Scalar(text, _) => quoted(text),
        Value::List(items) => format!("[{}]", joined(items.iter().map(write).collect())),
        Value::Map(entries) => {
            let member = |entry: &Entry| format!("{}:{}", quoted(&entry.key), write(&entry.node));
            format!("{{{}}}", joined(entries.iter().map(member).collect()))
        }
    }
}
