use std::collections::HashMap;

use caseless::Caseless;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::*;

const ALL: [Normaliser; 4] =
    [Normaliser::Standard, Normaliser::Squad, Normaliser::Unicode, Normaliser::None];

fn normal(normaliser: Normaliser, text: &str) -> String {
    Normalisation::new(normaliser, false).normalise(text)
}

fn holds(normaliser: Normaliser, rule: Match, passage: &str, answer: &str) -> bool {
    Passage::new(passage).holds(&Normalisation::new(normaliser, false).wanted(answer), rule)
}

fn disagree(one: &str, other: &str) -> bool {
    Polarity::of(one).disagrees_with(Polarity::of(other))
}

/// Up to `most` of `pieces`, end to end.
fn draw(random: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

const AWKWARD: &[&str] = &[
    "a", "A", "an", "the", "The", "x", "no", "n't", "’", " ", " ", " ", "\n", "\x1c", "\u{a0}",
    ".", ",", "-", "−", "–", "_", "$", "/", "“", "。", "0", "1", "250", "e", "é", "\u{301}", "ß",
    "Σ", "İ", "½", "Ⓐ", "北", "ー", "ｶ", "न", "ि", "😀", "\0", "one", "twenty ", "hundred",
    " million", " and ", "minus ", " point ",
];

#[test]
fn squad_gives_what_the_official_script_gives() {
    // From `normalize_answer` of evaluate-v1.1.py, on Python 3.11.
    for (text, expected) in [
        ("The Bengal tiger.", "bengal tiger"),
        ("Manning's  pass\n", "mannings pass"),
        ("the-end, t.h.e a_n", "theend"),
        ("“The” answer—an idea", "“ ” answer— idea"),
        ("théa ça 北a a½", "théa ça 北a a½"),
        ("aⒷ aि", "ⓑ ि"),
        ("x\x1cy\u{a0}z\u{200b}w", "x y z\u{200b}w"),
        ("ΟΔΟΣ Straße İ", "οδος straße i̇"),
        ("-2.5%", "25"),
    ] {
        assert_eq!(normal(Normaliser::Squad, text), expected, "{text:?}");
    }
}

#[test]
fn squad_equals_its_plain_definition_on_any_text() {
    let word = Regex::new(r"[\p{L}\p{N}]+").unwrap();
    let space = Regex::new(r"[\s\x1c-\x1f]+").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text = draw(&mut random, AWKWARD, 12);
        let mut plain = text.nfc().collect::<String>().to_lowercase();
        plain.retain(|c| !c.is_ascii_punctuation());
        let plain = word.replace_all(&plain, |found: &regex::Captures<'_>| match &found[0] {
            "a" | "an" | "the" => " ".to_owned(),
            other => other.to_owned(),
        });
        let plain = space.replace_all(&plain, " ");
        assert_eq!(normal(Normaliser::Squad, &text), plain.trim_matches(' '), "{text:?}");
    }
}

#[test]
fn the_standard_rule_folds_every_script_and_leaves_numbers_whole() {
    for (text, expected) in [
        ("„Die Straße“", "die strasse"),
        ("ＡＢＣ ﬁn №", "abc fin no"),
        ("“The” dog’s", "dogs"),
        ("北京大学。", "北 京 大 学"),
        ("コーヒー・2杯ok", "コ ー ヒ ー 2 杯 ok"),
        ("서울 대학교", "서울 대학교"),
        ("-4 −4 (–4) -$4 +4", "-4 -4 -4 -4 4"),
        ("2.5, .5 -.5 2,5 1,000.25.", "2.5 0.5 -0.5 2,5 1000.25"),
        ("B-52 1914-18 5%-9% so...5", "b52 1914-18 5%-9% so5"),
        ("10² 1½ 2⁻³ m²", "10^2 1 1/2 2^-3 m2"),
        ("ที่ไทย ๑๒", "ที่ ไ ท ย ๑๒"),
        ("1914年-1918年", "1914 年 1918 年"),
    ] {
        for normaliser in [Normaliser::Standard, Normaliser::Unicode] {
            assert_eq!(normal(normaliser, text), expected, "{text:?}");
        }
    }
}

#[test]
fn the_shortcut_in_case_folding_skips_nothing_that_folds() {
    for lower in ('\0'..='\u{d7ff}').flat_map(char::to_lowercase) {
        let folded = [lower].into_iter().default_case_fold();
        assert!(chars::may_fold_further(lower) || folded.eq([lower]), "{lower:?}");
    }
}

