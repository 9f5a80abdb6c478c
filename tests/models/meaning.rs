//! What the NLI metrics make of their options, and of long texts.

use serde_json::json;

use crate::reference::{XSMALL, logbook};
use crate::support::{Project, Ran};

fn says_yes(ran: &Ran, case: &str, metric: &str) -> bool {
    ran.case(case)["scores"][metric].as_f64().unwrap() >= 0.5
}

#[test]
#[ignore = "downloads a model"]
fn an_output_may_say_more_than_the_answer_and_less_only_if_neutral_is_ignored() {
    let ran = Project::with_suite(&format!(
        "metrics:
  strict: {{use: entailment, {XSMALL}}}
  lenient: {{use: entailment, {XSMALL}, ignore_neutral: true}}
cases:
- {{id: more, input: a, expected: A dog is running., output: A brown dog is running on a beach.}}
- {{id: less, input: b, expected: A dog is running fast., output: A dog is running.}}
- {{id: same, input: c, expected: [It is snowing., A dog is running.], output: A dog runs.}}
- {{id: not, input: d, expected: A dog is running., output: No dog is running.}}"
    ))
    .run_and_accept();
    let verdicts =
        |metric| ["more", "less", "same", "not"].map(|case| says_yes(&ran, case, metric));
    assert_eq!(verdicts("strict"), [true, false, true, false]);
    assert_eq!(verdicts("lenient"), [true, true, true, false]);
}

#[test]
#[ignore = "downloads a model"]
fn the_end_of_a_text_that_is_too_long_still_counts() {
    let fact = "The captain was born in Lisbon.";
    let case =
        |id, output: String| json!({"id": id, "input": id, "expected": fact, "output": output});
    let cases =
        json!([case("with", format!("{} {fact}", logbook(64))), case("without", logbook(64))]);
    let suite = format!("metrics: {{entailment: {{{XSMALL}}}}}\ncases: {cases}");
    let ran = Project::with_suite(&suite).run_and_accept();
    assert_eq!(["with", "without"].map(|case| says_yes(&ran, case, "entailment")), [true, false]);
    assert_eq!(
        ran.case("with")["notes"]["entailment"],
        "too long for the model, so read in 2 windows"
    );
}

#[test]
#[ignore = "downloads a model"]
fn faithfulness_and_nugget_recall_count_what_is_entailed_and_name_what_is_not() {
    let ran = Project::with_suite(&format!(
        "metrics: {{faithfulness: {{by: nli, {XSMALL}}}, nugget_recall: {{by: nli, {XSMALL}}}}}
cases:
- id: mixed
  input: a
  contexts: [The museum is in Oslo., The museum is closed on Mondays.]
  output: The museum is located in Oslo [1]. The museum is open on Mondays.
  expected: [The museum is in Oslo., The museum is closed on Mondays., The museum sells coffee.]
- {{id: bare, input: b, contexts: [], output: The museum is in Oslo., expected: The museum is in Oslo.}}"
    ))
    .run_and_accept();
    assert_eq!(
        ran.case("mixed")["scores"],
        json!({"faithfulness": 0.5, "nugget_recall": 0.333333})
    );
    assert_eq!(
        ran.case("mixed")["notes"]["faithfulness"],
        "1 of 2 not supported: `The museum is open on Mondays.`"
    );
    assert_eq!(ran.case("bare")["scores"], json!({"faithfulness": 0.0, "nugget_recall": 1.0}));
}
