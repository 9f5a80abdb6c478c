use crate::case::Resources;

use super::*;
use crate::case::Part;
use crate::metric::Built;
use crate::metric::testing::{expecting, metric, score, with_repeats};

fn pass_at(k: usize, repeats: usize, options: &str) -> Built {
    with_repeats(&format!("pass@{k}"), options, repeats)
}

#[test]
fn the_estimate_is_the_share_of_all_sets_of_k_tries_that_hold_a_pass() {
    const TRIES: usize = 6;
    for k in 1..=TRIES {
        let metric = pass_at(k, TRIES, "").unwrap();
        let sets = || (0_u32..1 << TRIES).filter(|set| set.count_ones() as usize == k);
        for passes in 0..=TRIES {
            let with_a_pass = sets().filter(|set| (set.trailing_zeros() as usize) < passes).count();
            let tries: Vec<Tally> = (0..TRIES).map(|nth| Tally::score(nth < passes)).collect();
            let share = with_a_pass as f64 / sets().count() as f64;
            assert_eq!(metric.reduce(&tries), Tally::score(share), "{passes} passes, k = {k}");
        }
    }
}

#[test]
fn pass_to_the_k_is_the_share_of_all_sets_of_k_tries_that_hold_no_failure() {
    const TRIES: usize = 6;
    for k in 1..=TRIES {
        let metric = with_repeats(&format!("pass^{k}"), "", TRIES).unwrap();
        assert_eq!(
            metric.signature(),
            format!("pass^{k} v1 of=(exact_match v1 normalise=standard)")
        );
        let sets = || (0_u32..1 << TRIES).filter(|set| set.count_ones() as usize == k);
        for passes in 0..=TRIES {
            let share =
                sets().filter(|set| set >> passes == 0).count() as f64 / sets().count() as f64;
            let tries: Vec<Tally> = (0..TRIES).map(|nth| Tally::score(nth < passes)).collect();
            assert_eq!(metric.reduce(&tries), Tally::score(share), "{passes} passes, k = {k}");
        }
    }
}

#[test]
fn k_may_not_exceed_the_repeats() {
    assert!(pass_at(4, 3, "").err().unwrap().to_string().contains("`run: {repeats: 4}`"));
}

#[test]
fn only_a_metric_that_gives_each_try_0_or_1_can_decide() {
    for of in ["token_f1", "negation_consistency"] {
        let problems = pass_at(1, 1, &format!("of: {of}")).err().unwrap();
        assert!(problems.to_string().contains("cannot decide a pass"), "{problems}");
    }
}

#[test]
fn each_try_is_read_and_scored_by_the_deciding_metric() {
    let pass = pass_at(2, 3, "").unwrap();
    assert_eq!(pass.signature(), "pass@2 v1 of=(exact_match v1 normalise=standard)");
    let (case, [right, wrong]) = (expecting(&["Oslo"]), ["oslo", "in Oslo"].map(Reply::new));
    assert_eq!([score(&*pass, &case, &right), score(&*pass, &case, &wrong)], [1.0, 0.0]);
    assert_eq!(
        pass.score_batch(&[(&case, &right), (&case, &wrong)]),
        [Ok(Score::new(1)), Ok(Score::new(0))]
    );
    assert_eq!(pass_at(1, 1, "of: hit@3").unwrap().role(), Role::Reads(Part::ContextIds));
}

#[test]
fn it_warns_where_the_deciding_metric_misleads() {
    let (cases, decider) = ([&expecting(&["some"])], metric("exact_match", "extract: last_number"));
    let warnings = decider.warnings(&cases);
    assert_eq!(warnings.len(), 1);
    assert_eq!(
        Pass { name: "pass@1".into(), passing: Passing::Any, k: 1, decider }.warnings(&cases),
        warnings
    );
}

#[test]
fn a_deciding_metric_that_cannot_start_stops_the_suite() {
    struct Keyless;

    impl Metric for Keyless {
        fn signature(&self) -> String {
            "keyless v1".into()
        }

        fn score(&self, _: &Case, _: &Reply) -> Result<Score, String> {
            Err("not started".into())
        }

        fn start(&self, _: &Resources) -> Result<(), Problems> {
            Err(Problem::new("no key").into())
        }
    }

    let pass =
        Pass { name: "pass@1".into(), passing: Passing::Any, k: 1, decider: Box::new(Keyless) };
    assert_eq!(pass.start(&Resources::default()).unwrap_err().to_string(), "no key");
}