#[test]
fn composed_and_decomposed_text_are_the_same_under_every_normaliser() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let text = draw(&mut random, AWKWARD, 8) + "café";
        let decomposed: String = text.nfd().collect();
        for normaliser in ALL {
            assert_eq!(normal(normaliser, &text), normal(normaliser, &decomposed), "{text:?}");
        }
    }
}

#[test]
fn any_answer_that_is_not_blank_survives_and_is_found_in_itself() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let text = draw(&mut random, AWKWARD, 7);
        let style = Normalisation::new(ALL[random.usize(..4)], random.bool());
        let wanted = style.wanted(&text);
        assert_eq!(Passage::new(&text).like(&wanted), wanted.text, "{text:?}");
        let is_blank = tokens(&text).next().is_none();
        for passage in [text.clone(), format!("x\n{text}\nx")] {
            assert_eq!(Passage::new(&passage).holds(&wanted, Match::Word), !is_blank, "{text:?}");
        }
    }
}

#[test]
fn an_answer_is_found_only_at_the_edges_of_words_and_numbers() {
    for (passage, answer, found) in [
        ("room 118", "8", false),
        ("2.8 m", "8", false),
        ("2.8 m", "2", false),
        ("1,800 m", "800", false),
        ("room 118 or 8.", "8", true),
        ("pages 7-8", "8", true),
        ("Manning's pass", "Manning", true),
        ("Manning’s pass", "Manning", true),
        ("the Mannings", "Manning", false),
        ("the anti-war (left)", "war", true),
        ("Zürich", "rich", false),
        ("किताब", "क", false),
        ("他在北京大学", "北京", true),
        ("用Python写", "Python", true),
        // The match that fits overlaps one that does not.
        ("ago go go", "go go", true),
        ("ago go gone", "go go", false),
    ] {
        for normaliser in ALL {
            let word = holds(normaliser, Match::Word, passage, answer);
            assert_eq!(word, found, "{answer:?} in {passage:?} under {normaliser}");
            assert!(holds(normaliser, Match::Substring, passage, answer));
        }
    }
    assert!(!holds(Normaliser::Unicode, Match::Word, "at -4 °C", "4"));
    assert!(holds(Normaliser::Unicode, Match::Word, "at −4 °C", "-4"));
}

#[test]
fn finding_equals_trying_every_pair_of_word_edges() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut hits = 0;
    for _ in 0..5000 {
        let passage = draw(&mut random, &["x", "x", "y", " ", "-"], 14);
        let answer = "x".to_owned() + &draw(&mut random, &["x", "x", "y", " ", "-"], 3);
        let is_edge = |at: usize| {
            !passage[..at].ends_with(['x', 'y']) || !passage[at..].starts_with(['x', 'y'])
        };
        let edges: Vec<usize> = (0..=passage.len()).filter(|&at| is_edge(at)).collect();
        let wanted = normal(Normaliser::Squad, &answer);
        let expected = edges.iter().any(|&start| {
            let mut ends = edges.iter().filter(|&&end| end > start);
            ends.any(|&end| normal(Normaliser::Squad, &passage[start..end]) == wanted)
        });
        let found = holds(Normaliser::Squad, Match::Word, &passage, &answer);
        assert_eq!(found, expected, "{answer:?} in {passage:?}");
        hits += usize::from(found);
    }
    assert!(hits > 500, "{hits}");
}

#[test]
fn token_f1_is_twice_the_shared_tokens_over_all_of_them() {
    let mut random = fastrand::Rng::with_seed(5);
    let words = ["x ", "y ", "z "];
    for _ in 0..500 {
        let (one, other) = (draw(&mut random, &words, 40), draw(&mut random, &words, 40));
        let shared = words.map(|word| one.matches(word).count().min(other.matches(word).count()));
        let expected = match (one.len() + other.len()) / 2 {
            0 => 1.0,
            all => 2.0 * shared.iter().sum::<usize>() as f64 / all as f64,
        };
        assert_eq!(token_f1(&one, &other), expected, "{one:?} {other:?}");
    }
}

