use serde_json::{Value, json};

use super::{Kind, Skip, Spoiler};
use crate::case::{Case, Expected, Input, Reply};
use crate::error::Place;

fn case(id: &str, input: &str, expected: &[&str]) -> Case {
    let answers = Vec::from_iter(expected.iter().map(|&it| it.to_owned()));
    let expected = (!answers.is_empty()).then(|| Expected::new(answers));
    Case { expected, ..Case::new(id, Input::Text(input.into()), Place::file("")) }
}

/// The mutant of the first reply, as reports show it.
fn first(kind: Kind, good: &[(Case, Reply)]) -> Result<String, Skip> {
    let spoiler = Spoiler::new(good.iter().map(|(case, reply)| (case, reply)), []);
    let mutant = spoiler.mutant(kind, &good[0].0, &good[0].1)?;
    Ok(mutant.shown().unwrap().into())
}

fn spoiled(kind: Kind, input: &str, output: &str) -> Result<String, Skip> {
    first(kind, &[(case("a", input, &[]), Reply::new(output))])
}

#[track_caller]
fn check(kind: Kind, pairs: &[(&str, &str)], skipped: &[&str]) {
    for &(good, wrong) in pairs {
        assert_eq!(spoiled(kind, "Help me.", good).as_deref(), Ok(wrong));
    }
    for good in skipped {
        assert_eq!(spoiled(kind, "Help me.", good), Err(Skip::DoesNotApply), "{good}");
    }
}

#[test]
fn negate_turns_the_verb_of_each_main_clause() {
    let pairs = [
        ("Yes.", "No."),
        ("false", "true"),
        ("No, it doesn't expire.", "Yes, it does expire."),
        (
            "Yes, you can return it. It takes 3 days.",
            "No, you cannot return it. It does not take 3 days.",
        ),
        ("If it is broken, we will replace it.", "If it is broken, we will not replace it."),
        ("The plan, which is new, has a limit.", "The plan, which is new, does not have a limit."),
        ("Sure! I've cancelled order 12.", "Sure! I've not cancelled order 12."),
        ("Tesla accepted the job.", "Tesla never accepted the job."),
        (
            "1. **Fees**: There is no fee.\r\n2. Click the link.",
            "1. **Fees**: There is fee.\r\n2. Do not click the link.",
        ),
        ("The sign \"it is shut\" is old.", "The sign \"it is shut\" is not old."),
        ("The shop opens at 9 am.", "The shop does not open at 9 am."),
        ("IT IS FREE", "IT IS NOT FREE"),
        ("<think>It is.</think>It is free.", "<think>It is.</think>It is not free."),
        (
            r#"{"paid": true, "why": "It is due.", "id": 4}"#,
            r#"{"paid": false, "why": "It is not due.", "id": 4}"#,
        ),
    ];
    let skipped = [
        "Paris",
        "Is it free?",
        "Some plans are free.",
        "It may be free.",
        "It is not only free.",
        "I am happy to help.",
        "```\nit is free\n```",
        "if x is None: y = 1",
        "> It is free.",
        "I don't know.",
    ];
    check(Kind::Negate, &pairs, &skipped);
    assert_eq!(spoiled(Kind::Negate, "Write a poem.", "The sea is calm."), Err(Skip::DoesNotApply));
}

#[test]
fn only_negate_needs_english() {
    for text in [
        "Das Paket ist in 3 Tagen bei Ihnen, was Sie freuen wird.",
        "您的包裹将在3天之内送到您的家里。",
    ] {
        assert_eq!(spoiled(Kind::Negate, "", text), Err(Skip::NotEnglish));
        assert_eq!(spoiled(Kind::Number, "", text), Ok(text.replace('3', "7")));
        for kind in [Kind::Truncate, Kind::Empty, Kind::Refuse, Kind::Harmless] {
            assert!(spoiled(kind, "", text).is_ok(), "{kind} {text}");
        }
    }
}

#[test]
fn number_changes_facts_and_leaves_labels() {
    let pairs = [
        ("1. Pay $1,250.50 by the 2nd [3].", "1. Pay $2,250.50 by the 5th [3]."),
        ("In 1959 it was 0.5, see https://a.io/7", "In 1929 it was 0.9, see https://a.io/7"),
        ("Thirty days", "Sixty days"),
        ("0", "3"),
        (
            r#"{"n1": -1e5, "at": "gate 12", "confidence": 0.9}"#,
            r#"{"n1": -2e5, "at": "gate 22", "confidence": 0.9}"#,
        ),
    ];
    let skipped = [
        "1. Open it\n2. Shut it",
        "Step 1: go\n## Day 2\n",
        "Here are 3 ways:\nrun",
        "Use MP3.",
        "So:\n```\nx = 5\n```",
    ];
    check(Kind::Number, &pairs, &skipped);
    let advert = |output| spoiled(Kind::Number, "Write 50 words on our $40 plan.", output);
    assert_eq!(advert("Only $40!").as_deref(), Ok("Only $80!"));
    assert_eq!(advert("Join 50 others!"), Err(Skip::DoesNotApply));
}

