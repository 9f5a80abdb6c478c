//! The `.env` files from which a program or a function may load its keys.

use std::path::{Path, PathBuf};

use crate::disk::absolute;

/// These are opened by name. A folder may hold many suites, each of which would list it again.
const USUAL: &str = ".env .envrc .env.local .env.dev .env.development .env.development.local \
    .env.test .env.test.local .env.testing .env.ci .env.staging .env.prod .env.production \
    .env.production.local .env.secret .env.secrets local.env dev.env test.env prod.env keys.env \
    secrets.env";

/// The `.env` files in `folder` and above it, up to the top of its repository. The nearest come first.
pub(super) fn files_above(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in absolute(folder).iter().flat_map(|it| it.ancestors()) {
        // `.env` may be a virtual environment, or a pipe that a password manager serves.
        files.extend(USUAL.split(' ').map(|name| folder.join(name)).filter(|it| it.is_file()));
        if folder.join(".git").exists() {
            break;
        }
    }
    files
}

/// Names and values, as the dotenv libraries and shells read them. A line that is commented out
/// counts too, since an agent may print the file.
pub(super) fn variables(mut text: &str) -> Vec<(&str, String)> {
    let mut variables = Vec::new();
    while !text.is_empty() {
        let (line, mut rest) = text.split_once('\n').unwrap_or((text, ""));
        if let Some((name, value)) = line.split_once(['=', ':']) {
            let name = name.trim_end().rsplit([' ', '\t', '#', '\u{feff}']).next().unwrap_or(name);
            let start = line.len() - value.trim_start().len();
            let (value, length) = quoted(&text[start..]).unwrap_or_else(|| (bare(value), 0));
            // A quote that was left open must not swallow the variables after it.
            if value.starts_with("-----") {
                rest = &text[line.len().max(start + length)..];
            }
            variables.push((name, value));
        }
        text = rest;
    }
    variables
}

fn bare(value: &str) -> String {
    let comment = [" #", "\t#"].iter().filter_map(|mark| value.find(mark)).min();
    value[..comment.unwrap_or(value.len())].trim().trim_start_matches(['"', '\'']).into()
}

/// The value that `text` starts with, if it is in quotes, and its length as written. Only a key in PEM
/// form runs over several lines.
fn quoted(text: &str) -> Option<(String, usize)> {
    let mut letters = text.char_indices();
    let (_, quote) = letters.next().filter(|(_, it)| matches!(it, '"' | '\'' | '`'))?;
    let mut value = String::new();
    while let Some((at, letter)) = letters.next() {
        match letter {
            _ if letter == quote => return Some((value, at + 1)),
            '\n' if !value.starts_with("-----") => return None,
            '\r' => {}
            '\\' if quote == '"' => match letters.next()?.1 {
                'n' => value.push('\n'),
                escaped @ ('"' | '\\' | '$') => value.push(escaped),
                other => value.extend(['\\', other]),
            },
            _ => value.push(letter),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_as_people_write_it() {
        let text = "\u{feff}A=1\r\nexport B = \"two \\\"2\\\"\" # note\n\n# C='3#3'\nD: 4#4 # note\n\
                    E=\"-----x\r\ny==\n-----\"\nF=\"open\nG=";
        let expected = [
            ("A", "1"),
            ("B", "two \"2\""),
            ("C", "3#3"),
            ("D", "4#4"),
            ("E", "-----x\ny==\n-----"),
            ("F", "open"),
            ("G", ""),
        ];
        assert_eq!(variables(text), expected.map(|(name, value)| (name, value.to_owned())));
    }
}
