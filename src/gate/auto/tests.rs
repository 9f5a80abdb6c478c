use super::*;
use crate::baseline::{Row, Scores, Tallies};
use crate::case::Tally;
use crate::gate::tests::of_one_metric;
use crate::gate::{Decision, Finding, Pairing, Policy, Require, Verdict};
use crate::stats::Fixed;

const RIGHT: &str = "11111111";
const WRONG: &str = "00000000";
const TOSS_UP: &str = "10101010";

/// Each case's replies, as one digit each: `1` is right, `0` wrong, and `e` an error.
fn scores(cases: &[impl AsRef<str>]) -> Scores {
    let row = |(index, replies): (usize, &str)| {
        let tallies = replies.chars().map(|reply| [Some(Tally::score(reply == '1'))].into());
        let mut all: Vec<Tallies> = tallies.collect();
        Row {
            id: format!("{index:04}"),
            errored: replies.contains('e'),
            tallies: all[0].clone(),
            replies: all.drain(..).filter(|_| replies.len() > 1).collect(),
            ..Row::default()
        }
    };
    let mut scores = of_one_metric(cases.iter().map(AsRef::as_ref).enumerate().map(row).collect());
    reduce_whole_passes(&mut scores, |_, tallies| Tally::mean(tallies));
    scores
}