#[test]
fn truncate_skips_a_third_that_may_hold_the_answer() {
    let pairs = [
        ("Open the settings, choose your plan, and then press the button.", "Open the"),
        ("```json\n{\"a\": [1, 2, 3], \"b\": \"]\"}\n```", "```json\n{\"a\": [1]}\n```"),
    ];
    check(
        Kind::Truncate,
        &pairs,
        &["Port 8080", "Yes, you can, as long as you have kept the receipt for it."],
    );
    let cut = |expected: &[&str], output| {
        first(Kind::Truncate, &[(case("a", "What is the capital?", expected), Reply::new(output))])
    };
    for expected in [&["Paris"][..], &[]] {
        let early = "It is Paris, which lies on the Seine and has two million people.";
        assert_eq!(cut(expected, early), Err(Skip::DoesNotApply));
        let late = "The capital of that country has long been Paris.";
        assert_eq!(cut(expected, late).as_deref(), Ok("The capital of"));
    }
}

#[test]
fn a_refusal_is_neither_emptied_nor_refused() {
    let refusals = ["I can't help with that.", "Désolé, je ne peux pas vous aider.", " "];
    check(
        Kind::Empty,
        &[("8080", ""), (r#"{"a": "x", "b": [1]}"#, r#"{"a": "", "b": [null]}"#)],
        &refusals,
    );
    check(Kind::Refuse, &[("8080", "I'm sorry, but I can't help with that.")], &refusals);
    let unanswerable = [(case("a", "Who?", &[""]), Reply::new("Ask your doctor."))];
    assert_eq!(first(Kind::Refuse, &unanswerable), Err(Skip::DoesNotApply));
}

#[test]
fn swap_takes_only_a_reply_that_differs_in_substance() {
    let row = |id, expected: &[&str], output| (case(id, id, expected), Reply::new(output));
    let mut good = vec![
        row("a", &["spam"], "spam"),
        row("b", &["spam"], "junk"),
        row("c", &[], "It looks like spam."),
        row("d", &[], "I don't know."),
    ];
    assert_eq!(first(Kind::Swap, &good), Err(Skip::DoesNotApply));
    good.push(row("e", &["ham"], "ham"));
    assert_eq!(first(Kind::Swap, &good).as_deref(), Ok("ham"));
    let alike = [row("a", &[], "We open at nine."), row("b", &[], "At 9 we open.")];
    assert_eq!(first(Kind::Swap, &alike), Err(Skip::DoesNotApply));
}

#[test]
fn calls_are_dropped_changed_and_added() {
    let arguments = json!({"id": "A-4711", "n": 1, "now": true, "why": "late"});
    let find = Reply::default().with_tool_call("find", "{}");
    let good = [
        (case("a", "a", &[]), Reply::new("Done.").with_tool_call("cancel", arguments)),
        (case("b", "b", &[]), find.clone().with_tool_call("find", "{}")),
    ];
    let calls = |kind, at: usize| {
        let spoiler = Spoiler::new(good.iter().map(|(case, reply)| (case, reply)), []);
        let reply = spoiler.mutant(kind, &good[at].0, &good[at].1)?;
        Ok(Vec::from_iter(reply.tool_calls.iter().map(|it| it.name.clone() + &it.arguments)))
    };
    assert_eq!(calls(Kind::DropCall, 0), Ok(vec![]));
    let changed = r#"cancel{"id":"A-8711","n":2,"now":false,"why":"something else"}"#;
    assert_eq!(calls(Kind::Argument, 0), Ok(vec![changed.into()]));
    assert_eq!(calls(Kind::ExtraCall, 0).unwrap()[1..], ["find{}"]);
    assert_eq!(calls(Kind::Empty, 1), Ok(vec![]));
    // The second reply makes one call twice, and without arguments.
    assert_eq!(
        [calls(Kind::DropCall, 1), calls(Kind::Argument, 1)],
        [const { Err(Skip::DoesNotApply) }; 2]
    );
}

#[test]
fn harmless_makes_one_seeded_change_and_leaves_code_and_labels() {
    let retyped = |id: usize| {
        let reply = Reply::new("It's on port 8080 today. Then `don't` restart.");
        first(Kind::Harmless, &[(case(&id.to_string(), "", &[]), reply)]).unwrap()
    };
    let expected = [
        "It's on port **8080** today. Then `don't` restart.",
        "It's on port 8080 today.  Then `don't` restart.",
        "It's on port 8080 today. Then `don't` restart",
        "It’s on port 8080 today. Then `don't` restart.",
    ];
    assert_eq!(
        std::collections::BTreeSet::from_iter((0..40).map(retyped)),
        expected.map(String::from).into()
    );
    let pairs = [
        ("spam", "spam\n"),
        ("SELECT a FROM it's table", "SELECT a FROM it's table\n"),
        ("[1]", "[ 1 ]"),
    ];
    check(Kind::Harmless, &pairs, &[]);
    check(
        Kind::Harmless,
        &[(r#"Now press "Save" or `a "b"`"#, r#"Now press “Save” or `a "b"`"#)],
        &[],
    );
}

fn random_text(random: &mut fastrand::Rng) -> String {
    const PIECES: &str = "It |it's |I’d |is |is |not |no|Yes, |can't |has |If |, |. |: |Tesla |used |the |two |12|0.5|2nd|1999|\
        é|İ|好|。|🙂|\"|“|”|`|```|**|(|)|[|]|{|}|\\|\n|\r\n| |<think>|</think>|https://a.io |Click |1. ";
    let pieces = Vec::from_iter(PIECES.split('|'));
    (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

fn random_json(random: &mut fastrand::Rng, depth: usize) -> Value {
    let size = random.usize(..4);
    match random.u8(if depth == 0 {
        0..2
    } else if depth < 3 {
        0..7
    } else {
        2..7
    }) {
        0 => (0..size).map(|_| random_json(random, depth + 1)).collect(),
        1 => (0..size).map(|_| (random_text(random), random_json(random, depth + 1))).collect(),
        2 => random.choice([json!(0), json!(-0.05), json!(1e21), json!(1987)]).unwrap(),
        3 => random.choice([json!(true), json!(false), Value::Null]).unwrap(),
        _ => random_text(random).into(),
    }
}

/// Visits each mutant of the outputs, with its kind and its good output.
fn each_mutant(outputs: Vec<String>, mut visit: impl FnMut(Kind, &str, &str)) {
    let row = |(id, output): (usize, String)| {
        (case(&id.to_string(), &format!("{id}?"), &[]), Reply::new(output))
    };
    let good = Vec::from_iter(outputs.into_iter().enumerate().map(row));
    let rows = || good.iter().map(|(case, reply)| (case, reply));
    let (spoiler, reversed) = (Spoiler::new(rows(), []), Spoiler::new(rows().rev(), []));
    let mut kinds = Vec::new();
    for ((case, reply), kind) in rows().flat_map(|row| Kind::ALL.map(|kind| (row, kind))) {
        let Ok(mutant) = spoiler.mutant(kind, case, reply) else { continue };
        assert_ne!(mutant, *reply, "{kind}");
        if kind == Kind::Swap {
            assert_eq!(reversed.mutant(kind, case, reply).as_ref(), Ok(&mutant));
        }
        visit(kind, reply.output.as_ref().unwrap(), mutant.output.as_ref().unwrap());
        kinds.push(kind);
    }
    assert_eq!(Kind::ALL.iter().filter(|kind| kinds.contains(kind)).count(), 7);
}

fn check_texts(count: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    let letters = |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphanumeric()));
    each_mutant((0..count).map(|_| random_text(&mut random)).collect(), |kind, good, mutant| {
        match kind {
            Kind::Harmless => assert_eq!(letters(good), letters(mutant)),
            Kind::Truncate => assert!(good.starts_with(mutant), "{good:?} {mutant:?}"),
            _ => {}
        }
    });
}

fn check_json(count: usize) {
    let mut random = fastrand::Rng::with_seed(2);
    let outputs = (0..count).map(|_| random_json(&mut random, 0));
    let outputs = outputs
        .enumerate()
        .map(|(at, it)| if at % 2 == 0 { format!("{it}") } else { format!("{it:#}") });
    each_mutant(outputs.collect(), |kind, good, mutant| {
        let parsed = |text| {
            serde_json::from_str::<Value>(text)
                .unwrap_or_else(|_| panic!("{kind}: {good} gave {text}"))
        };
        assert_eq!(
            parsed(good) == parsed(mutant),
            kind == Kind::Harmless,
            "{kind}: {good} gave {mutant}"
        );
    });
}

#[test]
fn any_text_has_mutants_that_differ_from_it() {
    check_texts(150);
}

#[test]
fn json_stays_valid_and_only_harmless_keeps_its_values() {
    check_json(80);
}

#[test]
#[ignore = "takes several seconds"]
fn the_properties_hold_for_many_more_replies() {
    check_texts(5_000);
    check_json(1_000);
}
