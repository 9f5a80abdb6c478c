use super::*;
use crate::case::Digest;

/// Cases that each have a score, or none, under the metrics `a` and `b`.
fn table(cases: &[(&str, [Option<f64>; 2])]) -> Scores {
    let mut table = scores(&vec![0.0; cases.len()]);
    table.columns =
        ["a", "b"].map(|name| Column { name: name.into(), ..table.columns[0].clone() }).into();
    for (row, &(id, scores)) in table.rows.iter_mut().zip(cases) {
        row.fingerprint = Digest::default().add(id).finish();
        (row.id, row.tallies) = (id.into(), scores.map(|score| score.map(Tally::score)).into());
    }
    table
}

fn perfect(ids: &[&str]) -> Scores {
    table(&ids.iter().map(|&id| (id, [Some(1.0); 2])).collect::<Vec<_>>())
}

fn edited(mut scores: Scores, edit: impl FnOnce(&mut Scores)) -> Scores {
    edit(&mut scores);
    scores
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

fn between(before: &Scores, now: &Scores) -> Changes {
    Changes::between(&Pairing::new(before, now))
}

#[test]
fn cases_are_matched_by_id_and_edited_when_their_fingerprint_moves() {
    let now = edited(perfect(&["b", "d", "e", "f"]), |now| now.rows[2].fingerprint = 1);
    assert_eq!(
        between(&perfect(&["a", "c", "d", "e", "g"]), &now),
        Changes {
            added_cases: names(&["b", "f"]),
            removed_cases: names(&["a", "c", "g"]),
            edited_cases: names(&["e"]),
            ..Changes::default()
        }
    );
}

#[test]
fn metrics_are_matched_by_name_and_redefined_when_their_signature_moves() {
    let before = perfect(&["x"]);
    let now = edited(perfect(&["x"]), |now| {
        (now.columns[0].name, now.columns[1].name) = ("b".into(), "c".into());
        now.columns[0].signature = String::from("m v2").into();
    });
    assert_eq!(
        between(&before, &now),
        Changes {
            added_metrics: names(&["c"]),
            removed_metrics: names(&["a"]),
            redefined_metrics: names(&["b"]),
            ..Changes::default()
        }
    );
    let unpaired = |column| compare(&Pairing::new(&before, &now), column, &Policy::default());
    assert_eq!(unpaired(0), Err(Unpaired::Redefined { before: "m v1".into() }));
    assert_eq!(unpaired(1), Err(Unpaired::NewMetric));
}

#[test]
fn cases_that_leave_or_join_a_metric_are_listed_under_it() {
    let one = Some(1.0);
    let before = table(&[("x", [None, one]), ("y", [one, one]), ("z", [None, None])]);
    let now = table(&[("x", [one, None]), ("y", [None, None]), ("z", [None, None])]);
    assert_eq!(
        between(&before, &now),
        Changes {
            left: vec![("a".into(), names(&["y"])), ("b".into(), names(&["x", "y"]))],
            joined: vec![("a".into(), names(&["x"]))],
            ..Changes::default()
        }
    );
}

#[test]
fn other_scores_and_past_errors_are_listed_and_do_not_alter_the_suite() {
    let before = edited(perfect(&["w", "x", "y", "z"]), |before| before.rows[3].errored = true);
    let now = [("w", [0.5, 1.0]), ("x", [1.0, 0.5]), ("y", [0.5, 0.5]), ("z", [1.0, 1.0])];
    let changes = between(&before, &table(&now.map(|(id, scores)| (id, scores.map(Some)))));
    assert!(!changes.alter_the_suite());
    assert_eq!(
        changes,
        Changes {
            rescored_cases: names(&["w", "x", "y"]),
            worse_cases: names(&["w", "x", "y"]),
            recovered_cases: names(&["z"]),
            errored_before: names(&["z"]),
            ..Changes::default()
        }
    );
}

#[test]
fn any_one_change_alters_the_suite() {
    let (none, one, by_metric) =
        (Changes::default, || names(&["x"]), || vec![("a".into(), names(&["x"]))]);
    for changes in [
        Changes { added_cases: one(), ..none() },
        Changes { added_metrics: one(), ..none() },
        Changes { joined: by_metric(), ..none() },
        Changes { removed_cases: one(), ..none() },
        Changes { edited_cases: one(), ..none() },
        Changes { removed_metrics: one(), ..none() },
        Changes { redefined_metrics: one(), ..none() },
        Changes { left: by_metric(), ..none() },
    ] {
        assert!(changes.alter_the_suite(), "{changes:?}");
    }
}

#[test]
fn carrying_over_keeps_the_baselines_tally_wherever_both_runs_have_one() {
    let (old, new) = (Some(1.0), Some(0.5));
    let before = table(&[("edited", [old, old]), ("joined", [old, None]), ("left", [old, old])]);
    let now = [
        ("added", [new, new]),
        ("edited", [new, new]),
        ("joined", [new, new]),
        ("left", [None, new]),
    ];
    let carried = [now[0], now[1], ("joined", [old, new]), ("left", [None, old])];
    let [now, carried] =
        [now, carried].map(|cases| edited(table(&cases), |run| run.rows[1].fingerprint = 1));
    assert_eq!(carry_over(&Pairing::new(&before, &now), &[]).laid_over(now.clone()), carried);
}

#[test]
fn a_carried_case_stays_errored_only_if_it_keeps_a_tally_of_its_error() {
    let (old, new) = (Some(1.0), Some(0.0));
    let before = table(&[("w", [old, old]), ("x", [old, None]), ("y", [old, None])]);
    let before = edited(before, |before| before.rows[0].output.text = "right".into());
    let mut now = table(&[("w", [new, new]), ("x", [new, new]), ("y", [new, new])]);
    (now.rows[0].errored, now.rows[1].errored) = (true, true);
    let carried = carry_over(&Pairing::new(&before, &now), &[]).laid_over(now.clone());
    assert_eq!(carried.rows[0], before.rows[0]);
    assert_eq!([carried.rows[1].errored, carried.rows[2].errored], [true, false]);
}

#[test]
fn a_negation_pair_is_compared_only_if_both_its_halves_can_be() {
    let ids = ["x", "x/negated", "y", "y/negated"];
    let mut before = table(&ids.map(|id| (id, [(id.len() == 1).then_some(1.0), Some(1.0)])));
    before.columns[0].of_pairs = true;
    let now = edited(before.clone(), |now| now.rows[3].fingerprint = 1);
    let paired = |column| {
        let comparison = compare(&Pairing::new(&before, &now), column, &Policy::default()).unwrap();
        (comparison.cases.total, comparison.clusters.total)
    };
    assert_eq!([paired(0), paired(1)], [(1, 1), (3, 2)]);
}

#[test]
fn a_case_is_followed_to_a_new_id_even_if_another_takes_its_old_one() {
    let before = table(&[("a", [Some(0.0); 2]), ("b", [Some(1.0); 2])]);
    let mut now = table(&[("a", [None; 2]), ("b", [Some(0.0); 2]), ("c", [Some(1.0); 2])]);
    now.rows[0].fingerprint = 1;
    (now.rows[1].fingerprint, now.rows[2].fingerprint) =
        (before.rows[0].fingerprint, before.rows[1].fingerprint);
    let expected = Changes {
        added_cases: names(&["a"]),
        renamed_cases: names(&["b", "c"]),
        ..Changes::default()
    };
    assert_eq!(between(&before, &now), expected);
}

#[test]
fn taking_a_run_over_rewrites_only_the_cases_whose_scores_changed() {
    let (old, new) = (Some(1.0), Some(0.5));
    let before = table(&[("same", [old, old]), ("worse", [old, old])]);
    let mut now = table(&[("same", [old, old]), ("worse", [old, new])]);
    now.rows.iter_mut().for_each(|row| row.output.text = "other words".into());
    assert_eq!(
        take_over(&Pairing::new(&before, &now), &[]).laid_over(now.clone()).rows,
        [before.rows[0].clone(), now.rows[1].clone()]
    );
}
