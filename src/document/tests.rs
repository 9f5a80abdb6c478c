use serde_json::json;

use super::{Node, json, yaml};
use crate::error::{Place, Problems};

fn yaml(source: &str) -> Result<Node, Problems> {
    yaml::parse(source, &Place::file("f"))
}

fn json(source: &str) -> Result<Node, Problems> {
    json::parse(source, &Place::file("f"))
}

/// `line:column: message; help` of the first problem.
fn refusal(parsed: Result<Node, Problems>) -> String {
    let problem = parsed.unwrap_err().kept.remove(0);
    let place = problem.place.unwrap();
    format!("{}:{}: {}; {}", place.line, place.column, problem.message, problem.help.unwrap())
}

fn position(node: &Node) -> (u32, u32) {
    (node.place.line, node.place.column)
}

#[test]
fn scalars_stay_as_typed() {
    let list = yaml("[1.10, 007, no, 1e3, 2024-01-05, 0x1F, True, !!str 5, .inf]").unwrap();
    let texts: Vec<_> = list.items().iter().filter_map(Node::as_str).collect();
    assert_eq!(texts, ["1.10", "007", "no", "1e3", "2024-01-05", "0x1F", "True", "5", ".inf"]);
    let typed = "[1.10,12345678901234567890123,1e3,-0,1E400]";
    assert_eq!(json::write(&json(typed).unwrap()), typed);
}

#[test]
fn numbers_follow_the_grammar_of_json() {
    let letters = ["", "-", "+", "0", "1", ".", "e"];
    for code in 0..letters.len().pow(5) {
        let word: String =
            (0..5).map(|at| letters[code / letters.len().pow(at) % letters.len()]).collect();
        assert_eq!(json(&word).is_ok(), serde_json::from_str::<f64>(&word).is_ok(), "{word}");
    }
}

