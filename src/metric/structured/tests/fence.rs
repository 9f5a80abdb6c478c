//! The metrics that read JSON share one rule for a code fence.

use crate::case::Reply;
use crate::metric::testing::{expecting, metric};

/// Whether `extract`, `slot_f1`, `json` and `is_json` each find the city.
fn read_by(output: &str) -> [bool; 4] {
    [
        ("exact_match", "extract: {pointer: /city}", "Oslo"),
        ("slot_f1", "", r#"{"city": "Oslo"}"#),
        ("json", "value: {city: Oslo}", ""),
        ("is_json", "fenced: true", ""),
    ]
    .map(|(name, options, expected)| {
        let score = metric(name, options).score(&expecting(&[expected]), &Reply::new(output));
        score.unwrap().tally.parts()[0].get() > 0.0
    })
}

#[test]
fn every_metric_reads_a_fence_by_the_same_rule() {
    let with_city = |form: &str| form.replace('#', r#"{"city": "Oslo"}"#);
    for alone in [
        "#",
        "```json\n#\n```",
        "````json\n#\n````\n",
        "~~~\n#\n~~~",
        "``` JSON title=\"a\"\r\n#\r\n```",
        "```json #```",
        "```json#\n```",
        "  ```\n  #\n  ```",
    ] {
        assert_eq!(read_by(&with_city(alone)), [true; 4], "{alone}");
        let in_prose = with_city(&format!("Here it is:\n{alone}\nAnything else?"));
        let has_fence = alone != "#";
        assert_eq!(read_by(&in_prose), [has_fence, has_fence, has_fence, false], "{alone}");
    }
    for unclear in ["```\n#\n```\nor\n```\n#\n```", "```json\n#", "``````", "```"] {
        assert_eq!(read_by(&with_city(unclear)), [false; 4], "{unclear}");
    }
}

#[test]
fn a_fence_inside_a_string_is_text() {
    let json = r#"{"city": "Oslo", "code": "```\n{}\n``` ~~~"}"#;
    assert_eq!(read_by(json), [true; 4]);
    assert_eq!(read_by(&format!("````json\n{json}\n````")), [true; 4]);
}
