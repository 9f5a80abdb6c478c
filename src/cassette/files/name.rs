//! The name of a case's file.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

pub(super) const ENDING: &str = ".cassette";

/// With its ending. Two ids never share one, even where letter case is ignored.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::cassette) struct FileName(pub Arc<str>);

impl FileName {
    /// The id itself if every system allows that, or else its plain part and a hash.
    pub fn of_case(id: &str) -> Self {
        const LONGEST: usize = 64;
        let plain = |it: char| match it.to_ascii_lowercase() {
            it @ ('a'..='z' | '0'..='9' | '_') => it,
            _ => '-',
        };
        let stem: String = id.chars().take(LONGEST).map(plain).collect();
        let stem = stem.trim_start_matches('-');
        // Windows reserves these, whatever follows a dot.
        let is_device = ["con", "prn", "aux", "nul", "com", "lpt"]
            .contains(&stem.strip_suffix(|it: char| it.is_ascii_digit()).unwrap_or(stem));
        Self(match stem == id && !id.is_empty() && !is_device {
            true => format!("{id}{ENDING}").into(),
            false => format!("{stem}+{:016x}{ENDING}", xxh3_64(id.as_bytes())).into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_id_gets_a_safe_name_of_its_own() {
        assert_eq!(&*FileName::of_case("refund-2").0, "refund-2.cassette");
        let long = "a".repeat(300);
        let ids =
            ["a", "A", "a/b", "a-b", "../a", "", "-", "é", "è", "nul", "com1", &long, &long[1..]];
        let names: HashSet<_> = ids.iter().map(|id| FileName::of_case(id).0).collect();
        assert_eq!(names.len(), ids.len());
        for name in names {
            let stem = name.strip_suffix(ENDING).unwrap();
            let is_safe = |it: char| matches!(it, 'a'..='z' | '0'..='9' | '-' | '_' | '+');
            assert!(stem.chars().all(is_safe) && stem.len() < 100, "{name}");
            assert!(!["", "nul", "com1"].contains(&stem) && !stem.starts_with('-'), "{name}");
        }
    }
}
