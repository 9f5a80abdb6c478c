use crate::case::{Case, Pair, Reply};
use crate::metric::testing::{expecting, metric, score};
use crate::metric::{Admission, Metric};

fn consistency() -> Box<dyn Metric> {
    metric("negation_consistency", "")
}

fn half(own: &[&str], other: &[&str]) -> Case {
    let pair = Pair { is_negated_half: false, other_expected: expecting(other).expected };
    Case { pair: Some(Box::new(pair)), ..expecting(own) }
}

#[test]
fn an_output_must_be_nearer_to_its_own_answer_and_a_tie_fails() {
    let case = half(&["red apple"], &["green apple"]);
    let outputs = ["red", "red apple pie", "apple", "pear", "green apple"];
    let scores = outputs.map(|output| score(&*consistency(), &case, &Reply::new(output)));
    assert_eq!(scores, [1.0, 1.0, 0.0, 0.0, 0.0]);
    assert!(consistency().is_binary());
}

#[test]
fn nearness_is_guarded_and_a_failure_gives_both_figures() {
    let case = half(&["it is cached"], &["it is not"]);
    let scored = consistency().score(&case, &Reply::new("it is never cached")).unwrap();
    // Two tokens are shared, of four and three: 4 / 7.
    let note = "guarded_f1 is 0.00 against its own answer and 0.57 against the other half's";
    assert_eq!(scored.note.unwrap().to_string(), note);
}

#[test]
fn only_a_pair_that_some_output_can_pass_is_scored() {
    let admit = |case: Case| consistency().admit(&case).map_err(|unfit| unfit.fault);
    assert_eq!(admit(expecting(&["yes"])), Ok(Admission::LeftOut));
    assert_eq!(admit(half(&["maybe", "yes"], &["maybe", "no"])), Ok(Admission::Scored));
    assert!(admit(half(&["Yes."], &["yes"])).unwrap_err().contains("the same words"));
    let mut lacking = half(&["yes"], &[]);
    lacking.pair.as_mut().unwrap().other_expected = None;
    assert_eq!(admit(lacking).unwrap_err(), "is paired with a case that has no `expected`");
}

#[test]
fn it_warns_of_an_answer_that_no_output_can_match() {
    let metric = crate::metric::testing::metric("negation_consistency", "extract: last_number");
    assert!(metric.warnings(&[&half(&["some"], &["3"])])[0].message.contains("has no number"));
}