#[test]
fn number_words_become_digits() {
    for (text, expected) in [
        ("Twenty-one, or twenty two.", "21, or 22."),
        ("a hundred and five days", "105 days"),
        ("twelve hundred", "1200"),
        ("two million, three hundred thousand and one", "2300001"),
        ("between one hundred and two hundred", "between 100 and 200"),
        ("one thousand and two thousand", "1000 and 2000"),
        ("of a thousand, five left", "of 1000, 5 left"),
        ("one two three-four five and six", "1 2 3-4 5 and 6"),
        ("a forty-five-year-old", "a 45-year-old"),
        ("minus two point five, negative 3", "-2.5, -3"),
        ("five minus three, 5 minus 3", "5 minus 3, 5 minus 3"),
        ("2.5 million, .5 billion, 1,200 thousand", "2500000, 500000000, 1200000"),
        ("one point two million at one point", "1200000 at 1 point"),
        ("twenty\none", "20\n1"),
    ] {
        assert_eq!(with_digits(text), expected);
    }
    let untouched = "no one, someone, often, a tenth, half a million, hundreds, 007 and 1.10";
    assert_eq!(with_digits(untouched), untouched);
}

fn spelt(number: u64, and: &str) -> String {
    const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve \
                         thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    let nth = |words: &str, index: u64| words.split(' ').nth(index as usize).unwrap().to_owned();
    let scales =
        [(1_000_000_000, "billion"), (1_000_000, "million"), (1000, "thousand"), (100, "hundred")];
    match scales.into_iter().find(|&(size, _)| number >= size) {
        Some((size, name)) => {
            let head = format!("{} {name}", spelt(number / size, and));
            match number % size {
                0 => head,
                rest @ ..100 => format!("{head}{and} {}", spelt(rest, and)),
                rest => format!("{head} {}", spelt(rest, and)),
            }
        }
        None if number < 20 => nth(SMALL, number),
        None if number.is_multiple_of(10) => nth(TENS, number / 10 - 2),
        None => format!("{}-{}", nth(TENS, number / 10 - 2), nth(SMALL, number % 10)),
    }
}

#[test]
fn any_whole_number_is_read_back_from_its_words() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..2000 {
        let number = draw(&mut random, &["0", "0", "1", "2", "7", "9"], 12).parse().unwrap_or(0);
        let words = spelt(number, if random.bool() { " and" } else { "" });
        assert_eq!(with_digits(&words), number.to_string(), "{words}");
    }
}

#[test]
fn the_last_number_has_one_spelling_for_each_value() {
    for (text, expected) in [
        ("16 - 3 - 4 = 9, so she makes $18.", "18"),
        ("**1,000.50** dollars", "1000.5"),
        ("018.00", "18"),
        ("it is −4", "-4"),
        ("a loss: -$4.10", "-4.1"),
        ("20-2", "2"),
        ("-0.0", "0"),
        ("about .5", "0.5"),
        ("well...5", "5"),
        ("1.5e3", "1500"),
        ("25E-3", "0.025"),
        ("3/4 of it", "3/4"),
        ("at 9:30.", "9:30"),
        ("12345678901234567890123", "12345678901234567890123"),
    ] {
        assert_eq!(last_number(text, false).as_deref(), Some(expected), "{text}");
    }
    assert_eq!(last_number("none - at all.", false), None);
}

#[test]
fn the_last_number_of_any_text_is_its_own_last_number() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..5000 {
        let text = draw(&mut random, AWKWARD, 10);
        if let Some(number) = last_number(&text, true) {
            assert_eq!(last_number(&number, false).as_ref(), Some(&number), "{text:?}");
        }
    }
}

#[test]
fn texts_that_deny_different_amounts_disagree() {
    for (one, other) in [
        ("It is supported", "It is not supported"),
        ("It is supported", "It ISN’T supported"),
        ("It works", "It doesnt work"),
        ("You can", "You cannot"),
        ("with a key", "without a key"),
        ("A restart is needed", "No restart is needed"),
        ("One knows", "No-one knows"),
        ("Something's lost", "Nothing's lost"),
        ("It should've run", "It shouldn't've run"),
        ("It does not run with a key", "It does not run without a key"),
        ("Yes, it is cached", "No, it is cached"),
        ("Yes, it is cached", "Yes, it is not cached"),
        ("yes", "Not yes"),
        ("no", "it does"),
    ] {
        assert!(disagree(one, other) && disagree(other, one), "{one:?} {other:?}");
    }
}

