//! What must be refused before serde_yaml sees it.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::DeserializeSeed;

use super::explain;
use super::lines::Lines;
use super::shape::{Budget, ShapeOf};
use crate::document::MAX_DEPTH;
use crate::error::Problem;

const MAX_LINE: usize = 1 << 20;

pub(super) fn check(source: &str, lines: &mut Lines) -> Result<(), Problem> {
    if let Some(long) = source.split('\n').find(|line| line.len() > MAX_LINE) {
        let place = lines.place_at(lines.offset_of(long).unwrap_or(0));
        return Err(Problem::at(&place, "this line is longer than 1 MiB")
            .help("break it up, or keep such data in a JSONL file"));
    }
    check_brackets(source, lines)?;
    check_anchors(source, lines)
}

/// libyaml takes time quadratic in the number of open brackets, and reads a whole document before
/// its depth can be checked. Brackets inside text open nothing, so a high count is confirmed by
/// parsing the text up to that point.
fn check_brackets(source: &str, lines: &mut Lines) -> Result<(), Problem> {
    let (mut open, mut suspect) = (0_usize, 4 * MAX_DEPTH);
    let has_bracket = |line: &&str| ['[', '{', ']', '}'].iter().any(|&it| line.contains(it));
    for line in source.split('\n').filter(has_bracket) {
        let (mut quote, mut before) = (None, b' ');
        for (at, byte) in line.bytes().enumerate() {
            match (quote, byte) {
                (Some(b'"'), b'"') if before == b'\\' => {}
                (Some(opening), _) => quote = quote.filter(|_| byte != opening),
                (None, b'"' | b'\'') if b" [{,:'".contains(&before) => quote = Some(byte),
                (None, b'#') if before == b' ' => break,
                (None, b'[' | b'{') => open += 1,
                (None, b']' | b'}') => open = open.saturating_sub(1),
                _ => {}
            }
            before = byte;
            if open == suspect {
                check_start(&source[..=lines.offset_of(line).unwrap_or(0) + at], lines)?;
                (open, suspect) = (0, 2 * suspect);
            }
        }
    }
    Ok(())
}

fn check_start(start: &str, lines: &mut Lines) -> Result<(), Problem> {
    let mut budget = Budget::of(start);
    let read = serde_yaml::Deserializer::from_str(start)
        .try_for_each(|document| ShapeOf::new(&mut budget).deserialize(document).map(drop));
    match read {
        Err(error) if budget.fault.is_some() => Err(explain::problem(&error, budget.fault, lines)),
        _ => Ok(()),
    }
}

/// Once an anchor is defined twice, serde_yaml can give its aliases the value of a later anchor.
fn check_anchors(source: &str, lines: &mut Lines) -> Result<(), Problem> {
    static USE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)(?:[:-] +|[\[,] *|^ *)([&*])([0-9A-Za-z_-]+)([ ,\]}]|$)")
            .expect("a valid pattern")
    });
    if !source.contains('&') || !source.contains('*') {
        return Ok(());
    }
    let mut definitions: HashMap<&str, Vec<usize>> = HashMap::new();
    let marked = |line: &&str| line.contains('&') || line.contains('*') || line.starts_with("---");
    for line in source.split('\n').filter(marked) {
        if line.starts_with("---") {
            definitions.clear();
        }
        let mut from = 0;
        while let Some(found) = USE.captures_at(line, from) {
            let [sign, name, after] = found.extract().1;
            let offset = lines.offset_of(sign).unwrap_or(0);
            from = offset - lines.offset_of(line).unwrap_or(0) + 1 + name.len();
            let offsets = definitions.entry(name).or_default();
            if let ("*", &[first, second, ..]) = (sign, offsets.as_slice()) {
                let message =
                    format!("`&{name}` is defined twice, first at {}", lines.place_at(first));
                let help = "rename one of them";
                return Err(Problem::at(&lines.place_at(second), message).help(help));
            } else if sign == "&" && after.trim().is_empty() {
                offsets.push(offset);
            }
        }
    }
    Ok(())
}
