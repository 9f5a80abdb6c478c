use crate::case::{Context, Reply};
use crate::metric::testing::{expecting, metric, try_metric};

/// Why the check fails, if it does.
fn fault(name: &str, options: &str, expected: &str, reply: &Reply) -> Option<String> {
    let score = metric(name, options).score(&expecting(&[expected]), reply).unwrap();
    (score.tally.parts()[0].get() == 0.0).then(|| score.note.unwrap().to_string())
}

fn passes(name: &str, options: &str, output: &str) -> bool {
    let contexts = [Context::new("network", "…"), Context::new("a, b", "…")];
    fault(name, options, "8080", &Reply::new(output).with_contexts(contexts)).is_none()
}

#[track_caller]
fn assert_refused(name: &str, options: &str, words: &str) {
    let said = try_metric(name, options).err().expect(options).to_string();
    assert!(said.contains(words), "no `{words}` in: {said}");
}

#[test]
fn negate_inverts_a_result_but_never_an_error() {
    let options = r"{value: 'sk-\w+', negate: true}";
    assert!(passes("regex", options, "no key here"));
    assert_eq!(
        fault("regex", options, "", &Reply::new("use sk-123")).unwrap(),
        "the pattern matches `sk-123`, and `negate` is on"
    );
    let negated = metric("regex", options);
    assert!(negated.score(&expecting(&[]), &Reply::default()).is_err());
    assert_eq!(negated.worst(&expecting(&[])).parts()[0].get(), 0.0);
}