#[test]
fn other_ways_to_say_the_same_agree() {
    for (one, other) in [
        ("no", "No, it does not"),
        ("no", "no it doesn't, and never will"),
        ("No.", "The answer is no, it does not"),
        ("yes", "Yes, it works without an index"),
        ("It does not", "No, it does not"),
        ("It needs a restart", "No, it needs a restart"),
        ("No, it needs a key", "No, it does not run"),
        ("No restart is needed", "It doesn't need a restart"),
        ("neither fast nor cheap", "not fast or cheap"),
        ("not only fast but cheap", "fast and cheap"),
        ("whether or not it runs", "whether it runs"),
        ("Symphony No. 5", "Symphony 5"),
        ("unable to run", "not able to run"),
        ("John's note on a knot in Nov.", "want a front"),
    ] {
        assert!(!disagree(one, other) && !disagree(other, one), "{one:?} {other:?}");
    }
}

#[test]
fn any_text_agrees_with_itself_and_disagreement_is_mutual() {
    let mut random = fastrand::Rng::with_seed(8);
    let pieces = [AWKWARD, &["No, ", "Yes, ", " not ", " nor ", "no "]].concat();
    for _ in 0..3000 {
        let (one, other) = (draw(&mut random, &pieces, 5), draw(&mut random, &pieces, 5));
        assert!(!disagree(&one, &one), "{one:?}");
        assert_eq!(disagree(&one, &other), disagree(&other, &one), "{one:?} {other:?}");
    }
}

#[test]
fn a_letter_that_folding_takes_apart_is_composed_again() {
    // CaseFolding.txt maps U+01F0 to `j` and a combining caron, which NFKC joins.
    assert_eq!(normal(Normaliser::Unicode, "\u{1f0}"), "\u{1f0}");
}

/// A number in one of its spellings, with its value as a fraction.
fn some_number(random: &mut fastrand::Rng) -> (String, (i64, i64)) {
    let digits = |random: &mut fastrand::Rng, most| {
        format!("{}{}", random.u8(1..3), draw(random, &["0", "1", "2"], most))
    };
    let (one, other) = (digits(random, 1), digits(random, 1));
    let (a, b): (i64, i64) = (one.parse().unwrap(), other.parse().unwrap());
    let scale = 10_i64.pow(other.len() as u32);
    let (written, top, bottom) = match random.u8(..11) {
        0 => (format!("{one}{other}"), a * scale + b, 1),
        1 => (format!("{one}.{other}"), a * scale + b, scale),
        2 => (format!("{one},{other}"), a * scale + b, scale),
        3 => (format!(".{other}"), b, scale),
        4 => (format!("{one}/{other}"), a, b),
        5 => (format!("{one} / {other}"), a, b),
        6 => (format!("{one},{b:03}"), a * 1000 + b, 1),
        7 => (format!("{one}%"), a, 100),
        8 => (format!("{one}²"), a * a, 1),
        9 => (format!("{one}½"), 2 * a + 1, 2),
        _ => (format!("{one}e-1"), a, 10),
    };
    let sign = ["", "", "+", "-", "−", "–", "-$"][random.usize(..7)];
    let top = if matches!(sign, "" | "+") { top } else { -top };
    let (open, close) =
        [("", ""), ("**", "**"), ("(", ")."), ("“", "”"), ("The ", "!")][random.usize(..5)];
    (format!("{open}{sign}{written}{close}"), (top, bottom))
}

#[test]
fn two_different_numbers_are_never_equal_by_default() {
    let mut random = fastrand::Rng::with_seed(10);
    let mut seen = [Normaliser::default(), Normaliser::Squad].map(|it| (it, HashMap::new(), 0));
    for _ in 0..5_000 {
        let (text, (top, bottom)) = some_number(&mut random);
        for (normaliser, values, confused) in &mut seen {
            let (first, value) =
                values.entry(normal(*normaliser, &text)).or_insert((text.clone(), (top, bottom)));
            let is_same = value.0 * bottom == top * value.1;
            assert!(is_same || *normaliser == Normaliser::Squad, "{first} and {text}");
            *confused += usize::from(!is_same);
        }
    }
    assert!(seen[0].1.len() < 2_500 && seen[1].2 > 1_000, "the draws test too little");
}

#[test]
fn nor_negates_where_nothing_before_it_has() {
    assert!(disagree("Nor is it cached", "It is cached"));
}

#[test]
fn an_opening_no_that_stands_for_number_is_no_reply() {
    assert!(!disagree("No. 5", "Yes, 5"));
}

#[test]
fn a_yes_or_no_is_that_word_alone_in_any_case_and_punctuation() {
    assert_eq!(["Yes.", " “NO!” "].map(is_yes_or_no), [true; 2]);
    assert_eq!(["Norway", "no one", "No. 5", ""].map(is_yes_or_no), [false; 4]);
}
