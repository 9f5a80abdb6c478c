use super::decimal::Decimal;
use super::{Leniency, Pattern};
use crate::document::{json, yaml};
use crate::error::{Place, Problems};
use crate::setting::Setting;

const EXACT: Leniency =
    Leniency { allows_extra_keys: false, ignores_case: false, ignores_types: false };

fn read(pattern: &str) -> Result<Pattern, Problems> {
    Pattern::read(&yaml::parse(pattern, &Place::file("suite.yaml")).unwrap())
}

fn mismatch(pattern: &str, value: &str, leniency: Leniency) -> Option<String> {
    let value = json::parse(value, &Place::file("")).unwrap();
    read(pattern).unwrap().compare(&value, leniency).err().map(|mismatch| mismatch.to_string())
}

#[test]
fn each_pattern_takes_and_refuses_what_the_manual_says() {
    let table: &[(&str, &[&str], &[&str])] = &[
        ("5", &["5", "5.0", "0.5e1"], &["\"5\"", "5.01", "[5]", "true"]),
        ("'5'", &["\"5\""], &["5"]),
        ("9007199254740993", &["9007199254740993"], &["9007199254740992"]),
        ("007", &["\"007\""], &["7"]),
        ("True", &["true"], &["false", "\"true\"", "1"]),
        ("null", &["null"], &["0", "\"\""]),
        ("[1, 2]", &["[1, 2.0]"], &["[2, 1]", "[1]", "[1, 2, 3]"]),
        ("{a: 1, b: 2}", &[r#"{"b": 2, "a": 1}"#], &[r#"{"a": 1}"#, r#"{"a":1,"b":2,"c":3}"#]),
        ("{}", &["{}"], &["[]", r#"{"a": 1}"#]),
        ("{a: {$any: true}}", &[r#"{"a": null}"#], &["{}"]),
        ("{$any_of: [a, 1]}", &["\"a\"", "1"], &["\"A\"", "2"]),
        ("{a: {$optional: 1}}", &["{}", r#"{"a": 1}"#], &[r#"{"a": 2}"#, r#"{"a": null}"#]),
        ("{a: {$not: x}}", &[r#"{"a": "y"}"#], &[r#"{"a": "x"}"#, "{}"]),
        ("{a: {$optional: {$not: {$any: true}}}}", &["{}"], &[r#"{"a": null}"#]),
        (r"{$regex: '^\d+$'}", &["\"12\""], &["12", "\"a1\""]),
        ("{$contains: ab}", &["\"cabs\"", r#"["x", "ab"]"#], &["\"a b\"", r#"["cabs"]"#]),
        ("{$min: -1.5, $max: 10}", &["-1.5", "0", "1e1"], &["-2", "10.01", "\"5\""]),
        ("{$length: 2}", &["\"北京\"", "[1, 2]", r#"{"a": 1, "b": 2}"#], &["[1]", "22"]),
        ("{$length: {$min: 1}}", &["[0]"], &["[]", "\"\""]),
        ("{$some: {$min: 2}}", &["[1, 2]"], &["[1]", "[]", "2"]),
        ("{$each: {$min: 2}}", &["[2, 3]", "[]"], &["[2, 1]", "2"]),
        ("{$$ref: a}", &[r#"{"$ref": "a"}"#], &[r#"{"$$ref": "a"}"#]),
    ];
    for (pattern, taken, refused) in table {
        for value in *taken {
            assert_eq!(mismatch(pattern, value, EXACT), None, "{pattern} on {value}");
        }
        for value in *refused {
            assert!(mismatch(pattern, value, EXACT).is_some(), "{pattern} on {value}");
        }
        let written = read(pattern).unwrap().to_string();
        assert_eq!(read(&written).unwrap().to_string(), written);
    }
}

#[test]
fn leniency_reaches_every_depth() {
    let (pattern, value) =
        ("{a: [{b: Große Straße}]}", r#"{"a": [{"b": "GROSSE\n strasse", "c": 1}]}"#);
    for (allows_extra_keys, ignores_case) in [(true, true), (true, false), (false, true)] {
        let found = mismatch(pattern, value, Leniency { allows_extra_keys, ignores_case, ..EXACT });
        assert_eq!(found.is_none(), allows_extra_keys && ignores_case);
    }
}

#[test]
fn a_mismatch_has_its_path_and_both_values() {
    let said = |pattern, value| mismatch(pattern, value, EXACT).unwrap();
    assert_eq!(
        said("{a/b: {$each: {id: 4711}}}", r#"{"a/b": [{"id": 4711}, {"id": "4711"}]}"#),
        r#"at /a~1b/1/id: expected 4711, found "4711""#
    );
    assert_eq!(
        said("{a: {$min: 0.5}}", "{}"),
        r#"at /a: expected {"$min": 0.5}, found no such key"#
    );
    assert_eq!(said("{}", r#"{"a": [1]}"#), "at /a: expected no such key, found [1]");
    assert_eq!(said("[]", "1"), "expected [], found 1");
}

#[test]
fn a_pattern_that_cannot_be_meant_is_refused() {
    for (pattern, words) in [
        ("{$anyof: [1]}", "did you mean `$any_of`?"),
        ("{$schema: x, a: 1}", "write `$$schema`"),
        ("{a: 1, $min: 1}", "stands beside the key `a`"),
        ("{$any_of: []}", "is empty"),
        ("{$any: false}", "can only be `true`"),
        ("{$contains: ''}", "is empty"),
        ("{$regex: 'a*'}", "matches every text"),
        ("{$length: two}", "expected a number"),
    ] {
        let problems = read(pattern).unwrap_err().to_string();
        assert!(problems.contains(words), "{pattern}: {problems}");
    }
}

#[test]
fn decimals_are_ordered_as_floats_are_where_those_are_exact() {
    let mut random = fastrand::Rng::with_seed(16);
    let mut number = || {
        let text =
            format!("{}.{:02}e{}", random.i32(-20..20), random.u32(..20), random.i32(-12..33));
        (Decimal::parse(&text).unwrap(), text.parse::<f64>().unwrap())
    };
    for _ in 0..5_000 {
        let ((a, a_float), (b, b_float)) = (number(), number());
        assert_eq!(Some(a.cmp(&b)), a_float.partial_cmp(&b_float));
        assert_eq!(a.to_string().parse(), Ok(a_float));
    }
}
