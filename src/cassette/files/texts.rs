//! Long texts, such as a prompt. Each is stored once, in a file that is named by its hash.
//!
//! Whether a text is stored apart depends on its length alone, so no case's file depends on another's.

use xxhash_rust::xxh3::xxh3_128;

pub(super) const FOLDER: &str = "texts";
pub(super) const ENDING: &str = ".txt";
const SHORTEST: usize = 600;

pub(super) struct Text<'a> {
    pub name: String,
    pub content: &'a str,
}

/// The long JSON strings in a request's body, with their quotes, and its tools as one text.
pub(super) fn long_texts(body: &[u8]) -> Vec<Text<'_>> {
    let lines = str::from_utf8(body).unwrap_or_default().split('\n');
    let texts = lines.filter(|line| line.len() >= SHORTEST).flat_map(|line| {
        let tools = line.strip_prefix("  \"tools\": ").map(|it| it.trim_end_matches(','));
        tools.filter(|it| it.starts_with('[')).map_or_else(|| strings(line), |it| vec![it])
    });
    let texts = texts.filter(|it| it.len() >= SHORTEST && !it.contains('\r'));
    texts.map(|content| Text { name: name_of(content), content }).collect()
}

fn strings(line: &str) -> Vec<&str> {
    let is_escaped = |at: usize| (at - line[..at].trim_end_matches('\\').len()) % 2 == 1;
    let quotes: Vec<_> =
        line.match_indices('"').map(|it| it.0).filter(|&at| !is_escaped(at)).collect();
    quotes.chunks_exact(2).map(|pair| &line[pair[0]..=pair[1]]).collect()
}

pub(super) fn name_of(content: &str) -> String {
    format!("{:020x}", xxh3_128(content.as_bytes()) >> 48)
}

pub(super) fn is_name(name: &str) -> bool {
    name.len() == 20 && name.bytes().all(|it| it.is_ascii_hexdigit())
}

/// A line break follows each `\n`, for the reader's sake.
pub(super) fn write(content: &str) -> String {
    content.replace("\\n", "\\n\n") + "\n"
}

pub(super) fn read(file: &str) -> String {
    file.lines().collect()
}