#[test]
fn pythons_nan_is_null_and_half_an_emoji_is_a_replacement_character() {
    let read = json(r#"[NaN, -Infinity, "\ud83d\ude00", "a\ud83d", "\ud83d\u0041"]"#).unwrap();
    assert_eq!(json::write(&read), r#"[null,"-Infinity","😀","a�","�A"]"#);
}

#[test]
fn merge_keys_yield_to_own_keys_and_to_earlier_maps() {
    let read = yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}").unwrap();
    assert_eq!(json::write(read.get("c").unwrap()), r#"{"y":1,"z":2,"x":3}"#);
}

#[test]
fn empty_documents_around_the_one_are_passed_over() {
    assert_eq!(json::write(&yaml("---\n# top\n---\na: 1\n...\n---\n").unwrap()), r#"{"a":1}"#);
    assert_eq!(json::write(&yaml("# nothing\n").unwrap()), "null");
}

#[test]
fn yaml_values_know_where_they_stand_in_every_style() {
    let source = "é: é\nb:\n  - |\n    one - \"x\n    two\n  # note\n  - \"a\\\"b\"\n  - 'it''s'\n  - folded\n    on\n  - &n >\n    c\n  - \"quoted\"\n";
    let read = yaml(source).unwrap();
    assert_eq!(position(read.get("é").unwrap()), (1, 4));
    let items: Vec<_> = read.get("b").unwrap().items().iter().map(position).collect();
    assert_eq!(items, [(3, 5), (7, 5), (8, 5), (9, 5), (11, 8), (13, 5)]);
}

#[test]
fn json_values_know_where_they_stand() {
    let read = json("{\"é\": \"é\", \"b\":\r\n  [1,\n\t\"x\"]}").unwrap();
    assert_eq!(position(read.get("é").unwrap()), (1, 7));
    let items: Vec<_> = read.get("b").unwrap().items().iter().map(position).collect();
    assert_eq!(items, [(2, 4), (3, 2)]);
}

#[test]
fn yaml_mistakes_are_told_by_their_cause() {
    let mut wrong = Vec::new();
    for (source, at, cause) in [
        ("a:\n\tb: 1", "2:1", "a tab"),
        ("a:\n  b: 1\n\tc: 2", "3:1", "a tab"),
        ("a: 1\né: Note: this", "2:8", "`: ` inside text"),
        ("prompt: {{input}}", "1:10", "template in quotes"),
        ("prompt: {{input}} please", "1:10", "template in quotes"),
        ("a: 1\nb: \"open\nc: 2\n", "2:4", "never closed"),
        ("a: 1\nb: [x, y\nc: 2\n", "2:4", "never closed"),
        ("[x,\n", "2:1", "never closed"),
        ("a: [x, y] z", "1:11", "after a closing"),
        ("a: \"Help\" by them", "1:11", "after a closing"),
        ("a: 'it's'", "1:8", "after a closing"),
        ("a: \"\\d+\"", "1:5", "single quotes"),
        ("a: *bold*", "1:4", "alias"),
        ("a: @name", "1:4", "in quotes"),
        ("a: > 5", "1:4", "block of lines"),
        ("a: - 5", "1:4", "next line"),
        ("a: !important", "1:4", "tag"),
        ("a: !include [x]", "1:4", "tag"),
        ("a: 1\nb:2\nc: 3", "2:1", "a space after"),
        ("a: 1\nb:\u{a0}2\nc: 3", "2:3", "no-break space"),
        ("a:\n    b: 1\n  c: 2", "3:3", "line up"),
        ("a: 1\n  b: 2", "2:4", "line it up"),
        ("a: 1\nb: x\u{1b}[0m", "2:5", "U+001B"),
        ("a: 1\n<<<<<<< HEAD\nb: 2\n=======\n", "2:1", "merge conflict"),
        ("```yaml\na: 1\n```", "1:1", "code fence"),
        ("a: 1\n---\nb: 2", "3:1", "second YAML document"),
        ("a: 1\nb: 2\na: 3", "3:1", "given twice, first at f:1"),
        ("- {expected: Paris, France}", "1:21", "a comma ends it"),
        ("a: {<<: 5}", "1:9", "a map to merge"),
        ("- &a 1\n- &a 2\n- &b 3\n- *a", "2:3", "defined twice"),
        ("- |\n  é: &a 0\n- &a 1\n- &a 2\n- &b 3\n- *a", "4:3", "defined twice, first at f:3"),
        ("a: &a [*a]", "1:4", "nest more than 64"),
    ] {
        let said = refusal(yaml(source));
        if !said.starts_with(&format!("{at}: ")) || !said.contains(cause) {
            wrong.push(format!("{source:?}: {said}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_looks_like_an_anchor_in_text_or_a_comment_is_none() {
    let code = "a: &u8 = x\nb: &u8 = y\nc: *u8 = z";
    let indented = code.replace('\n', "\n  ");
    for (source, text) in [
        (format!("code: |-\n  {indented}"), code.to_owned()),
        (format!("code: >-\n  {indented}"), code.replace('\n', " ")),
        (format!("code: '{indented}'"), code.replace('\n', " ")),
        (format!("one: &u8 |-\n  {indented}\ncode: *u8"), code.to_owned()),
        ("# old: &a x\nnew: &a y\ncode: *a".into(), "y".into()),
        ("x: &a 1\ny: &a 2\ncode: 'p: *a = q'".into(), "p: *a = q".into()),
    ] {
        assert_eq!(yaml(&source).unwrap().get("code").unwrap().as_str(), Some(&*text), "{source}");
    }
}

#[test]
fn json_mistakes_are_told_by_their_cause() {
    for (source, at, cause) in [
        ("{'a': 1}", "1:2", "json.dumps"),
        ("{\"é\": None}", "1:7", "json.dumps"),
        ("[1,\n2,\n]", "3:1", "comma after the last"),
        ("// top\n[]", "1:1", "no comments"),
        ("{\"a\": \"b", "1:7", "never closed"),
        ("{\"a\": [1", "1:9", "cut short"),
        ("[\"C:\\dir\"]", "1:5", "backslash"),
        ("[007]", "1:2", "expected a value"),
        ("{} {}", "1:4", "the end of the value"),
        ("{\"a\": 1, \"a\": 2}", "1:10", "given twice"),
    ] {
        let said = refusal(json(source));
        assert!(said.starts_with(&format!("{at}: ")) && said.contains(cause), "{source}: {said}");
    }
}

#[test]
fn nesting_is_refused_from_the_65th_level() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    for parse in [yaml, json] {
        assert!(parse(&nested(64)).is_ok());
        assert!(refusal(parse(&nested(65))).starts_with("1:65: lists and maps nest"));
    }
}

#[test]
fn brackets_in_text_do_not_count_as_nesting() {
    let read =
        yaml(&format!("a: |\n{}b: x{}\n", "  if x {\n".repeat(2000), "[".repeat(2000))).unwrap();
    assert_eq!(read.get("b").unwrap().as_str().unwrap().len(), 2001);
}

fn random_value(random: &mut fastrand::Rng, depth: usize) -> serde_json::Value {
    let text = |random: &mut fastrand::Rng| -> String {
        let letters: Vec<char> = "ab \"\\/\n\t\r\0\u{8}\u{c}é北😀:,#[{'-&*".chars().collect();
        (0..random.usize(..8)).map(|_| letters[random.usize(..letters.len())]).collect()
    };
    match random.usize(..if depth < 4 { 7 } else { 5 }) {
        0 => json!(null),
        1 => json!(random.bool()),
        2 => json!(random.i64(..)),
        3 | 4 => json!(text(random)),
        5 => (0..random.usize(..4)).map(|_| random_value(random, depth + 1)).collect(),
        _ => (0..random.usize(..4))
            .map(|_| (text(random), random_value(random, depth + 1)))
            .collect(),
    }
}

#[test]
fn what_serde_writes_is_read_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let value = random_value(&mut random, 0);
        let written = serde_yaml::to_string(&value).unwrap();
        assert_eq!(json::write(&yaml(&written).unwrap()), value.to_string(), "{written}");
        assert_eq!(json::write(&json(&format!("{value:#}")).unwrap()), value.to_string());
    }
}
