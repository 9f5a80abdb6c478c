mod fence;

use crate::case::{Reply, Tally};
use crate::metric::Score;
use crate::metric::testing::{expecting, metric};

const OSLO: &str = r#"[{"text": "Oslo", "type": "LOC"}]"#;

fn scored(name: &str, output: &str, expected: &str) -> Score {
    metric(name, "").score(&expecting(&[expected]), &Reply::new(output)).unwrap()
}

/// Right, spurious and missed.
fn counts(name: &str, output: &str, expected: &str) -> [u32; 3] {
    let tally = scored(name, output, expected).tally;
    [0, 1, 2].map(|part| tally.parts()[part].get() as u32)
}

#[test]
fn a_wrong_type_is_both_a_false_positive_and_a_false_negative() {
    let score = scored("entity_f1", r#"[{"text": "Oslo", "type": "ORG"}]"#, OSLO);
    assert_eq!(score.tally, Tally::counts([0.0, 1.0, 1.0]));
    assert_eq!(
        score.by_type,
        [
            ("LOC".into(), Tally::counts([0.0, 0.0, 1.0])),
            ("ORG".into(), Tally::counts([0.0, 1.0, 0.0]))
        ]
    );
    assert_eq!(score.note.unwrap().to_string(), "missed: LOC `Oslo`; not expected: ORG `Oslo`");
}

#[test]
fn entities_are_read_in_each_common_shape() {
    for shape in [
        r#"[{"entity": "Oslo", "label": "LOC"}]"#,
        r#"[{"word": "Oslo", "entity_group": "LOC", "score": 0.9, "start": 0, "end": 4}]"#,
        r#"{"text": "Oslo is cold", "entities": [{"entity": "LOC", "value": "Oslo"}]}"#,
        r#"{"span": "Oslo", "type": "LOC"}"#,
        r#"[["Oslo", "LOC"]]"#,
        r#"{"LOC": ["Oslo"], "PER": [], "ORG": null}"#,
        r#"{"entities": {"LOC": [{"name": "oslo"}]}}"#,
        "Here they are:\n```json\n{\"LOC\": \"Oslo\"}\n```\nAnything else?",
    ] {
        assert_eq!(counts("entity_f1", shape, OSLO), [1, 0, 0], "{shape}");
        assert_eq!(counts("entity_f1", OSLO, shape), [1, 0, 0], "{shape}");
    }
}

#[test]
fn offsets_decide_where_both_sides_have_them() {
    let first = r#"[{"text": "Oslo", "type": "LOC", "start": 0, "end": 4}]"#;
    let second = r#"[{"text": "Oslo", "type": "LOC", "span": [9, 13]}]"#;
    assert_eq!(counts("entity_f1", first, second), [0, 1, 1]);
    assert_eq!(counts("entity_f1", first, r#"[[0, 4, "LOC"]]"#), [1, 0, 0]);
}

#[test]
fn a_repeated_or_unreadable_entity_is_a_false_positive() {
    assert_eq!(counts("entity_f1", r#"{"LOC": ["Oslo", "Oslo"]}"#, OSLO), [1, 1, 0]);
    assert_eq!(counts("entity_f1", r#"[["Oslo", "LOC"], {"entity": "Rome"}, 7]"#, OSLO), [1, 2, 0]);
    assert_eq!(counts("entity_f1", "null", ""), [0, 1, 0]);
}

#[test]
fn slots_are_read_in_each_common_shape() {
    for shape in [
        r#"{"to": {"city": "Oslo"}, "day": ["Tue", "Mon"], "seat": null, "meal": ""}"#,
        r#"{"intent": "book", "slots": {"to.city": "Oslo", "day": ["Mon", "Tue"]}}"#,
        r#"[{"slot": "to.city", "value": "Oslo"}, ["day", "Mon"], {"day": "Tue"}]"#,
    ] {
        assert_eq!(
            counts("slot_f1", shape, r#"{"to.city": "Oslo", "day": ["Mon", "Tue"]}"#),
            [3, 0, 0],
            "{shape}"
        );
    }
    assert_eq!(
        counts("slot_f1", r#"{"doctor": "A", "slots": []}"#, r#"{"doctor": "B", "slots": []}"#),
        [0, 1, 1]
    );
}

#[test]
fn values_differ_in_all_but_case_spaces_and_the_spelling_of_a_number() {
    let same = |a, b| {
        counts("slot_f1", &format!(r#"{{"x": {a}}}"#), &format!(r#"{{"x": {b}}}"#)) == [1, 0, 0]
    };
    for (a, b) in
        [("2.0", "2"), ("\"2\"", "2"), ("\"1.10\"", "1.10"), ("\" New  york\"", "\"New York\"")]
    {
        assert!(same(a, b), "{a} {b}");
    }
    for (a, b) in [
        ("25", "2.5"),
        ("4", "-4"),
        ("20", "2"),
        ("\"1.10\"", "\"1.1\""),
        ("\"C\"", "\"C++\""),
        ("\"Hague\"", "\"The Hague\""),
        ("12345678901234567890123", "12345678901234567890124"),
    ] {
        assert!(!same(a, b), "{a} {b}");
    }
}

#[test]
fn what_is_not_json_scores_0_even_when_nothing_is_expected() {
    for output in [
        "Oslo is a city.",
        "",
        "[{",
        "```\n[]\n```\nor\n```\n[]\n```",
        r#"{"a": 1, "a": 2}"#,
        r#"{"a": NaN}"#,
    ] {
        assert_eq!(counts("entity_f1", output, OSLO), [0, 0, 1]);
        assert_eq!(counts("slot_f1", output, ""), [0, 1, 0]);
        assert!(scored("slot_f1", output, "").note.unwrap().to_string().contains("JSON"));
    }
    assert_eq!(counts("entity_f1", &format!("[{}1]", "1,".repeat(200_000)), OSLO), [0, 0, 1]);
    assert_eq!(counts("entity_f1", "[]", ""), [0, 0, 0]);
    assert_eq!(metric("slot_f1", "").worst(&expecting(&[])), Tally::counts([0.0, 1.0, 0.0]));
    assert_eq!(metric("entity_f1", "").worst(&expecting(&[OSLO])), Tally::counts([0.0, 0.0, 1.0]));
}

#[test]
fn the_note_says_why_an_output_is_not_json() {
    let note = |output| scored("slot_f1", output, "{}").note.unwrap().to_string();
    assert_eq!(note(r#"{"a": 1, "a": 2}"#), "the output is ambiguous JSON: `a` is given twice");
    assert_eq!(note(r#"{"a": "\q"}"#), "the output is not JSON: unknown escape");
}

#[test]
fn a_malformed_expected_is_refused() {
    for expected in
        ["Oslo", "7", r#"["Oslo"]"#, r#"[{"text": "Oslo"}]"#, r#"{"text": "Oslo", "type": null}"#]
    {
        let unfit = metric("entity_f1", "").admit(&expecting(&[expected])).unwrap_err();
        assert!(unfit.fault.starts_with("has an `expected` that"), "{expected}");
    }
}

#[test]
fn the_best_of_several_answers_counts() {
    let score = metric("slot_f1", "")
        .score(&expecting(&[r#"{"a": 1}"#, r#"{"a": 2}"#, ""]), &Reply::new(r#"{"a": 2}"#));
    assert_eq!(score.unwrap().tally, Tally::counts([1.0, 0.0, 0.0]));
}

#[test]
fn each_item_is_counted_once_and_the_types_add_up() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut draw = || -> Vec<[String; 2]> {
            let entity = |random: &mut fastrand::Rng| {
                [random.char('a'..='b').into(), random.u8(..40).to_string()]
            };
            (0..random.usize(..50)).map(|_| entity(&mut random)).collect()
        };
        let (a, b) = (draw(), draw());
        let (output, expected) =
            (serde_json::to_string(&a).unwrap(), serde_json::to_string(&b).unwrap());
        let [right, spurious, missed] = counts("entity_f1", &output, &expected);
        assert_eq!([right + spurious, right + missed], [a.len() as u32, b.len() as u32]);
        assert_eq!(counts("entity_f1", &expected, &output), [right, missed, spurious]);
        let score = scored("entity_f1", &output, &expected);
        for part in 0..3 {
            let sum: i64 = score.by_type.iter().map(|(_, tally)| tally.parts()[part].0).sum();
            assert_eq!(sum, score.tally.parts()[part].0);
        }
    }
}
