//! A file in which git has left conflict markers.

pub(super) fn is_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker))
}

/// The text with each conflict resolved for our side, and for theirs. `None` if the markers are not as
/// git writes them.
pub(super) fn sides(text: &str) -> Option<[String; 2]> {
    #[derive(Clone, Copy, PartialEq)]
    enum Within {
        Both,
        Ours,
        Base,
        Theirs,
    }
    let (mut within, mut sides) = (Within::Both, [String::new(), String::new()]);
    for line in text.lines() {
        within = match (line.bytes().next().filter(|_| is_marker(line)), within) {
            (Some(b'<'), Within::Both) => Within::Ours,
            (Some(b'|'), Within::Ours) => Within::Base,
            (Some(b'='), Within::Ours | Within::Base) => Within::Theirs,
            (Some(b'>'), Within::Theirs) => Within::Both,
            // The base of a criss-cross merge may hold conflicts of its own.
            (Some(_), Within::Base) => Within::Base,
            (Some(_), _) => return None,
            (None, _) => within,
        };
        for (side, own) in sides.iter_mut().zip([Within::Ours, Within::Theirs]) {
            if !is_marker(line) && (within == own || within == Within::Both) {
                side.extend([line, "\n"]);
            }
        }
    }
    (within == Within::Both).then_some(sides)
}
