//! Markdown and HTML as a page shows them.

use std::sync::LazyLock;

use regex::{Captures, Regex, regex};

use super::chars;

/// The elements that part the words around them.
const BLOCKS: &str = "blockquote br dd div dt h1 h2 h3 h4 h5 h6 hr li p td th tr";

/// `text` without the targets of its links, its tags, escapes and marks of quotation, if it has any.
pub(super) fn rendered(text: &str) -> Option<String> {
    let link = regex!(r"\[([^\[\]]*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])");
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"\\(?<escaped>[[:punct:]])|&(?<entity>#?[[:alnum:]]+);|~~|(?m:^ *>[> ]*)",
            r"|</?(?<tag>[[:alpha:]][[:alnum:]]*)(?:[[:space:]/][^<>]*)?>",
        ))
        .expect("a valid pattern")
    });
    if !text.contains(['[', '\\', '&', '~', '<', '>']) {
        return None;
    }
    let unlinked = link.replace_all(text, "$1");
    let shown = MARK.replace_all(&unlinked, |mark: &Captures<'_>| {
        let part = |name| mark.name(name).map(|it| it.as_str());
        let is_block = |tag: &str| BLOCKS.split(' ').any(|it| it.eq_ignore_ascii_case(tag));
        match (part("entity"), part("tag")) {
            (Some(name), _) => entity(name).map_or_else(|| mark[0].to_owned(), String::from),
            (_, Some(tag)) if is_block(tag) => " ".to_owned(),
            _ => part("escaped").unwrap_or_default().to_owned(),
        }
    });
    (shown != text).then(|| shown.into_owned())
}

/// The character of a number, or of a name for a space or a mark of punctuation.
fn entity(name: &str) -> Option<char> {
    Some(match name {
        "nbsp" | "ensp" | "emsp" | "thinsp" => ' ',
        "shy" => '\u{ad}',
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" | "ldquo" | "rdquo" => '"',
        "apos" | "lsquo" | "rsquo" => '\'',
        "ndash" | "mdash" => '-',
        _ => {
            let number = name.strip_prefix('#')?;
            let (digits, radix) =
                number.strip_prefix(['x', 'X']).map_or((number, 10), |it| (it, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
        }
    })
}

/// Removes Markdown's marks of emphasis and code, if `text` has any. `2*3`, `snake_case`, a bullet
/// and a code fence stay as they are.
pub(super) fn without_emphasis(text: &str) -> Option<String> {
    const MARKS: [char; 3] = ['*', '_', '`'];
    // Emphasis needs a mark at either end.
    let is_paired = |mark: &char| {
        text.split_once(*mark)
            .is_some_and(|(_, rest)| rest.trim_start_matches(*mark).contains(*mark))
    };
    let marks: Vec<char> = MARKS.into_iter().filter(is_paired).collect();
    if marks.is_empty() {
        return None;
    }
    let (mut kept, mut at) = (String::with_capacity(text.len()), 0);
    while let Some(start) = text[at..].find(marks.as_slice()).map(|offset| at + offset) {
        let mark = char::from(text.as_bytes()[start]);
        let end = text.len() - text[start..].trim_start_matches(mark).len();
        let sides = [chars::last(&text[..start]), chars::first(&text[end..])];
        let is_between = |class: fn(char) -> bool| sides.iter().all(|it| class(it.unwrap_or(' ')));
        let is_text = is_between(char::is_whitespace)
            || is_between(char::is_numeric)
            || match mark {
                '`' => end - start >= 3,
                '_' => is_between(chars::is_in_word),
                _ => end - start == 1 && is_between(|c| c.is_ascii_alphanumeric()),
            };
        kept += &text[at..if is_text { end } else { start }];
        at = end;
    }
    kept += &text[at..];
    (kept.len() < text.len()).then_some(kept)
}
