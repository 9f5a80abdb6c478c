//! Markdown files as a corpus, with a passage for each section or for each file.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use regex::regex;

use super::format::Format;
use super::sink::Sink;
use super::text::{MAX_YAML, read_whole};
use crate::disk::{is_hidden, without_dots};
use crate::document::{Node, yaml};
use crate::error::{Place, Problems, portable};

pub(super) fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdx"].iter().any(|it| extension.eq_ignore_ascii_case(it))
}

/// The Markdown files at any depth, in sorted order. Links to folders are not followed, as they may form a circle.
pub(super) fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let (path, kind) = entry.and_then(|entry| Ok((entry.path(), entry.file_type()?)))?;
        match kind.is_dir() {
            _ if is_hidden(&path) || path.ends_with("node_modules") => {}
            true => paths.extend(files_in(&path)?),
            false => paths.extend(is_markdown(&path).then_some(path)),
        }
    }
    paths.sort();
    Ok(paths)
}

/// A passage's id is its file's path from `root`, and the anchor of its heading.
pub(super) fn read(
    root: &Path,
    path: &Path,
    format: Format,
    sink: &mut Sink,
) -> Result<(), Problems> {
    let (text, file) = (read_whole(path, MAX_YAML)?, Place::file(path));
    let name = portable(without_dots(path).strip_prefix(without_dots(root)).unwrap_or(path));
    let front = regex!(
        r"\A(?:---[ \t]*\n((?:\S.*\n(?:.*\n)*?)??)(?:---|\.\.\.)|\+\+\+\n(?:.*\n)*?\+\+\+)[ \t]*\n"
    );
    let front = front.captures(&text);
    let (skipped, body) = text.split_at(front.as_ref().map_or(0, |it| it[0].len()));
    let keys = front.and_then(|it| Some(yaml::parse(&format!("\n{}", it.get(1)?.as_str()), &file)));
    // Site generators accept more than our YAML does, which matters only if the suite reads it.
    let is_read = sink.columns.named().any(|column| column.value.starts_with("front_matter"));
    let keys =
        keys.filter(|keys| is_read || keys.is_ok()).transpose()?.unwrap_or(Node::null(&file));
    let sections = match format {
        Format::Document => vec![Section { lines: body.lines().collect(), ..Section::default() }],
        _ => sections(body),
    };
    let mut trail: Vec<(usize, &str)> =
        keys.text_at("title").map(|it| (0, it)).into_iter().collect();
    let mut ids = HashSet::new();
    for Section { level, heading, line, lines } in sections {
        let mut id = name.clone();
        if level > 0 {
            let (heading, anchor) = with_anchor(heading);
            trail.retain(|&(above, text)| above < level && text != heading);
            trail.push((level, heading));
            id = format!("{name}#{anchor}");
            for copy in 1.. {
                if ids.insert(id.clone()) {
                    break;
                }
                id = format!("{name}#{anchor}-{copy}");
            }
        }
        let (own, place) = (lines.join("\n"), file.at(skipped.lines().count() + line + 1, 0));
        if !own.trim().is_empty() {
            let parts: Vec<_> = trail.iter().map(|it| it.1).chain([own.trim()]).collect();
            let texts = [("id", id), ("text", parts.join("\n")), ("path", name.clone())];
            let columns = texts.map(|(key, text)| (key, Node::text(text, place.clone())));
            sink.row(Node::map(columns.into_iter().chain([("front_matter", keys.clone())]), place));
        }
    }
    Ok(())
}

/// A heading and what follows it, up to the next of any level. Level 0 is the start of the file.
#[derive(Default)]
struct Section<'a> {
    level: usize,
    heading: &'a str,
    /// How many lines come before it.
    line: usize,
    lines: Vec<&'a str>,
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let opening = regex!(r"^[ \t>]*(?:(?:[-*+]|[0-9]+[.)]) +)?(?:(`{3,})[^`]*$|(~{3,})|(<!--))");
    let marked = regex!(r"^ {0,3}(#{1,6})[ \t]+(.+?)(?:[ \t]+#+)?[ \t]*$");
    let underline = regex!(r"^ {0,3}(?:=+|-+)[ \t]*$");
    let other_block = regex!(r"^(?:$|[ \t]|[-*+] |[0-9]+[.)] |[>|<]|```|~~~|---)");
    let (mut sections, mut open) = (Vec::new(), Section::default());
    // The marker that opened the code block or the comment that the line is in, if any.
    let mut fence: Option<&str> = None;
    for (number, line) in text.lines().enumerate() {
        let heading = match (fence, marked.captures(line), &open.lines[..]) {
            (Some(_), ..) => None,
            (_, Some(found), _) => {
                Some(found.extract()).map(|(_, [marks, text])| (marks.len(), text))
            }
            (_, _, [before @ .., last])
                if underline.is_match(line)
                    && before.last().is_none_or(|it| it.trim().is_empty())
                    && !other_block.is_match(last) =>
            {
                open.lines.pop().map(|text| (if line.contains('=') { 1 } else { 2 }, text.trim()))
            }
            _ => None,
        };
        if let Some((level, heading)) = heading {
            let next = Section { level, heading, line: number, lines: Vec::new() };
            sections.push(std::mem::replace(&mut open, next));
            continue;
        }
        open.lines.push(line);
        let bare = line.trim_matches([' ', '\t', '>']);
        fence = match fence {
            Some(mark) if bare.starts_with(mark) && bare.trim_matches(['`', '~']).is_empty() => {
                None
            }
            Some(mark) => Some(mark),
            None => opening.captures(line).map(|found| found.extract::<1>().1[0]),
        }
        .filter(|mark| *mark != "<!--" || !line.contains("-->"));
    }
    sections.push(open);
    sections
}

/// The heading's words, and its anchor: the one that it names as `{#id}`, or else GitHub's.
fn with_anchor(heading: &str) -> (&str, String) {
    if let Some((words, id)) = heading.strip_suffix('}').and_then(|it| it.rsplit_once("{#")) {
        return (words.trim_end(), id.into());
    }
    let words = regex!(r"\]\([^)]*\)|[^\w\- ]").replace_all(heading, "");
    (heading, words.to_lowercase().replace(' ', "-"))
}
