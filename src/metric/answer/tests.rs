use crate::case::Reply;
use crate::metric::testing::{expecting, metric, score, scored, try_metric};

fn note(name: &str, options: &str, output: &str, expected: &str) -> String {
    let score = metric(name, options).score(&expecting(&[expected]), &Reply::new(output));
    score.unwrap().note.map(|it| it.to_string()).unwrap_or_default()
}

#[test]
fn an_answer_that_would_vanish_keeps_its_articles_and_then_its_punctuation() {
    for options in ["", "normalise: unicode"] {
        for name in ["exact_match", "token_f1"] {
            for (output, expected, value) in [
                ("the", "A", 0.0),
                ("", "A", 0.0),
                ("a.", "A", 1.0),
                ("*", "*", 1.0),
                ("+", "*", 0.0),
                ("", "---", 0.0),
            ] {
                assert_eq!(scored(name, options, output, &[expected]), value, "{output:?}");
            }
            assert_eq!(scored(name, options, "The B", &["A", "*", "B"]), 1.0);
        }
    }
}

#[test]
fn none_compares_exact_characters() {
    assert_eq!(scored("exact_match", "normalize: none", "a  b", &["a b"]), 0.0);
    assert_eq!(scored("token_f1", "normalize: none", "a  b", &["a b"]), 1.0);
}

#[test]
fn the_guard_zeroes_a_flipped_answer_and_says_so() {
    let (output, expected) = ("Search does not need it", "Search does need it");
    assert_eq!(scored("token_f1", "", output, &[expected]), 0.888889);
    assert_eq!(scored("guarded_f1", "", output, &[expected]), 0.0);
    assert!(note("guarded_f1", "", output, expected).contains("disagree in negation"));
    assert_eq!(scored("guarded_f1", "", output, &[expected, "not"]), 0.333333);
    assert_eq!(scored("guarded_f1", "", "No, it does not", &["no"]), 0.4);
}

#[test]
fn exact_match_never_exceeds_guarded_f1_nor_that_token_f1() {
    let mut random = fastrand::Rng::with_seed(1);
    let words = ["no", "No,", "not", "no-t", "yes", "the", "A", "x", "*", "2.5", "two", "北京"];
    for options in ["", "normalise: unicode", "normalise: none", "numbers: true"] {
        let metrics = ["exact_match", "guarded_f1", "token_f1"].map(|name| metric(name, options));
        for _ in 0..1000 {
            let [output, one, other] = [(); 3].map(|()| {
                let drawn = (0..random.usize(..4)).map(|_| words[random.usize(..words.len())]);
                drawn.collect::<Vec<_>>().join(" ")
            });
            let all = |answers: &[&str]| {
                let (case, reply) = (expecting(answers), Reply::new(&output));
                metrics.each_ref().map(|metric| score(&**metric, &case, &reply))
            };
            let scores = all(&[&one, &other]);
            assert!(scores.is_sorted() && scores[2] <= 1.0, "{output:?} {one:?} {other:?}");
            assert_eq!(scores, all(&[&other, &one]));
            assert_eq!(all(&[&one, &output]), [1.0; 3]);
        }
    }
}

#[test]
fn a_reply_without_an_output_is_an_error_even_where_none_is_expected() {
    assert!(metric("exact_match", "").score(&expecting(&[""]), &Reply::default()).is_err());
}

#[test]
fn a_note_is_given_only_where_it_explains_the_score() {
    assert_eq!(note("guarded_f1", "", "Oslo", "not Bergen"), "");
    let one_is_guarded = expecting(&["it is", "not"]);
    let scored = metric("guarded_f1", "").score(&one_is_guarded, &Reply::new("it is not"));
    assert_eq!(scored.unwrap().note, None);
}

#[test]
fn only_exact_match_is_right_or_wrong() {
    for (name, is_binary) in [("exact_match", true), ("token_f1", false), ("guarded_f1", false)] {
        let metric = metric(name, "");
        assert_eq!(metric.is_binary(), is_binary, "{name}");
    }
}

