use super::*;
use crate::document::yaml;
use crate::error::{Place, Problems};
use crate::setting::{Setting, schema};
use crate::stats::Resampling;

fn read(settings: &str) -> Result<Regression, Problems> {
    Regression::read(&yaml::parse(settings, &Place::file("suite.yaml")).unwrap())
}

fn policy(settings: &str) -> Policy {
    Policy::default().with(Some(&read(settings).unwrap()))
}

#[test]
fn settings_replace_what_they_name_and_inherit_the_rest() {
    let suite = policy(
        "{confidence: 0.9, margin: 0.1, min_drop: 0.02, rounds: 500, seed: 7, inconclusive: warn, \
         require: better, correction: holm, false_alarms: 0.01}",
    );
    assert_eq!(
        suite,
        Policy {
            confidence: 0.9.into(),
            margin: 0.1.into(),
            min_drop: 0.02.into(),
            rounds: 500,
            seed: 7,
            inconclusive: OnInconclusive::Warn,
            require: Require::Better,
            correction: Correction::Holm,
            by_tag: true,
            min_drop_if_sampling: 0.02.into(),
            false_alarms: 0.01.into(),
        }
    );
    assert_eq!(suite.resampling(), Resampling { rounds: 500, seed: 7 });
    assert_eq!([suite.with(None), suite.with(Some(&read("{}").unwrap()))], [suite; 2]);
}

#[test]
fn off_or_false_turns_the_gate_off_and_no_other_word_is_taken() {
    assert!(matches!([read("off"), read("false")], [Ok(Regression::Off), Ok(Regression::Off)]));
    assert!(read("on").unwrap_err().to_string().contains("settings or `off`"));
}

#[test]
fn a_confidence_or_rounds_that_cannot_carry_a_verdict_is_refused() {
    for (settings, is_taken) in [
        ("confidence: 0.4", false),
        ("confidence: 0.5", false),
        ("confidence: 0.500001", true),
        ("confidence: 0.999999", true),
        // This is 1 to six decimals.
        ("confidence: 0.9999999", false),
        ("rounds: 99", false),
        ("rounds: 100", true),
    ] {
        assert_eq!(read(settings).is_ok(), is_taken, "{settings}");
    }
}

#[test]
fn a_looser_setting_is_named_and_a_stricter_or_equal_one_is_not() {
    for (strict, loose, said) in [
        ("margin: 0.05", "margin: 0.1", "`margin` went from 0.05 to 0.1"),
        ("min_drop: 0", "min_drop: 0.02", "`min_drop` went from 0 to 0.02"),
        ("inconclusive: fail", "inconclusive: warn", "`inconclusive` went from fail to warn"),
        ("require: better", "require: held", "`require` went from better to held"),
        ("correction: none", "correction: holm", "`correction` went from none to holm"),
    ] {
        let (strict, loose) = (policy(strict), policy(loose));
        assert_eq!(loose.looser_than(&strict), [said]);
        for (now, before) in [(strict, loose), (strict, strict), (loose, loose)] {
            assert!(now.looser_than(&before).is_empty(), "{said}");
        }
    }
}

#[test]
fn another_confidence_is_looser_whichever_way_it_moves() {
    for confidence in [0.9, 0.99] {
        let ways = policy(&format!("confidence: {confidence}")).looser_than(&Policy::default());
        assert!(ways[0].starts_with(&format!("`confidence` went from 0.95 to {confidence} (")));
    }
}

#[test]
fn the_schema_refers_to_one_definition_that_takes_off_or_the_keys() {
    assert_eq!(Regression::schema(), schema!({"$ref": "#/$defs/regression"}));
    let choices = &Regression::definition()["anyOf"];
    assert_eq!(choices[0]["enum"], schema!(["off", false]));
    assert_eq!(choices[1]["properties"]["margin"]["maximum"], 1);
}
