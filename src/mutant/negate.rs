//! `negate`: each statement says the opposite, and nothing else changes.

use std::ops::Range;

use regex::regex;

use super::kind::Skip;
use super::prose::{Edit, Prose, edited};
use crate::text::is_among;

const AUXILIARIES: &str = "am is are was were will would can should must do does did has have had";
/// These open a clause that the sentence does not assert.
const SUBORDINATORS: &str = "if when whenever although though because while whereas once since unless until \
    whether where which who whom whose what how why as after before to";
/// With one of these before it or next to it, a verb and its negation can both be true.
const HEDGES: &str = "some many several few any other others certain often sometimes occasionally rarely seldom \
    hardly only just may might could couldn't perhaps maybe probably possibly likely both either no not none nothing \
    nobody neither never";
/// A word that follows one of these is no finite verb.
const BEFORE_NOUNS: &str = "a an the its his her their our your my of in on at for with by from to and or as \
    be been being well more most very each every";
/// A word that comes before one of these is likely to be a verb.
const BEFORE_OBJECTS: &str =
    "a an the its his her their our your my this these that it them you us all";
/// Verbs that are seldom nouns.
const VERBS: &str = "accept allow apply arrive become begin belong bring come consist contain continue cost cover \
    create depend enable ensure exist expire get give go happen help improve include involve know lead live \
    make mean need occur offer open produce provide receive reduce remain represent require run say seem sell \
    send serve ship start stay suggest support take tell think use want work";
const IRREGULAR_PASTS: &str = "became began brought came chose drew fell flew found gave grew held kept knew led \
    lost made met paid ran rose said sang saw sent sold spent spoke stood told took went won wrote";
const IRREGULAR_PARTICIPLES: &str = "been become begun brought built come done found given gone got grown had \
    held kept known led left lost made met paid put run said seen sent set shown sold spent taken told won written";
const COMMANDS: &str = "add ask avoid bring call check choose click contact enter follow go install keep make open \
    press remove restart run select send set take try turn use visit";

pub(super) fn negated(text: &str) -> Result<String, Skip> {
    let prose = Prose::of(text);
    if prose.is_foreign() {
        return Err(Skip::NotEnglish);
    }
    let verdict = opposite_verdict(prose.as_str());
    let after_verdict = verdict.as_ref().map_or(0, |(range, _)| range.end);
    let statements = prose.statements();
    let negations = statements.iter().filter_map(|&(start, statement)| {
        let mut words = words(start, statement);
        words.retain(|word| word.range.start >= after_verdict);
        negation(main_clause(&words)?)
    });
    let negations = Vec::from_iter(negations);
    // A long reply with a negation here and there may still do its job.
    if verdict.is_none() && negations.len() * 3 < statements.len().max(1) {
        return Err(Skip::DoesNotApply);
    }
    let edits = verdict.into_iter().chain(negations);
    Ok(edited(text, edits.map(|(range, new)| (range.clone(), cased_like(&text[range], &new)))))
}

/// Turns the `Yes` or `False` that opens a reply.
fn opposite_verdict(text: &str) -> Option<Edit> {
    let opening = regex!(
        r"(?i-u)^[\s*_]*(yes|no|true|false)[*_]*(?:[,!;:\r\n]|\.\s*$|\.\s+[a-z]| - | (?:i|it|you|we|they|there)\b|\s*$)"
    );
    let word = opening.captures(text)?.get(1)?;
    let opposite = match word.as_str().to_ascii_lowercase().as_str() {
        "yes" => "no",
        "no" => "yes",
        "true" => "false",
        _ => "true",
    };
    Some((word.range(), opposite.into()))
}

/// `new`, which is in lower case, with the capitals of `old`.
pub(super) fn cased_like(old: &str, new: &str) -> String {
    match (old.starts_with(char::is_uppercase), old.contains(char::is_lowercase)) {
        (true, false) => new.to_uppercase(),
        (true, true) => new[..1].to_uppercase() + &new[1..],
        (false, _) => new.into(),
    }
}

/// A word or a mark of punctuation.
struct Word {
    range: Range<usize>,
    /// It is in lower case, with a plain apostrophe.
    text: String,
    /// It has a capital and then small letters.
    is_capitalised: bool,
}

impl Word {
    fn is(&self, list: &str) -> bool {
        is_among(list, &self.text)
    }
}

/// The words of a statement that starts at `offset`, without those in brackets.
fn words(offset: usize, statement: &str) -> Vec<Word> {
    let tokens = regex!(r"\([^()]*\)|[[:alnum:]À-ɏ]+(?:['’.-][[:alnum:]À-ɏ]+|,[0-9]{3})*|[,;:—–]");
    let word = |it: regex::Match<'_>| Word {
        range: offset + it.start()..offset + it.end(),
        text: it.as_str().to_lowercase().replace('’', "'"),
        is_capitalised: it.as_str().starts_with(char::is_uppercase)
            && it.as_str().contains(char::is_lowercase),
    };
    tokens.find_iter(statement).filter(|it| !it.as_str().starts_with('(')).map(word).collect()
}

/// The words from the start of the main clause, past a list's number, a label and an opening clause.
fn main_clause(mut words: &[Word]) -> Option<&[Word]> {
    if let Some(colon) = words.iter().take(6).position(|word| word.is(":")) {
        words = &words[colon + 1..];
    }
    words = &words[words.iter().position(|word| !word.is(", ; — – but and so please"))?..];
    if let [_, comma, opener, ..] = words
        && comma.is(",")
        && opener.is(SUBORDINATORS)
    {
        words = &words[2..];
    }
    if words[0].is(SUBORDINATORS) {
        words = &words[words.iter().position(|word| word.is(","))? + 1..];
    }
    Some(words)
}

