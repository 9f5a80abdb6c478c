use std::sync::Arc;

use super::matching::{Candidates, in_any_order, in_listed_order};
use crate::case::{Case, Details, ExpectedCalls, Reply, ReplyKeys};
use crate::metric::testing::{expecting, metric, node, score, try_metric};
use crate::setting::{Section, Setting};

fn case(expected: &str) -> Case {
    let expected_calls = Some(ExpectedCalls::read(&node(expected)).unwrap());
    let details = Some(Arc::new(Details { expected_calls, ..Details::default() }));
    Case { details, ..expecting(&[]) }
}

fn reply(calls: &str) -> Reply {
    ReplyKeys::read_keys(&node(&format!("tool_calls: {calls}"))).unwrap().into_reply().unwrap()
}

fn scored(name: &str, options: &str, expected: &str, calls: &str) -> f64 {
    score(&*metric(name, options), &case(expected), &reply(calls))
}

fn note(options: &str, expected: &str, calls: &str) -> String {
    metric("tool_calls", options)
        .score(&case(expected), &reply(calls))
        .unwrap()
        .note
        .unwrap()
        .to_string()
}

#[test]
fn each_option_allows_what_it_says_and_no_more() {
    let expected = "[{name: a, arguments: {id: 1}}, {name: b, arguments: {city: New York}}]";
    let (a, b) = ("{name: a, arguments: {id: 1.0}}", "{name: b, arguments: {city: New York}}");
    let options = [
        "",
        "order: listed",
        "extra: allow",
        "missing: allow",
        "arguments: subset",
        "arguments: ignore",
        "ignore: c",
        "ignore_case: true",
    ];
    for (calls, scores) in [
        (format!("[{a}, {b}]"), [1, 1, 1, 1, 1, 1, 1, 1]),
        (format!("[{b}, {a}]"), [1, 0, 1, 1, 1, 1, 1, 1]),
        (format!("[{a}, {{name: c}}, {b}]"), [0, 0, 1, 0, 0, 0, 1, 0]),
        (format!("[{a}, {a}, {b}]"), [0, 0, 1, 0, 0, 0, 0, 0]),
        (format!("[{b}]"), [0, 0, 0, 1, 0, 0, 0, 0]),
        (format!("[{{name: a, arguments: {{id: 1, x: 2}}}}, {b}]"), [0, 0, 0, 0, 1, 1, 0, 0]),
        (format!("[{{name: a, arguments: {{id: '1'}}}}, {b}]"), [0, 0, 0, 0, 0, 1, 0, 0]),
        (format!("[{{name: a, arguments: '{{\"id\": 1'}}, {b}]"), [0, 0, 0, 0, 0, 1, 0, 0]),
        (format!("[{a}, {{name: b, arguments: {{city: new  york}}}}]"), [0, 0, 0, 0, 0, 1, 0, 1]),
    ] {
        let found = options.map(|options| scored("tool_calls", options, expected, &calls) as u8);
        assert_eq!(found, scores, "{calls}");
    }
    assert!(try_metric("tool_calls", "{extra: allow, missing: allow}").is_err());
}

#[test]
fn the_best_pairing_is_found_where_the_first_fails() {
    let expected = "[{name: a, arguments: {n: {$min: 1}}}, {name: a, arguments: {n: 1}}]";
    let calls = "[{name: a, arguments: {n: 1}}, {name: a, arguments: {n: 2}}]";
    assert_eq!(scored("tool_calls", "", expected, calls), 1.0);
    assert_eq!(scored("tool_calls", "order: listed", expected, calls), 0.0);
    assert_eq!(scored("tool_f1", "order: listed", expected, calls), 0.5);
}

#[test]
fn f1_counts_pairs_and_an_error_scores_nothing() {
    assert_eq!(scored("tool_f1", "", "[a, b, c]", "[{name: a}, {name: d}]"), 0.4);
    assert_eq!(scored("tool_f1", "", "[]", "[]"), 1.0);
    assert_eq!(scored("tool_f1", "", "[]", "[{name: a}]"), 0.0);
    let f1 = metric("tool_f1", "");
    for expected in ["[]", "[a]"] {
        assert_eq!(f1.pooling().case_score(&f1.worst(&case(expected))).get(), 0.0);
    }
}

