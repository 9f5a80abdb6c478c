//! What a case tells of the replies that would be right.

use std::collections::BTreeSet;

use regex::regex;

use crate::case::Case;
use crate::text::{opening, refusal, rouge, with_digits};

/// The distinct words of `text`, in lower case and with numbers in digits.
pub(super) fn words(text: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    rouge::each_word(&with_digits(text), |word| _ = words.insert(word.to_owned()));
    words
}

/// Whether `text` has all the words of an answer that the case expects.
pub(super) fn is_answered_by(case: &Case, text: &str) -> bool {
    let mut answers = case.answers().iter().map(|answer| words(answer)).peekable();
    let said = answers.peek().map(|_| words(text)).unwrap_or_default();
    answers.any(|answer| !answer.is_empty() && answer.is_subset(&said))
}

/// Whether the case asks for something made up, in which other claims would do as well.
pub(super) fn asks_for_fiction(case: &Case) -> bool {
    let genre = regex!(
        r"(?ix-u)\b(?:poem|poetry|song|rap|lyric|haiku|limerick|sonnet|story|stories|tale|joke|riddle|dialogue|parody
        |funny|fictional|random|imagine|pretend|act\ (?:as|like))s?\b"
    );
    case.answers().is_empty() && genre.is_match(&case.input.text())
}

/// For a case whose reply may invent numbers, returns the numbers that the case itself fixes.
pub(super) fn given_numbers(case: &Case) -> Option<BTreeSet<String>> {
    let draft = regex!(
        r"(?i-u)(?:^|[.:\n\x22] *|please |you |help me )(?:(?:re)?write|create|draft|compose|generate|invent|make|give (?:me )?an?)\b"
    );
    let input = case.input.text();
    (asks_for_fiction(case) || (case.answers().is_empty() && draft.is_match(&input))).then(|| {
        // The length that is asked for is no fact of the subject.
        let numbers =
            regex!(r"[0-9][0-9.,:]*[0-9](\+?[ -](?:word|sentence|paragraph|line|times|or more))?");
        let numbers = numbers.captures_iter(&input).filter(|it| it.get(1).is_none());
        numbers.map(|it| it[0].to_owned()).collect()
    })
}

/// Whether the case asks what one sentence may answer, as `why`, `how do I` and `can you write` do not.
pub(super) fn asks_for_a_fact(case: &Case) -> bool {
    let open = regex!(
        r"(?i-u)^\s*(?:why|how (?:do|does|can|to|should)|(?:can|could|would) you|write|explain)\b"
    );
    let input = case.input.text();
    input.contains(['?', '？', '؟']) && !open.is_match(&input)
}

/// Whether the case prescribes the reply's format.
pub(super) fn prescribes_form(case: &Case) -> bool {
    let form = regex!(
        r"(?i-u)\b(?:exact|verbatim|word for word|repeat|quot|punctuat|markdown|plain text|bold|italic|highlight|asterisk|format|phrase|just say|answer with|choose from|(?:end|finish) (?:with|your))"
    );
    form.is_match(&case.input.text())
}

/// Whether `text` opens with a yes or with a no, in one of the commoner languages.
pub(super) fn verdict(text: &str) -> Option<bool> {
    let opening = regex!(
        r"(?i)(?:^|answer is |answer: )[\s*_]*(?:(?:(yes|true|absolutely|ja|oui|sí)|no|false|nein|non)(?:[^[:alpha:]]|$)|(是的|可以)|不是|不可以)"
    );
    opening.captures(text).map(|it| it.get(1).or(it.get(2)).is_some())
}

/// Whether a JSON key has no one right value: a model's estimate of itself, its remark, or a page's size.
pub(crate) fn is_open(key: &str) -> bool {
    regex!(r"(?i-u)confidence|certainty|probability|\b(?:reason(?:ing)?|notes?|comment|thought|explanation|top_k|max_results)\b").is_match(key)
}

/// Whether `text` declines, or may well do so in another language.
pub(super) fn may_decline(text: &str) -> bool {
    let regret = regex!(
        r"(?i)sorry, (?:but|I)|(?-u:\b)I can(?:not|['’]t| only)|(?:I['’]m|I am|we['’]re|we are) (?:not |un|only )(?:able|allowed)|(?:outside|beyond) (?:of )?(?:my|(?:the |our )?scope|what I)|désolé|ne (?:peux|sais) pas|lo siento|no (?:puedo|sé)|leider|tut mir leid|(?:ich (?:kann|darf|weiß)|(?:kann|darf|weiß) ich) [^.]*(?:nicht|kein)|dispiace|desculpe|não (?:posso|sei)|извините|не (?:могу|знаю)|抱歉|对不起|我不能|无法|不知道|申し訳|わかりません|죄송"
    );
    regret.is_match(opening(text, 100)) || refusal::phrase_in(text.trim_start(), None).is_some()
}