#[test]
fn last_number_compares_values() {
    for (output, expected, value) in [
        ("9 * 2 = $18.00.", "18", 1.0),
        ("so 1000 in all", "1,000", 1.0),
        ("so 18", "9 * 2 = 18\n#### 18", 1.0),
        ("18, not 20", "18", 0.0),
        ("so 25", "2.5", 0.0),
        ("so 4", "-4", 0.0),
        ("so 1/4", "3/4", 0.0),
        ("so she has eighteen left", "18", 0.0),
        ("I cannot tell", "Paris", 0.0),
        ("I cannot tell", "", 1.0),
    ] {
        for name in ["exact_match", "token_f1", "contains"] {
            assert_eq!(
                scored(name, "extract: last_number", output, &[expected]),
                value,
                "{output}"
            );
        }
    }
    let options = "{extract: last_number, numbers: true}";
    assert_eq!(scored("exact_match", options, "so 18", &["eighteen"]), 1.0);
    assert_eq!(note("exact_match", options, "so twenty", "18"), "extracted `20`");
}

#[test]
fn a_pattern_gives_the_first_group_of_its_last_match() {
    for (pattern, output, answer) in [
        (r"Answer: (\w+)", "Answer: Oslo. No! Answer: Bergen.", "Bergen"),
        (r"\b[A-D]\b", "Not A but C", "C"),
        (r"is (\d)|\[(\d)\]", "is 1 [2]", "2"),
        (r"Answer: (\w+)", "Bergen", ""),
    ] {
        let options = format!("{{normalise: none, extract: {{regex: '{pattern}'}}}}");
        assert_eq!(scored("exact_match", &options, output, &[answer]), 1.0, "{pattern}");
    }
}

#[test]
fn a_pointer_gives_the_value_as_it_was_typed() {
    for (pointer, output, answer) in [
        ("/a/1/b", r#" {"a": [0, {"b": "x\n"}]}"#, "x\n"),
        ("/a~1b~0", r#"{"a/b~": 1.10}"#, "1.10"),
        ("/a", "```json\n{\"a\": true}\n```\n", "true"),
        ("/a", r#"{"a": null}"#, ""),
        ("/a/b", r#"{"a": "x"}"#, ""),
        ("/a", r#"{"a": "x""#, ""),
    ] {
        let options = format!("{{normalise: none, extract: {{pointer: '{pointer}'}}}}");
        assert_eq!(scored("exact_match", &options, output, &[answer]), 1.0, "{output}");
    }
    let deep = "[".repeat(100_000);
    assert!(note("exact_match", "extract: {pointer: /0}", &deep, "x").contains("not JSON"));
}

#[test]
fn a_bad_extract_is_refused_with_a_next_step() {
    for (extract, said) in [
        ("{regex: '(a'}", "unclosed group"),
        ("{regex: ''}", "it is empty"),
        ("{regex: '(?=a)'}", "look-around"),
        ("{pointer: '$.items[0].name'}", "`/items/0/name`"),
        ("{pointer: /a~b}", "`~0`"),
        ("{regex: a, pointer: /a}", "one of `regex` and `pointer`"),
        ("{}", "one of `regex` and `pointer`"),
        ("{regx: a}", "did you mean `regex`?"),
        ("last-number", "did you mean `last_number`?"),
    ] {
        let problems = try_metric("exact_match", &format!("extract: {extract}")).err().unwrap();
        assert!(problems.to_string().contains(said), "{problems}");
    }
}

#[test]
fn a_signature_holds_all_that_decides_a_score() {
    for (name, options, signature) in [
        ("exact_match", "", "exact_match v1 normalise=standard"),
        ("token_f1", "{numbers: false, extract: none}", "token_f1 v1 normalise=standard"),
        (
            "guarded_f1",
            "{normalise: unicode, numbers: true, extract: last_number}",
            "guarded_f1 v1 normalise=unicode numbers=true extract=last_number",
        ),
        (
            "negation_consistency",
            r"extract: {regex: '(\w+)'}",
            r#"negation_consistency v1 normalise=standard extract=regex:"(\\w+)""#,
        ),
        ("answer_in_context@5", "", "answer_in_context@5 v1 match=word normalise=standard"),
        (
            "contains",
            "{value: Sorry, negate: true, extract: {pointer: /a}}",
            r#"contains v1 value="sorry" negate=true match=stem normalise=standard extract=pointer:"/a""#,
        ),
    ] {
        assert_eq!(metric(name, options).signature(), signature);
    }
}