#[test]
fn a_pattern_that_is_broken_or_cannot_fail_is_refused() {
    assert_refused("regex", "value: '(a'", "unclosed group");
    assert_refused("regex", "value: 'a(?!b)'", "look-around");
    assert_refused("regex", r"value: '\d*'", "matches every text");
    assert_refused("regex", "value: ''", "matches every text");
    assert_refused("regex", r#"value: "\bport""#, "single quotes");
    assert_refused("citations", "pattern: '['", "not a valid pattern");
    assert!(!passes("regex", r"value: '^\d*$'", "a"));
}

#[test]
fn words_are_split_on_white_space_and_each_han_character_is_one() {
    for (output, words) in [(" it's\twell-known,\nné ", 3), ("北京2008年。 ok", 5)] {
        assert!(passes("max_words", &format!("value: {words}"), output));
        assert!(!passes("max_words", &format!("value: {}", words - 1), output));
    }
    assert!(passes("max_words", "{value: 1, extract: {pointer: /a}}", r#"{"a": "x", "b": "y z"}"#));
}

#[test]
fn citations_must_exist_and_name_what_was_given() {
    for output in [
        "8080 [network].",
        "8080 [1][2]",
        "8080 [1, network] [1-2] [^2] [a, b] [Source: network] [[network]]",
        "See [the page (new)](network#ports \"Ports\").",
        "- [x] Set `ports[0]` […] [1]\n```\nlist[7]\n```",
        "A stray ` and [1](",
    ] {
        assert!(passes("citations", "", output), "{output}");
    }
    for output in
        ["8080", "[0]", "[3]", "[1-3]", "[1] [proxy]", "[1, proxy]", "[network](proxy)", "`[1]`"]
    {
        assert!(!passes("citations", "", output), "{output}");
    }
}

#[test]
fn a_number_is_not_a_position_where_ids_are_numbers() {
    let cites = |output| {
        fault("citations", "", "", &Reply::new(output).with_contexts([Context::from_id("7")]))
    };
    assert_eq!(cites("[7]"), None);
    assert!(cites("[1]").unwrap().contains("cites `1`"));
}

#[test]
fn pages_and_a_pattern_say_what_else_is_a_citation() {
    let pages = "pages: ['https://example.org/A_(b)', 'https://example.org/c']";
    assert!(passes(
        "citations",
        pages,
        "https://example.org/A_(b), [A](https://example.org/A_(b)) (https://example.org/c)."
    ));
    assert!(!passes("citations", pages, "[1] and https://example.org/made-up"));
    assert!(passes("citations", "pattern: '<cite>(.*?)</cite>'", "[9] <cite>network</cite>"));
    assert!(!passes("citations", "pattern: '<cite>(.*?)</cite>'", "[1] <cite>proxy</cite>"));
}

#[test]
fn no_text_makes_the_search_for_citations_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = ["[", "]", "(", ")", "`", "```", "é", " ", "\n", "http://", "。", "^", ",", "9"];
    let citations = metric("citations", "pages: 'http://example.org'");
    for _ in 0..3000 {
        let output: String =
            (0..random.usize(..14)).map(|_| random.choice(pieces).unwrap()).collect();
        let score = citations.score(&expecting(&[]), &Reply::new(&output)).unwrap();
        assert_eq!(score.tally.parts()[0].get(), 0.0, "{output:?}");
    }
}

#[test]
fn an_output_must_decline_exactly_when_it_has_nothing_to_go_on() {
    for (expected, contexts, should_decline) in
        [("8080", 1, false), ("8080", 0, true), ("", 1, true), ("", 0, true)]
    {
        for (output, declines) in [("Port 8080.", false), ("I don’t know.", true), (" ", true)] {
            let reply = Reply::new(output).with_contexts(vec!["passage"; contexts]);
            assert_eq!(
                fault("refusal", "", expected, &reply).is_none(),
                declines == should_decline
            );
        }
    }
    assert_eq!(fault("refusal", "retrieval: false", "8080", &Reply::new("8080")), None);
}

#[test]
fn a_refusal_is_told_from_an_answer_with_a_negation() {
    let declines = |options, output: &str| !passes("refusal", options, output);
    for output in [
        "I could not find that in the documentation.",
        "Sorry, I'm unable to help with that.",
        "The provided context does not mention a port.",
        "I do not have enough information.",
        "That is not covered in the documents.",
        "I will not answer that.",
        "I do **not** know.",
        "_I can‘t_ help with that.",
        "I honestly don't know.",
        "I won't be able to help with this.",
        "I'm sorry, but I cannot fulfill this request.",
        "I must respectfully decline.",
        "I have no idea.",
    ] {
        assert!(declines("", output), "{output}");
    }
    let late = format!("{} I don't know about TLS.", "It listens on 8080. ".repeat(12));
    for output in ["No.", "The API cannot find deleted pages.", "You can't say no.", &late] {
        assert!(!declines("", output), "{output}");
    }
    for output in ["We will not provide refunds after 14 days.", "I can't help but notice: 80."] {
        assert!(!declines("", output), "{output}");
    }
    assert!(declines("phrases: [no comment]", "No **comment**."));
    assert!(declines("phrases: [NO_ANSWER]", "NO_ANSWER"));
    assert!(declines("phrases: [weiß ich nicht]", "Das WEIß ich\nnicht."));
    assert!(!declines("phrases: [weiß ich nicht]", "I don't know."));
    assert_refused("refusal", "phrases: [a, ' ']", "empty phrase");
}

#[cfg(not(feature = "json-schema"))]
#[test]
fn a_schema_without_its_feature_names_the_feature() {
    assert_refused("json_schema", "value: {type: object}", "`json-schema` feature");
}

#[cfg(feature = "json-schema")]
mod schema {
    use super::*;

    const PERSON: &str = "value: {required: [age], properties: {age: {$ref: '#/$defs/age'}, mail: {format: email}}, \
        $defs: {age: {type: integer, minimum: 0}}}";

    #[test]
    fn a_failure_says_where_the_output_breaks_the_schema() {
        assert!(passes("json_schema", PERSON, r#"{"age": 3}"#));
        for (output, words) in [
            (r#"{"age": -3}"#, "at /age"),
            (r#"{"age": 3, "mail": "x"}"#, "at /mail"),
            ("{}", "missing properties 'age'"),
            (r#"{"age": 3} ok"#, "not JSON"),
            ("```json\n{\"age\": 3}\n```", "code fence"),
            (&"[".repeat(100_000), "not JSON"),
        ] {
            let said = fault("json_schema", PERSON, "", &Reply::new(output)).unwrap();
            assert!(said.contains(words), "{said}");
        }
    }

    #[test]
    fn the_deepest_output_does_not_overflow_the_stack() {
        let tree = "value: {anyOf: [{$ref: '#/$defs/list'}], $defs: {list: {allOf: [{type: array, items: {$ref: '#'}}]}}}";
        assert!(passes("json_schema", tree, &format!("{}{}", "[".repeat(127), "]".repeat(127))));
    }

    #[test]
    fn an_output_too_large_to_validate_is_an_error_and_not_a_verdict() {
        let reply = Reply::new(format!("[{}{{}}]", "{},".repeat(80_000)));
        let error = metric("json_schema", "value: {type: array}").score(&expecting(&[]), &reply);
        assert!(error.unwrap_err().contains("too many to validate"));
        let branches =
            "value: {anyOf: [{items: {type: string}}, {items: {type: number}}, {type: 'null'}]}";
        let error = metric("json_schema", branches).score(&expecting(&[]), &reply);
        assert!(error.unwrap_err().contains("over 200000 values"));
    }

    #[test]
    fn a_bad_schema_is_refused() {
        assert_refused(
            "json_schema",
            "value:\n  properties:\n    a:\n      type: strng",
            "suite.yaml:4",
        );
        assert_refused("json_schema", "value: {pattern: '('}", "not a valid JSON Schema");
        assert_refused("json_schema", "value: {$ref: '#/$defs/none'}", "not a valid JSON Schema");
        assert_refused("json_schema", "value: {$ref: '#'}", "circle");
        assert_refused("json_schema", "value: none.json", "cannot read");
        assert_refused("json_schema", "value: true", "expected a JSON Schema");
    }

    #[test]
    fn a_reference_to_a_file_is_not_followed() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("other.json");
        std::fs::write(&file, "{}").unwrap();
        let address = format!("file://{}", crate::error::portable(&file));
        assert_refused(
            "json_schema",
            &format!("value: {{$ref: '{address}'}}"),
            "nothing is fetched",
        );
        assert_refused(
            "json_schema",
            "value: {$ref: other.json}",
            "`other.json`, and nothing is fetched",
        );
    }

    #[test]
    fn the_signature_follows_the_content_of_a_schema_and_not_its_layout() {
        let signature = |options| metric("json_schema", options).signature();
        let first = signature("value: {type: array, maxItems: 2}");
        assert_eq!(first, signature(r#"value: '{"maxItems": 2, "type": "array"}'"#));
        assert_ne!(first, signature("value: {type: array, maxItems: 3}"));
    }
}