#[test]
fn a_note_sets_each_expected_call_beside_the_nearest_actual_one() {
    let expected = "[{name: a, arguments: {id: 1, n: 5}}, {name: a, arguments: {id: 2, n: 6}}, b]";
    let calls = "[{name: a, arguments: {id: 2, n: 7}}, {name: c}, {name: a, arguments: {id: 1}}]";
    let lines = [
        "call 3: `a` at /n: expected 5, found no such key",
        r#"- a({"id": 1, "n": 5})"#,
        r#"+ a({"id":1})"#,
        "call 1: `a` at /n: expected 6, found 7",
        r#"- a({"id": 2, "n": 6})"#,
        r#"+ a({"id":2,"n":7})"#,
        "`b` was not called",
        "- b(…)",
        "call 2: `c` was called, and not expected",
        "+ c({})",
    ];
    assert_eq!(note("", expected, calls), lines.join("\n"));
    assert!(note("order: listed", "[a, b]", "[{name: b}, {name: a}]").contains("out of order"));
    assert!(note("", "[a]", "[{name: a, arguments: '{'}]").contains("not valid JSON"));
}

#[test]
fn many_calls_pair_off_as_few_do() {
    let list = |call: &dyn Fn(usize) -> String| {
        format!("[{}]", (0..40).map(call).collect::<Vec<_>>().join(", "))
    };
    let expected = list(&|n| format!("{{name: a, arguments: {{at: [{n}.0, {{k: Big {n}}}]}}}}"));
    let calls = list(&|n| format!("{{name: a, arguments: {{at: [{0}, {{k: big {0}}}]}}}}", 40 - n));
    assert_eq!(scored("tool_f1", "ignore_case: true", &expected, &calls), 0.975);
    assert_eq!(scored("tool_f1", "", &expected, &calls), 0.0);
    let either =
        list(&|n| format!("{{name: a, arguments: {{at: {{$any_of: [{}, {n}]}}}}}}", n + 1));
    let calls = list(&|n| format!("{{name: a, arguments: {{at: {}}}}}", 39 - n));
    assert_eq!(scored("tool_calls", "", &either, &calls), 1.0);
    for bound in ["min", "max"] {
        let ranges = list(&|n| format!("{{name: a, arguments: {{at: {{${bound}: {n}}}}}}}"));
        assert_eq!(scored("tool_calls", "", &ranges, &calls), 1.0);
    }
}

/// By trying every pairing.
fn most_pairs(fits: &[&[usize]], taken: &mut Vec<usize>, is_ordered: bool) -> usize {
    let Some((first, rest)) = fits.split_first() else { return taken.len() };
    let mut most = most_pairs(rest, taken, is_ordered);
    for &call in *first {
        if taken.iter().all(|&other| if is_ordered { other < call } else { other != call }) {
            taken.push(call);
            most = most.max(most_pairs(rest, taken, is_ordered));
            taken.pop();
        }
    }
    most
}

#[test]
fn a_pairing_is_sound_and_as_large_as_any() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..1_000 {
        let (expected, actual, density) = (random.usize(..7), random.usize(..7), random.f64());
        let fits: Vec<Vec<usize>> = (0..expected)
            .map(|_| (0..actual).filter(|_| random.f64() < density).collect())
            .collect();
        let fits: Vec<&[usize]> = fits.iter().map(Vec::as_slice).collect();
        let of =
            |&row| Candidates::new((0..actual).collect(), move |call| <[_]>::contains(row, &call));
        let candidates: Vec<_> = fits.iter().map(of).collect();
        let candidates: Vec<_> = candidates.iter().collect();
        for (is_ordered, partners) in
            [(false, in_any_order(&candidates, actual)), (true, in_listed_order(&candidates))]
        {
            assert!(
                partners.iter().zip(&fits).all(|(it, fits)| it.is_none_or(|it| fits.contains(&it)))
            );
            let mut calls: Vec<usize> = partners.into_iter().flatten().collect();
            if !is_ordered {
                calls.sort_unstable();
            }
            assert!(calls.is_sorted_by(|a, b| a < b), "{fits:?}");
            assert_eq!(calls.len(), most_pairs(&fits, &mut Vec::new(), is_ordered), "{fits:?}");
        }
    }
}