/// The edit that negates the clause's verb, or takes its negation away.
fn negation(words: &[Word]) -> Option<Edit> {
    let [first, second, ..] = words else { return None };
    if first.is(COMMANDS) && (second.is(BEFORE_OBJECTS) || second.is("sure to")) {
        return Some((first.range.clone(), format!("do not {}", first.text)));
    }
    let (mut verb, mut is_aside) = (None, false);
    for (at, word) in words.iter().enumerate().skip(1) {
        let (before, after) = (&words[at - 1], &words[at + 1..]);
        if is_aside || (verb.is_none() && before.is(",") && word.is("which who")) {
            is_aside = !word.is(",");
            continue;
        }
        let opens_clause = word.is("that ; : — –") || (word.is(SUBORDINATORS) && !word.is("to as"));
        if opens_clause
            || before.is(HEDGES)
            || (before.is("and but") && word.is(AUXILIARIES))
            || (verb.is_some() && word.is(", and but so to as"))
        {
            break;
        }
        let is_hour = word.is("am") && !before.is("i");
        if word.is_capitalised || before.is("to") || is_hour {
            continue;
        }
        // An auxiliary is the verb for sure, and a word before it only looked like one.
        if let Some(edit) =
            of_contraction(before, &words[at..]).or_else(|| of_auxiliary(word, after))
        {
            return edit;
        }
        verb = verb.or_else(|| of_full_verb(before, word, after.first()?));
    }
    verb
}

/// `None` if `word` is no auxiliary, and `Some(None)` if it is one that is not safe to negate.
fn of_auxiliary(word: &Word, after: &[Word]) -> Option<Option<Edit>> {
    let affirmed = match word.text.as_str() {
        "cannot" | "can't" => Some("can"),
        "won't" => Some("will"),
        text => text.strip_suffix("n't").filter(|it| is_among(AUXILIARIES, it)),
    };
    if let Some(affirmed) = affirmed {
        return Some(Some((word.range.clone(), affirmed.into())));
    }
    if !word.is(AUXILIARIES) {
        return None;
    }
    let is_perfect =
        after.iter().take(2).any(|it| it.is(IRREGULAR_PARTICIPLES) || it.text.ends_with("ed"))
            && !after[0].is(BEFORE_OBJECTS);
    let negated = match word.text.as_str() {
        "do" | "does" | "did" if after.first().is_some_and(|it| !it.is("not")) => {
            return Some(None);
        }
        "can" => "cannot".into(),
        "has" if !is_perfect => "does not have".into(),
        "have" if !is_perfect => "do not have".into(),
        "had" if !is_perfect => "did not have".into(),
        text => format!("{text} not"),
    };
    Some(turned(word, after, negated))
}

/// The same for the auxiliary that is joined to a pronoun, as in `it's`.
fn of_contraction(word: &Word, after: &[Word]) -> Option<Option<Edit>> {
    let (pronoun, _) = word.text.split_once('\'')?;
    let end = word.range.end;
    let last_letter =
        Word { range: end - 1..end, text: word.text.chars().last()?.into(), is_capitalised: false };
    let is_auxiliary =
        is_among("i you he she it we they that there", pronoun) && word.text.is_ascii();
    is_auxiliary.then(|| turned(&last_letter, after, format!("{} not", last_letter.text)))
}

/// Takes away the negation that follows `verb`, or else writes `negated` for it.
fn turned(verb: &Word, after: &[Word], negated: String) -> Option<Edit> {
    match after {
        [next, then, ..]
            if next.is("not") && then.is("only just merely always all necessarily") =>
        {
            None
        }
        [_, then, ..] if then.is("longer one") => None,
        [last] if last.is("yes no") => {
            Some((last.range.clone(), if last.is("no") { "yes" } else { "no" }.into()))
        }
        [next, ..] if next.is("not never no") => {
            // Emphasis that opens between the two words must still close.
            (next.range.start == verb.range.end + 1)
                .then(|| (verb.range.start..next.range.end, verb.text.clone()))
        }
        [next, ..] if next.is(HEDGES) || next.is("also") => None,
        _ => Some((verb.range.clone(), negated)),
    }
}

fn of_full_verb(before: &Word, word: &Word, next: &Word) -> Option<Edit> {
    if before.is(BEFORE_NOUNS)
        || before.is(", also always")
        || before.text.ends_with("ing")
        || next.is(HEDGES)
        || next.is("by of and or ,")
    {
        return None;
    }
    let text = word.text.as_str();
    let singular = text.strip_suffix('s').filter(|it| is_among(VERBS, it));
    let is_past =
        text.len() > 4 && text.ends_with("ed") && !text.ends_with("eed") && !text.contains('-');
    let has_object = next.is(BEFORE_OBJECTS) || next.text.starts_with(|c: char| c.is_ascii_digit());
    let follows_subject = before.is("i you he she it we they this") || before.is_capitalised;
    let negated = match singular {
        Some(verb) => format!("does not {verb}"),
        None if word.is(VERBS) && (before.is("i you we they") || before.text.ends_with('s')) => {
            format!("do not {text}")
        }
        // `never` needs no infinitive, which only a dictionary could give.
        None if (is_past || word.is(IRREGULAR_PASTS)) && (has_object || follows_subject) => {
            format!("never {text}")
        }
        None => return None,
    };
    Some((word.range.clone(), negated))
}
