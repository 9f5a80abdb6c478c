//! `citations`: the output cites something, and nothing that it was not given.

use std::collections::BTreeSet;

use super::common::{Check, Finding};
use crate::case::{Case, Digest, Reply};
use crate::document::json::quoted;
use crate::error::Problems;
use crate::metric::Declaration;
use crate::metric::excerpt::excerpt;
use crate::pattern::Expression;
use crate::setting::{OneOrMany, section};

section! {
    pub(super) struct Options {
        /// Ids or addresses that may be cited besides the reply's contexts.
        pages: Option<OneOrMany<String>>,
        /// A regular expression whose first group is a citation, in place of `[id]` and links.
        pattern: Option<Expression>,
    }
}

pub(super) struct Citations {
    pages: BTreeSet<String>,
    pattern: Option<Expression>,
}

impl Citations {
    pub fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let Options { pages, pattern } = declaration.options()?;
        Ok(Self { pages: pages.into_iter().flat_map(|OneOrMany(pages)| pages).collect(), pattern })
    }
}

impl Check for Citations {
    const NAME: &str = "citations";

    fn settings(&self) -> String {
        let mut settings = String::new();
        if !self.pages.is_empty() {
            let mut digest = Digest::default();
            self.pages.iter().fold(&mut digest, |digest, page| digest.add(page));
            settings += &format!(" pages={:012x}", digest.finish());
        }
        if let Some(pattern) = &self.pattern {
            settings += &format!(" pattern={}", quoted(pattern.as_str()));
        }
        settings
    }

    fn examine(&self, _: &Case, reply: &Reply, output: &str) -> Result<Finding, String> {
        let ids = || reply.contexts.iter().filter_map(|context| context.id());
        // Where ids are numbers, `[1]` is an id, so a made-up id cannot pass as a position.
        let has_numeric_id = ids().any(|id| id.parse::<u64>().is_ok());
        let positions = if has_numeric_id { 0 } else { reply.contexts.len() };
        let sources = Sources { pages: &self.pages, ids: ids().collect(), positions };
        let mut cited = BTreeSet::new();
        match &self.pattern {
            Some(pattern) => cited.extend(
                (pattern.compiled().captures_iter(output))
                    .filter_map(|found| found.iter().skip(1).flatten().next().or(found.get(0)))
                    .map(|citation| citation.as_str().trim()),
            ),
            None => {
                let with_addresses =
                    ids().chain(self.pages.iter().map(String::as_str)).any(is_address);
                each_citation(output, with_addresses, |citation| _ = cited.insert(citation));
            }
        }
        Ok(match cited.iter().find(|citation| !sources.know_all(citation)) {
            Some(unknown) => Finding::no(format!(
                "the output cites `{}`, which is neither one of its {} contexts nor in `pages`",
                excerpt(unknown),
                reply.contexts.len()
            )),
            None if cited.is_empty() => Finding::no("the output has no citation"),
            None => Finding::yes("each citation names a context or a known page"),
        })
    }
}

/// What one reply may cite.
struct Sources<'a> {
    pages: &'a BTreeSet<String>,
    ids: BTreeSet<&'a str>,
    /// The contexts may be cited by number, from 1 to this.
    positions: usize,
}

impl Sources<'_> {
    /// An id may hold a comma, so the whole citation is tried before its parts.
    fn know_all(&self, citation: &str) -> bool {
        self.know(citation) || citation.split([',', ';']).all(|part| self.know(part.trim()))
    }

    fn know(&self, citation: &str) -> bool {
        let is_position =
            |text: &str| text.parse().is_ok_and(|n| (1..=self.positions).contains(&n));
        let is_name = |name: &str| self.ids.contains(name) || self.pages.contains(name);
        let is_source = |text: &str| {
            is_name(text)
                || is_position(text)
                || text.split_once('#').is_some_and(|(page, _section)| is_name(page))
                || text
                    .split_once(['-', '–'])
                    .is_some_and(|(a, b)| is_position(a) && is_position(b))
        };
        is_source(citation) || unlabelled(citation).is_some_and(is_source)
    }
}

/// `x` from `^x`, `source: x` or `Doc x`.
fn unlabelled(citation: &str) -> Option<&str> {
    const LABELS: [&str; 6] = ["source", "sources", "doc", "document", "context", "ref"];
    citation.strip_prefix('^').or_else(|| {
        let (label, rest) = citation.split_once([':', ' '])?;
        LABELS.iter().any(|known| label.eq_ignore_ascii_case(known)).then(|| rest.trim())
    })
}

fn is_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

/// Visits what stands in square brackets and the targets of Markdown links, outside of code.
fn each_citation<'a>(text: &'a str, with_addresses: bool, mut visit: impl FnMut(&'a str)) {
    let bytes = text.as_bytes();
    let (mut at, mut opened) = (0, None);
    // Once a closing mark is known to be missing, the text is not searched for it again.
    let (mut code_may_close, mut link_may_close) = (true, true);
    while at < bytes.len() {
        match bytes[at..] {
            [b'`', ..] if code_may_close => {
                let fence = if text[at..].starts_with("```") { "```" } else { "`" };
                match text[at + fence.len()..].find(fence) {
                    Some(length) => at += length + 2 * fence.len() - 1,
                    None => code_may_close = false,
                }
            }
            [b'[', ..] => opened = Some(at + 1),
            [b'\n', ..] => opened = None,
            [b']', b'(', ..] if link_may_close && opened.is_some() => match link(&text[at + 2..]) {
                Some(link) => {
                    visit(link.split_whitespace().next().unwrap_or_default());
                    (at, opened) = (at + 2 + link.len(), None);
                }
                None => {
                    link_may_close = false;
                    continue;
                }
            },
            [b']', ..] => match opened.take().map(|start| text[start..at].trim()) {
                // Task-list boxes and ellipses are not citations.
                None | Some("" | "x" | "..." | "…") => {}
                Some(citation) => visit(citation),
            },
            [b'h', b't', ..] if with_addresses && opened.is_none() && is_address(&text[at..]) => {
                let ends = |c: char| c.is_whitespace() || matches!(c, '<' | '>' | '"' | '[');
                let address = text[at..].split(ends).next().unwrap_or_default();
                let is_stray = |c| ".,;:!?*'。".contains(c) || (c == ')' && !address.contains('('));
                visit(address.trim_end_matches(is_stray));
                at += address.len() - 1;
            }
            _ => {}
        }
        at += 1;
    }
}

/// The text before the `)` that closes a link. The address may hold brackets of its own.
fn link(text: &str) -> Option<&str> {
    let mut depth = 1;
    let end = text.bytes().position(|byte| {
        depth += i64::from(byte == b'(') - i64::from(byte == b')');
        depth == 0
    });
    end.map(|end| &text[..end])
}