fn cases(kinds: &[(usize, &'static str)]) -> Vec<&'static str> {
    kinds.iter().flat_map(|&(count, replies)| vec![replies; count]).collect()
}

/// The decision, and the replies that each case was asked for.
fn run_with(before: &[&str], now: &[&str], policy: Policy) -> (Decision, Vec<usize>) {
    let (limit, before, mut asked) = (now[0].len(), scores(before), vec![1; now.len()]);
    loop {
        let so_far: Vec<&str> = now.iter().zip(&asked).map(|(all, &count)| &all[..count]).collect();
        let so_far = scores(&so_far);
        let pairing = Pairing::new(&before, &so_far);
        let evidence = [Evidence::new(&pairing, vec![(0, policy)], limit, None)];
        let wanted = next_replies(&so_far, limit, &evidence, None, &Bars::default());
        if wanted.is_met() {
            let decision = evidence[0].decide().remove(0).1.unwrap();
            assert!(!evidence[0].finds_nothing() || decision.verdict == Verdict::Held);
            return (decision, asked);
        }
        wanted.calls().for_each(|(row, _)| asked[row] += 1);
    }
}

fn run(before: &[(usize, &'static str)], now: &[(usize, &'static str)]) -> (Decision, usize) {
    let (decision, asked) = run_with(&cases(before), &cases(now), Policy::default());
    (decision, asked.iter().sum())
}

#[test]
fn a_steady_system_is_asked_again_only_where_it_changed() {
    let before = [(30, RIGHT), (2, WRONG)];
    let (same, calls) = run(&before, &before);
    assert_eq!((same.verdict, calls), (Verdict::Held, 32));
    let (traded, calls) = run(&before, &[(1, WRONG), (31, RIGHT)]);
    assert_eq!((traded.verdict, calls), (Verdict::Held, 32 + 3 * 7));
    let (broken, calls) = run(&before, &[(1, WRONG), (29, RIGHT), (2, WRONG)]);
    assert_eq!((broken.passes(), calls), (false, 32 + 7));
    assert_eq!(broken.chance.unwrap().broken, ["0000"]);
}

#[test]
fn a_slip_is_asked_again_until_it_is_right_and_stays_in_the_value() {
    let before = [(80, RIGHT), (20, TOSS_UP)];
    let (decision, calls) =
        run(&before, &[(1, "00111111"), (79, RIGHT), (10, TOSS_UP), (10, "01010101")]);
    assert_eq!((decision.verdict, calls), (Verdict::Held, 102));
    assert_eq!(decision.comparison.now.get(), 0.89);
}

#[test]
fn an_unlucky_first_pass_is_followed_by_others_until_the_drop_is_gone() {
    let (decision, calls) = run(&[(10, RIGHT), (10, TOSS_UP)], &[(10, RIGHT), (10, "01010101")]);
    assert_eq!(
        (decision.verdict, decision.comparison.delta, calls),
        (Verdict::Held, Fixed::ZERO, 40)
    );
}

#[test]
fn a_drop_that_lasts_fails_after_every_pass_although_no_case_is_broken() {
    let (decision, calls) = run(&[(10, RIGHT), (10, "11101110")], &[(10, RIGHT), (10, "00010001")]);
    assert_eq!((decision.verdict, calls), (Verdict::Regressed, 160));
    let chance = decision.chance.unwrap();
    assert!(chance.broken.is_empty() && chance.p_chance.get() < 0.001, "{chance:?}");
}

#[test]
fn one_broken_case_fails_amid_noise_that_hides_it_from_the_shuffles() {
    let noisy = [(15, TOSS_UP), (14, "01010101")];
    let (decision, _) = run(&[(1, RIGHT), noisy[0], noisy[1]], &[(1, WRONG), noisy[0], noisy[1]]);
    assert!(!decision.passes() && decision.chance.unwrap().p_chance.get() > 0.02);
}

#[test]
fn with_two_replies_a_broken_case_is_no_evidence() {
    // One deal in six breaks it.
    let (decision, _) = run(&[(1, "11"), (9, "10")], &[(1, "00"), (9, "01")]);
    assert_eq!((decision.verdict, decision.chance.unwrap().broken.len()), (Verdict::Held, 1));
}

#[test]
fn a_gain_is_looked_for_only_where_it_is_required() {
    let [before, now] = ["00010001", "11101110"].map(|replies| cases(&[(10, replies)]));
    let (unasked, asked) = run_with(&before, &now, Policy::default());
    assert_eq!((unasked.verdict, asked), (Verdict::Held, vec![1; 10]));
    let better = Policy { require: Require::Better, ..Policy::default() };
    let (required, asked) = run_with(&before, &now, better);
    assert_eq!((required.verdict, asked), (Verdict::Improved, vec![8; 10]));
    assert!(!run_with(&now, &now, better).0.passes());
}

#[test]
fn an_error_counts_only_if_no_reply_to_its_case_is_as_good_as_before() {
    let (passing, calls) = run(&[(20, RIGHT)], &[(1, "e1111111"), (19, RIGHT)]);
    assert_eq!((passing.verdict, passing.comparison.cases.total, calls), (Verdict::Held, 19, 21));
    assert!(!run(&[(20, RIGHT)], &[(1, "eeeeeeee"), (19, RIGHT)]).0.passes());
}

#[test]
fn a_run_that_stops_while_a_metric_is_open_fails_whatever_the_policy_excuses() {
    let (before, now) = (scores(&[RIGHT, RIGHT, TOSS_UP]), scores(&["e", "1", "1"]));
    let policy = Policy { margin: Fixed::ONE, ..Policy::default() };
    let pairing = Pairing::new(&before, &now);
    let decision =
        Evidence::new(&pairing, vec![(0, policy)], 8, None).decide().remove(0).1.unwrap();
    assert_eq!((decision.finding(), decision.passes()), (Some(Finding::Unfinished), false));
}

#[test]
fn the_order_of_the_cases_moves_no_verdict() {
    let mut random = fastrand::Rng::with_seed(4);
    let policy = Policy { rounds: 200, ..Policy::default() };
    for _ in 0..20 {
        let mut draw = |chance: f64| -> String {
            (0..8).map(|_| if random.f64() < chance { '1' } else { '0' }).collect()
        };
        let mut pairs: Vec<[String; 2]> = (0..12).map(|_| [draw(0.8), draw(0.65)]).collect();
        let decided = |pairs: &[[String; 2]]| {
            let [before, now] =
                [0, 1].map(|side| pairs.iter().map(|it| &*it[side]).collect::<Vec<_>>());
            let (decision, asked) = run_with(&before, &now, policy);
            (decision.verdict, decision.chance.unwrap().p_chance, asked.iter().sum::<usize>())
        };
        let first = decided(&pairs);
        random.shuffle(&mut pairs);
        assert_eq!(decided(&pairs), first);
    }
}

#[test]
fn the_drop_that_a_steady_suite_detects_is_the_fewest_lost_cases_that_fail() {
    for size in [6, 32, 100, 180, 300, 1_000] {
        let lose = |lost: usize| run(&[(size, RIGHT)], &[(lost, WRONG), (size - lost, RIGHT)]).0;
        let fewest = (lose(0).detectable_drop().get() * size as f64).round() as usize;
        assert!(lose(fewest - 1).passes() && !lose(fewest).passes(), "{fewest} of {size}");
    }
}

#[test]
fn a_case_with_too_few_replies_keeps_its_earlier_ones_in_a_baseline() {
    let (before, now) = (scores(&[TOSS_UP, RIGHT]), scores(&["1", WRONG, "01"]));
    let completed = completed(&Pairing::new(&before, &now), 8, false, false);
    assert_eq!(completed.rows, [&before.rows[0], &now.rows[1], &now.rows[2]].map(Row::clone));
}
