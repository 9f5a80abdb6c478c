//! Markdown and HTML as a page shows them.

use std::sync::LazyLock;

use regex::{Captures, Regex, regex};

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
