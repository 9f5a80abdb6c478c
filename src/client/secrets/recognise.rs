//! Telling a key from an ordinary value, by its name and by its shape.

use crate::text::is_among;
use std::ops::Range;

/// A shorter value is too likely to be a word of a right answer.
const SHORTEST_KEY: usize = 12;
const SHORTEST_PASSWORD: usize = 8;

const VENDORS: &str = "sk- sk_live_ sk_test_ rk_live_ gsk_ hf_ ghp_ gho_ ghs_ ghu_ github_pat_ \
    glpat- xai- pplx- xoxb- xoxp- AIza AKIA ASIA";
/// The last word of a name that only says something about a secret, as in `TOKEN_URL`.
const DESCRIPTIONS: &str = "algorithm alias arn dir domain encoding endpoint env file header host \
    id issuer method mode model name path prefix provider region scope sock type uri url user \
    username version";
/// What makes a `KEY` one that opens something, unlike `SORT_KEY`.
const KINDS_OF_KEY: &str = "api access private signing encryption master admin license licence";
const LONGEST_WORD: usize = 15;

fn ends_with_any(word: &str, endings: &str) -> bool {
    endings.split(' ').any(|ending| word.ends_with(ending))
}

/// In lower case, and without the numbers that tell one key from another.
fn words(name: &str) -> Vec<String> {
    let words = name.split(|it: char| !it.is_ascii_alphabetic()).filter(|it| !it.is_empty());
    words.map(str::to_ascii_lowercase).collect()
}

fn is_password(word: &str) -> bool {
    ends_with_any(word, "password passwd passphrase") || is_among("pass pwd", word)
}

fn is_key(word: &str) -> bool {
    ends_with_any(word, "key token secret") || word == "pat"
}

fn is_credential(word: &str) -> bool {
    is_key(word)
        || is_password(word)
        || ends_with_any(word, "credential credentials auth authorization cookie signature")
        || word == "sig"
}

/// Whether a setting, a header or a URL's parameter of this name holds a secret.
pub(crate) fn names_a_secret(name: &str) -> bool {
    words(name).last().is_some_and(|last| is_credential(last) || last.ends_with("keyid"))
}

/// Whether the value of a variable is a secret as a whole.
pub(super) fn is_secret_variable(name: &str, value: &str) -> bool {
    let words = words(name);
    let Some(last) = words.last().filter(|_| name != "PWD") else { return false };
    let is_place = value.starts_with(['/', '.', '~']) || value.contains("://");
    // In `API_KEY_STAGING` the word names the value, and in `KEY_COLUMN` it does not.
    let is_named_within = words.iter().any(|it| is_credential(it.trim_end_matches('s')))
        && !is_among(DESCRIPTIONS, last)
        && !is_place
        && (has_digit(value) || words.concat().contains("apikey"));
    let is_ordinary = is_any_key(&words) && is_plain_words(value);
    (is_password(last) && is_unlike_a_word(value))
        || (value.len() >= SHORTEST_KEY && !is_ordinary && (is_key(last) || is_named_within))
        || has_vendors_prefix(value)
}

/// Whether a name ends in `KEY`, and nothing else in it speaks of a secret.
fn is_any_key(words: &[String]) -> bool {
    let name = words.join(" ");
    name.strip_suffix("key").is_some_and(|rest| {
        !rest.split(' ').any(|word| is_credential(word) || ends_with_any(word, KINDS_OF_KEY))
    })
}

fn is_plain_words(value: &str) -> bool {
    let is_word =
        |it: &str| it.len() <= LONGEST_WORD && it.bytes().all(|it| it.is_ascii_lowercase());
    value.split([' ', '_', '-', '.', ':', ',']).all(is_word)
}

/// A password like `postgres` cannot be hidden by itself, as answers have that word too.
pub(crate) fn is_unlike_a_word(password: &str) -> bool {
    let is_word = password.chars().all(char::is_alphabetic);
    password.len() >= if is_word { SHORTEST_KEY } else { SHORTEST_PASSWORD }
}

pub(super) fn has_digit(text: &str) -> bool {
    text.contains(|it: char| it.is_ascii_digit())
}

fn has_vendors_prefix(value: &str) -> bool {
    let mut rests = VENDORS.split(' ').filter_map(|prefix| value.strip_prefix(prefix));
    rests.any(|rest| rest.len() >= 16 && !rest.contains(char::is_whitespace))
}

/// The runs of letters and digits that no person would have chosen.
fn random_runs(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|it: char| !it.is_ascii_alphanumeric());
    runs.filter(|run| run.len() >= 20 && has_digit(run) && run.contains(char::is_alphabetic))
}

