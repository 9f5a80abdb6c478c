//! Whether two English texts disagree in negation. `docs/reference/text.md` states the rule.

use super::chars::is_in_word;

/// The word that opens a reply to a yes/no question.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Particle {
    Yes,
    No,
}

/// What a text affirms or denies, as far as its function words tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Polarity {
    particle: Option<Particle>,
    /// The text is only `yes` or `no`.
    is_bare: bool,
    /// The number of negations, not counting an opening `no`.
    negations: usize,
}

impl Polarity {
    pub fn of(text: &str) -> Self {
        let text = text.to_lowercase();
        let mut words = words(&text).peekable();
        let mut polarity = Self { particle: None, is_bare: false, negations: 0 };
        let (mut second_last, mut last) = ("", "");
        while let Some((word, rest)) = words.next() {
            let next = words.peek().map_or("", |&(word, _)| word);
            if last.is_empty() {
                polarity.particle = particle(word, rest, next);
                polarity.is_bare = polarity.particle.is_some() && next.is_empty();
            }
            let negates = match word {
                "no" if last.is_empty() && polarity.particle.is_some() => false,
                "no" => !abbreviates_number(rest),
                // `not only … but also` affirms, and `whether or not` asks.
                "not" => next != "only" && (second_last, last) != ("whether", "or"),
                // `neither … nor` and `not … nor` say what `not … or` does.
                "nor" => polarity.negations == 0,
                _ => is_negation(word),
            };
            polarity.negations += usize::from(negates);
            (second_last, last) = (last, word);
        }
        polarity
    }

    pub fn disagrees_with(self, other: Self) -> bool {
        let either_is_bare = self.is_bare || other.is_bare;
        match (self.particle, other.particle) {
            (Some(one), Some(another)) if one != another || either_is_bare => one != another,
            // In `No, it does not` the two words are one denial.
            (Some(Particle::No), Some(_)) => self.negations.max(1) != other.negations.max(1),
            _ if either_is_bare => self.denies() != other.denies(),
            _ => self.negations != other.negations,
        }
    }

    fn denies(self) -> bool {
        self.particle == Some(Particle::No) || self.negations > 0
    }
}

/// Whether `text` is `yes` or `no`, in any case and with any punctuation.
pub(crate) fn is_yes_or_no(text: &str) -> bool {
    let word = text.trim_matches(|c| !is_in_word(c));
    word.eq_ignore_ascii_case("yes") || word.eq_ignore_ascii_case("no")
}

const APOSTROPHES: [char; 4] = ['\'', '’', '´', '`'];

/// Whether the rest of a word, which starts `tail`, negates the part that ends `head`, as in `can't`,
/// `cannot`, `without` and `harmless`.
pub(super) fn is_negating_ending(head: &str, tail: &str) -> bool {
    const LONGEST: usize = 12;
    // Markdown may stress the ending, as in `can**not**`.
    let goes_on = |c: &char| c.is_ascii_alphabetic() || APOSTROPHES.contains(c) || *c == '*';
    let ending = tail.chars().take(LONGEST).take_while(goes_on).filter(|&c| c != '*');
    let ending: String = ending.map(|c| c.to_ascii_lowercase()).collect();
    let letters = head.bytes().rev().take(LONGEST).take_while(u8::is_ascii_alphabetic).count();
    if ending.is_empty() || letters == 0 {
        return false;
    }
    let start = head[head.len() - letters..].to_ascii_lowercase();
    matches!(stem(&ending), "less" | "lessly" | "lessness")
        || (!is_negation(&start) && is_negation(&(start + &ending)))
}

/// Each word, with any apostrophes inside it, and the text after it.
fn words(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        rest = &rest[rest.find(is_in_word)?..];
        let end = rest.find(|c| !is_in_word(c) && !APOSTROPHES.contains(&c)).unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(end);
        Some((word.trim_end_matches(APOSTROPHES), rest))
    })
}

fn stem(word: &str) -> &str {
    word.split(APOSTROPHES).next().unwrap_or(word)
}

/// Tells a reply (`No, it stays`, `no it stays`) from a plain negation (`no restart`, `no-one`).
fn particle(word: &str, rest: &str, next: &str) -> Option<Particle> {
    const SUBJECTS: [&str; 12] =
        ["i", "you", "he", "she", "it", "we", "they", "there", "this", "that", "the", "not"];
    let runs_on = || rest.strip_prefix([' ', '-']).is_some_and(|rest| rest.starts_with(is_in_word));
    match word {
        "yes" => Some(Particle::Yes),
        "no" if abbreviates_number(rest) => None,
        "no" if !runs_on() || SUBJECTS.contains(&stem(next)) => Some(Particle::No),
        _ => None,
    }
}

/// Whether `no` abbreviates "number", as in `No. 5`.
fn abbreviates_number(after_no: &str) -> bool {
    let rest = after_no.strip_prefix('.').map(|rest| rest.strip_prefix(' ').unwrap_or(rest));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_negation(word: &str) -> bool {
    let stem = stem(word);
    if stem.len() < word.len() && stem.ends_with('n') {
        return word[stem.len()..].split(APOSTROPHES).nth(1) == Some("t");
    }
    match stem {
        "never" | "none" | "nothing" | "nobody" | "nowhere" | "neither" | "without" | "cannot"
        | "unable" => true,
        // A contraction typed without its apostrophe.
        _ => stem.strip_suffix("nt").is_some_and(|verb| AUXILIARIES.contains(&verb)),
    }
}

/// Auxiliary verbs, as they are spelt before `n't`.
const AUXILIARIES: [&str; 18] = [
    "ai", "are", "ca", "could", "did", "do", "does", "had", "has", "have", "is", "must", "need",
    "should", "was", "were", "wo", "would",
];
