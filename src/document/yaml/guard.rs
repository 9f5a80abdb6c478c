//! What must be refused before serde_yaml sees it.

use std::collections::{HashMap, HashSet};

use regex::regex;
use serde::de::{Deserialize, DeserializeSeed, IgnoredAny};

use super::explain;
use super::lines::Lines;
use super::shape::{Budget, ShapeOf};
use crate::document::MAX_DEPTH;
use crate::error::Problem;

const MAX_LINE: usize = 1 << 20;

pub(super) fn check(lines: &mut Lines) -> Result<(), Problem> {
    if let Some(long) = lines.source.split('\n').find(|line| line.len() > MAX_LINE) {
        let place = lines.place_at(lines.offset_of(long).unwrap_or(0));
        return Err(Problem::at(&place, "this line is longer than 1 MiB")
            .help("break it up, or keep such data in a JSONL file"));
    }
    check_brackets(lines)?;
    check_anchors(lines)
}

/// libyaml takes time quadratic in the number of open brackets, and reads a whole document before
/// its depth can be checked. Brackets inside text open nothing, so a high count is confirmed by
/// parsing the text up to that point.
fn check_brackets(lines: &mut Lines) -> Result<(), Problem> {
    let source = lines.source;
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

/// What looks like an anchor or an alias, and may be text or a comment.
struct Mark<'a> {
    offset: usize,
    /// The number of its document, and its name.
    name: (usize, &'a str),
    is_alias: bool,
}

/// Once an anchor is defined twice, serde_yaml can give its aliases the value of a later anchor.
fn check_anchors(lines: &mut Lines) -> Result<(), Problem> {
    /// Each mark that the parser confirms takes a pass. Those after so many are taken to be real.
    const MOST_PASSES: usize = 50;
    let suspects = suspects(lines);
    let mut definitions: HashMap<_, Vec<usize>> = HashMap::new();
    let mut rest = suspects.as_slice();
    for pass in 0.. {
        let is_defined_twice =
            |mark: &Mark| definitions.get(&mark.name).is_some_and(|it| it.len() > 1);
        let mut open = rest.iter().filter(|mark| !mark.is_alias || is_defined_twice(mark));
        let real = if pass < MOST_PASSES { first_real(open.collect(), lines) } else { open.next() };
        let Some(mark) = real else { break };
        let offsets = definitions.entry(mark.name).or_default();
        if mark.is_alias {
            let (name, first) = (mark.name.1, lines.place_at(offsets[0]));
            let message = format!("`&{name}` is defined twice, first at {first}");
            return Err(
                Problem::at(&lines.place_at(offsets[1]), message).help("rename one of them")
            );
        }
        offsets.push(mark.offset);
        rest = &rest[rest.partition_point(|later| later.offset <= mark.offset)..];
    }
    Ok(())
}

/// The marks of each name that seems to be used after its second definition.
fn suspects<'a>(lines: &Lines<'a>) -> Vec<Mark<'a>> {
    let source = lines.source;
    let anchor_or_alias = regex!(r"(?m)(?:[:-] +|[\[,] *|^ *)([&*])([0-9A-Za-z_-]+)([ ,\]}]|$)");
    if !source.contains('&') || !source.contains('*') {
        return Vec::new();
    }
    let (mut marks, mut document) = (Vec::new(), 0);
    let (mut definitions, mut suspect) = (HashMap::<_, usize>::new(), HashSet::new());
    let marked = |line: &&str| line.contains('&') || line.contains('*') || line.starts_with("---");
    for line in source.split('\n').filter(marked) {
        document += usize::from(line.starts_with("---"));
        let mut from = 0;
        while let Some(found) = anchor_or_alias.captures_at(line, from) {
            let [sign, name, after] = found.extract().1;
            let offset = lines.offset_of(sign).unwrap_or(0);
            from = offset - lines.offset_of(line).unwrap_or(0) + 1 + name.len();
            let (name, is_alias) = ((document, name), sign == "*");
            let count = definitions.entry(name).or_default();
            if is_alias || after.trim().is_empty() {
                *count += usize::from(!is_alias);
                suspect.extend((is_alias && *count > 1).then_some(name));
                marks.push(Mark { offset, name, is_alias });
            }
        }
    }
    marks.retain(|mark| suspect.contains(&mark.name));
    marks
}

/// The first of `marks` that is neither text nor a comment. YAML allows an `@` only in those, so
/// with one in the place of each mark, the parser stops at it.
fn first_real<'m, 'a>(marks: Vec<&'m Mark<'a>>, lines: &Lines) -> Option<&'m Mark<'a>> {
    let (mut masked, mut done) = (String::new(), 0);
    for mark in &marks {
        masked.extend([&lines.source[done..mark.offset], "@"]);
        done = mark.offset + 1;
    }
    masked += lines.source.get(done..).filter(|_| !marks.is_empty())?;
    let read = serde_yaml::Deserializer::from_str(&masked)
        .try_for_each(|document| IgnoredAny::deserialize(document).map(drop));
    let stop = read.err()?.location()?;
    let offset = lines.offset_at(stop.line(), stop.column());
    marks.into_iter().find(|mark| mark.offset == offset || mark.offset == stop.index())
}