/// Whether a value is a key by its shape, whatever it is called.
pub(crate) fn looks_like_a_key(value: &str) -> bool {
    let is_one_word = !value.contains(char::is_whitespace) && !value.contains("://");
    has_vendors_prefix(value) || (is_one_word && random_runs(value).next().is_some())
}

/// The secrets in a URL or a connection string, in order, each after a name for it. What is still to
/// be filled in is none.
pub(crate) fn secrets_within(text: &str) -> Vec<(&str, Range<usize>)> {
    let mut found = Vec::new();
    let start = text.find("://").map(|at| at + 3);
    let mut at = start.unwrap_or(0);
    if let Some(account) = start.and_then(|start| account(&text[start..])) {
        match account.split_once(':').unwrap_or((account, "")) {
            (user, "") if user.len() >= SHORTEST_KEY => found.push(("user", at..at + user.len())),
            (_, "") => {}
            (user, _) => found.push(("password", at + user.len() + 1..at + account.len())),
        }
        at += account.len() + 1;
    }
    let (path, _) = text[at..].split_once(['?', ';']).unwrap_or((&text[at..], ""));
    // A webhook has its key in the path. A digest or an account's id there has letters of one case.
    for segment in path.split_inclusive('/').filter(|_| start.is_some()) {
        let key = segment.trim_end_matches('/');
        let is_mixed =
            |run: &str| run.contains(char::is_uppercase) && run.contains(char::is_lowercase);
        if has_vendors_prefix(key) || random_runs(key).any(is_mixed) {
            found.push(("path", at..at + key.len()));
        }
        at += segment.len();
    }
    for pair in text[at..].split(['?', '&', ';']) {
        // Azure Functions calls its key `code`, as others do a language or a country.
        if let Some((name, value)) = pair.split_once('=')
            && (names_a_secret(name)
                || looks_like_a_key(value)
                || (name.eq_ignore_ascii_case("code") && value.len() > "en-US".len()))
        {
            found.push((name, at + name.len() + 1..at + pair.len()));
        }
        at += pair.len() + 1;
    }
    found.retain(|(_, at)| !at.is_empty() && !is_unfilled(&text[at.clone()]));
    found
}

pub(super) fn is_plain_address(text: &str) -> bool {
    text.contains("://") && secrets_within(text).is_empty() && random_runs(text).next().is_none()
}

pub(super) fn is_unfilled(value: &str) -> bool {
    value.contains("${") || value.contains("{{")
}

/// What stands before the `@` of a URL without its scheme. People leave a `/` or an `@` in a
/// password unescaped.
fn account(url: &str) -> Option<&str> {
    let authority = url.split('/').next()?;
    let has_password = authority.rsplit_once(':').is_some_and(|it| it.1.parse::<u16>().is_err());
    let end = authority.rfind('@').or_else(|| url.find('@').filter(|_| has_password))?;
    Some(&url[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_secrets_of_an_address_are_found_and_nothing_else() {
        for (text, expected) in [
            ("postgres://app:p@ss@db:5432/app?sslmode=require", &["p@ss"][..]),
            ("redis://:a/b+c@cache:6379", &["a/b+c"]),
            ("https://0123456789abcdef@o1.example/1", &["0123456789abcdef"]),
            ("https://h.example/api?lang=de&code=abcdef==&sig=x", &["abcdef==", "x"]),
            ("https://h.example/T01/aB3dE6gH9jK2mN5pQ8sT1vW4/x", &["aB3dE6gH9jK2mN5pQ8sT1vW4"]),
            ("Server=db;User Id=app;Password=é1;", &["é1"]),
            ("ssh://git@h.example/0123456789abcdef0123456789abcdef?code=en-US", &[]),
            ("http://h.example:8080/@cf/llama?key={{env.KEY}}&token=${TOKEN}&secret=", &[]),
        ] {
            let found: Vec<_> = secrets_within(text).into_iter().map(|(_, at)| &text[at]).collect();
            assert_eq!(found, expected, "{text}");
        }
    }

    #[test]
    fn no_text_makes_the_search_panic() {
        let parts = ["://", ":", "@", "/", "?", "&", ";", "=", "key", "é", "aB3dE6gH9jK2mN5pQ8sT"];
        let mut random = fastrand::Rng::with_seed(22);
        for _ in 0..5_000 {
            let text: String =
                (0..random.usize(..10)).filter_map(|_| random.choice(parts)).collect();
            assert!(secrets_within(&text).is_sorted_by(|a, b| a.1.end <= b.1.start), "{text}");
        }
    }
}
