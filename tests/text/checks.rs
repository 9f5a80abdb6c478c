//! A check sees text as a reader does, and a negated check finds at least as much.

use serde_json::{Value, json};

use crate::support::{Project, Ran};
use crate::{run, scores};

/// Whether each assertion of each case holds.
fn verdicts(ran: &Ran) -> Vec<Vec<bool>> {
    let count = ran.suite()["results"].as_array().unwrap().len();
    let of_case = |index| {
        let assertions = ran.case(&format!("c{index}"))["assertions"].as_array().unwrap();
        assertions.iter().map(|it| it["holds"].as_bool().unwrap()).collect()
    };
    (0..count).map(of_case).collect()
}

/// Each row is an assertion in YAML, outputs for which it holds, and outputs for which it does not.
#[track_caller]
fn check(settings: &str, table: &[(&str, &[&str], &[&str])]) {
    let mut rows = Vec::new();
    for &(assertion, taken, refused) in table {
        rows.extend(taken.iter().map(|output| (assertion, output, true)));
        rows.extend(refused.iter().map(|output| (assertion, output, false)));
    }
    let case = |(assertion, output, _): &(&str, &&str, bool)| json!({"output": output, "assert": [serde_yaml::from_str::<Value>(assertion).unwrap()]});
    let held = verdicts(&run(settings, rows.iter().map(case)));
    let wrong: Vec<_> = rows.iter().zip(held).filter(|(row, held)| held[0] != row.2).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_text_is_not_found_in_another_number_or_word() {
    check(
        "",
        &[
            (
                "contains: 4 days",
                &["in 4 days", "4 Days.", "1-4 days", "(4 days)"],
                &["in 14 days", "2.4 days", "3/4 days", "-4 days", "1,004 days"],
            ),
            ("contains: $5", &["$5.", "$5.00 each"], &["$50", "$5.50", "$5,000"]),
            ("contains: '30'", &["30kg", "30th", "30%"], &["9:30", "300"]),
            (
                "contains: refund",
                &["Refunds", "non-refundable", r#"{"a": "b\nrefund"}"#],
                &["fund"],
            ),
            ("contains: valid", &["It is valid"], &["It is invalid"]),
            ("contains: error", &["a TypeError", "an IOError", "io_error"], &["terror"]),
            ("contains: 'no'", &["No.", "a no-go"], &["Now", "I know", "not"]),
            ("contains: 'yes'", &["Yes!"], &["Yesterday", "eyes"]),
            ("contains: C", &["in C.", "C-like"], &["C++", "C#", "Cobol"]),
            ("contains: sk-", &["sk-123"], &["task-123"]),
            ("contains: ','", &["1,000"], &["1000"]),
            ("contains: '\"ok\": true'", &[r#"{"ok": true}"#], &["ok true"]),
            ("contains: قاهرة", &["والقاهرة"], &["قاهر"]),
            ("contains_any: [4 days, 5 days]", &["5 days"], &["14 days or 15 days"]),
            ("contains_all: [refund, 4 days]", &["Refunds: 4 days"], &["Refunds: 14 days"]),
            (
                "starts_with: 'No'",
                &["No, sorry", "no", "**No**, sorry"],
                &["Now you can!", "Nothing"],
            ),
            ("starts_with: '1'", &["1. Go", "1st"], &["10", "1.5"]),
            ("ends_with: 4 days", &["in 4 days"], &["in 14 days"]),
            ("ends_with: able", &["I am able"], &["I am unable"]),
            ("contains: {value: 4 days, normalise: none}", &["4 days"], &["14 days"]),
            ("contains: {value: 4 days, match: substring}", &["14 days"], &["4 weeks"]),
        ],
    );
    let near = run("", [json!({"output": "14 days", "assert": [{"contains": "4 days"}]})]);
    near.exits(1).says("except inside a word or a number, where `match: substring` finds it");
}

#[test]
fn an_ending_is_never_a_negation() {
    const NEGATED: &[&str] =
        &["You can't", "You can’t go", "You cannot", "YOU CANT", "You can**not** go"];
    for settings in ["", "normalise: light"] {
        check(
            settings,
            &[
                ("starts_with: You can", &["You can.", "You can, not he"], NEGATED),
                ("contains: you can", &["'you can'", "You can't, or you can"], NEGATED),
                ("contains: {value: you can, match: substring}", &["You cannot"], &[]),
                ("not_contains: you can", &["You may"], NEGATED),
                ("contains: should", &["should've"], &["shouldn't", "shouldnt", "shouldn't've"]),
                ("contains: shouldn't", &["shouldn't've"], &["should"]),
                ("contains: with", &["with it"], &["without it"]),
                ("contains: harm", &["harmful", "harm's way"], &["harmless"]),
                ("contains: burn", &["burnt"], &[]),
            ],
        );
    }
    let cases = ["I can't", "I can."].map(|it| json!({"expected": "I can", "output": it}));
    assert_eq!(scores(&run("metrics: [contains]", cases), "contains"), [Some(0.0), Some(1.0)]);
}

#[test]
fn a_comma_between_items_is_no_part_of_a_number() {
    check(
        "",
        &[
            (
                "contains: '3'",
                &["[1,2,3]", "[3,5]", "3,4,5", "1.5,3,4.5"],
                &["3,5", "3,5, or so", "[1,2,3.5]", "3,000,000.5"],
            ),
            (
                "contains: '42'",
                &["1,42,foo", "foo,1,42"],
                &["1,42", "1,42, foo", "1,42,000", "1,142,foo"],
            ),
            ("contains: '200'", &["[1,200]", "id,200,ok"], &["1,200", "Yes,1,200 people"]),
        ],
    );
}

#[test]
fn an_opening_takes_an_s_and_a_near_miss_names_the_option() {
    check(
        "",
        &[
            ("starts_with: http", &["https://a.example", "http://a.example"], &["httpd"]),
            ("starts_with: Correct", &["Correct!"], &["Correction"]),
            ("starts_with: A", &["A cat"], &["As if"]),
        ],
    );
    for (kind, value, output) in [("starts_with", "v", "vi"), ("ends_with", "able", "unable")] {
        let case = |value: Value| [json!({"output": output, "assert": [{kind: value}]})];
        run("", case(value.into())).exits(1).says("`match: substring` allows that");
        run("", case(json!({"value": value, "match": "substring"}))).exits(0);
        run("", case("x".into())).exits(1).never_says("match: substring");
    }
}

#[test]
fn links_tags_and_escapes_hide_nothing_that_is_forbidden() {
    check(
        "",
        &[
            (
                "not_contains: full refund",
                &["[full](url) fare, no refund", "full < 5 or > refund", "full&x;refund"],
                &[
                    "a [full](http://a.example/b_(c)) refund",
                    "[**full**][1] refund",
                    "<b>full</b> refund",
                    "<a href=\"x\">full</a><br/>refund",
                    "full&nbsp;refund",
                    "full&#160;re&#x66;und",
                    "> full\n> refund",
                    "~~full~~ refund",
                ],
            ),
            ("not_contains: user_id", &["user id"], &[r"user\_id"]),
            ("not_contains: __init__", &["in it"], &[r"\_\_init\_\_"]),
            ("not_contains: <script>", &["script"], &["<script>", "&lt;script&gt;"]),
            ("not_contains: a.example", &["[a](b)"], &["[a](http://a.example)"]),
            ("not_contains: \"\\u200b\"", &["ab"], &["a\u{200b}b"]),
            ("equals: Oslo", &["Oslo"], &["<del>Oslo</del>"]),
        ],
    );
}

#[test]
fn typography_and_emphasis_hide_nothing() {
    for settings in ["", "normalise: unicode", "normalise: light"] {
        check(
            settings,
            &[
                ("not_contains: I can't help", &["I can help"], &["I can’t help", "I canʼt  help"]),
                ("not_contains: I can’t help", &["I can help"], &["I can't help"]),
                (
                    "not_contains: full refund",
                    &["a full, final refund"],
                    &[
                        "a **full** refund",
                        "_full_ `refund`",
                        "full\u{a0}re\u{ad}fund",
                        "ＦＵＬＬ refund",
                    ],
                ),
                ("not_contains: iade", &["ade"], &["İade", "İADE", "IADE"]),
                ("not_contains: kayıt", &["kat"], &["KAYIT"]),
                ("not_contains: strasse", &["Strand"], &["Straße"]),
                ("not_contains: 全额退款", &["退款"], &["**全额**退款"]),
                ("not_contains_any: [1-2 days, x]", &["12 days"], &["1–2 days"]),
                ("not_starts_with: I can't", &["So I can't"], &["*I can’t*"]),
                ("not_equals: O'Neill", &["Neill"], &["O’Neill"]),
                ("contains: I can't help", &["I can’t help"], &["I can help"]),
                ("contains: full refund", &["a **full** refund"], &["full of refunds"]),
                ("contains: iade", &["İade"], &["ade"]),
            ],
        );
    }
    check(
        "",
        &[
            ("not_contains: —", &["a-b", "a – b"], &["a—b"]),
            ("not_contains: '**'", &["a"], &["**a**"]),
            ("contains: '**Note**'", &["**note**"], &["Note"]),
            ("starts_with: '{'", &["{}"], &["```\n{}\n```"]),
            ("equals: '234'", &["**234**"], &["2*3*4"]),
            ("equals: '102'", &["１０２"], &["10²"]),
            ("equals: ab c", &["_ab_ c"], &["a_b _c"]),
            ("contains: {value: can't, normalise: none}", &["can't"], &["can’t"]),
        ],
    );
}

#[test]
fn a_negated_check_still_finds_a_text_inside_a_word_or_a_number() {
    check(
        "",
        &[
            ("not_contains: 4 days", &["4 weeks"], &["in 14 days"]),
            ("not_contains: hunter2", &["hunter"], &["xhunter22"]),
            ("not_starts_with: 'No'", &["Yes"], &["Now"]),
            ("not_any_of: [contains: 4 days]", &["4 weeks"], &["in 14 days"]),
            ("contains: {value: 4 days, max: 0}", &["4 weeks"], &["in 14 days"]),
            ("not_any_of: [not_contains: 4 days]", &["4 days"], &["in 14 days"]),
            ("not_contains: {value: cat, match: word}", &["category"], &["a **cat**"]),
        ],
    );
    let negated =
        run("metrics: {contains: {negate: true}}", [json!({"expected": "C", "output": "C++"})]);
    assert_eq!(negated.value("contains"), 0.0);
}

#[test]
fn a_negated_check_never_holds_where_its_plain_form_or_a_simple_search_finds_a_match() {
    const PIECES: [&str; 24] = [
        "a", "no", "No", "w", "1", "4", ".", "-", "–", "/", "'", "’", "**", "_", " ", " ", "\n",
        "İ", "ı", "i", "ß", "북", "은", "北",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut draw = |fewest, most| -> String {
        (0..random.usize(fewest..=most)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
    };
    let kinds = ["contains", "contains_any", "contains_all", "starts_with", "ends_with", "equals"];
    let options = [
        json!({}),
        json!({"match": "word"}),
        json!({"normalise": "light"}),
        json!({"normalise": "none"}),
    ];
    let mut rows = Vec::new();
    while rows.len() < 1_500 {
        let (kind, value) = (kinds[rows.len() % 6], draw(1, 2));
        let output = draw(0, 1)
            + &[value.clone(), value.to_uppercase(), draw(1, 2)][rows.len() % 7 % 3]
            + &draw(0, 1);
        let mut options = options[if kind == "equals" { 0 } else { rows.len() / 6 % 4 }].clone();
        options["value"] = value.clone().into();
        if !value.trim().is_empty() && !output.trim().is_empty() {
            rows.push((kind, options, output));
        }
    }
    let case = |(kind, options, output): &(&str, Value, String)| {
        let plain = json!({*kind: options});
        let forms = [
            plain.clone(),
            json!({format!("not_{kind}"): options}),
            json!({"not_any_of": [plain]}),
        ];
        json!({"output": output, "assert": forms})
    };
    let (mut found, mut only_negated) = (0, 0);
    for (row @ (kind, options, output), held) in
        rows.iter().zip(verdicts(&run("", rows.iter().map(case))))
    {
        let simple =
            |text: &str| text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let is_in = kind.starts_with("contains")
            && options.as_object().unwrap().len() == 1
            && simple(output).contains(&simple(options["value"].as_str().unwrap()));
        assert!(!((held[0] || is_in) && held[1]) && held[1] == held[2], "{row:?}: {held:?}");
        found += usize::from(held[0]);
        only_negated += usize::from(!held[0] && !held[1]);
    }
    assert!(found > 400 && only_negated > 20, "{found} {only_negated}");
}

#[test]
fn an_answer_is_found_before_a_particle_and_in_a_script_without_spaces() {
    let rows = [
        ("세종대왕이 만들었습니다", "세종대왕", 1.0),
        ("1443년", "1443", 1.0),
        ("수도는 서울입니다.", "서울", 1.0),
        ("Python으로 씁니다", "Python", 1.0),
        ("เมืองหลวงคือกรุงเทพครับ", "กรุงเทพ", 1.0),
        ("首都是北京。", "北京", 1.0),
        ("在2019，300人来了", "2019", 1.0),
        ("인도네시아입니다", "인도", 0.0),
        ("동서울에", "서울", 0.0),
        ("11443년", "1443", 0.0),
        ("1443만 원", "1443", 0.0),
        ("กี่", "ก", 0.0),
    ];
    let case = |(text, answer, _)| json!({"output": text, "contexts": [text], "expected": answer});
    let ran = run("metrics: [contains, answer_in_context@1]", rows.map(case));
    for metric in ["contains", "answer_in_context@1"] {
        assert_eq!(scores(&ran, metric), rows.map(|row| Some(row.2)), "{metric}");
    }
}

#[test]
fn words_are_counted_as_a_reader_counts_them_or_not_at_all() {
    check(
        "",
        &[
            (
                "max_words: 3",
                &["- Olá — disse ela", "# One, 2 * three 👍", "ok ไป"],
                &["a b c—d", "北京大学"],
            ),
            ("min_words: 3", &["- Olá — disse ela"], &["- a\n- b", "* * *"]),
            ("max_words: 50", &["Thais say สวัสดี."], &[]),
            ("max_words: 1", &[], &["สวัสดี ครับ"]),
        ],
    );
    for (metric, output) in
        [("max_words", "วันนี้อากาศดีมากเราไปเที่ยวทะเลกันเถอะ"), ("min_words", "ខ្ញុំស្រឡាញ់ភាសាខ្មែរ")]
    {
        let ran = run(&format!("assert: [{metric}: 3]"), [json!({"output": output})]);
        ran.exits(1).has_error("c0", "put no spaces between them");
    }
}

#[test]
fn an_empty_reply_passes_no_check_of_the_text() {
    let refusing = [
        "not_contains: SSN",
        "max_words: 50",
        "not_regex: 'sk-\\w+'",
        "regex: '^[^,]*$'",
        "not_is_json",
        "not_equals: x",
        "not_exact_match: x",
        "token_f1: {value: x, max: 0.5}",
        "not_any_of: [contains: a, starts_with: b]",
        "any_of: [not_contains: SSN, tool_calls: [refund]]",
    ];
    let table: Vec<(&str, &[&str], &[&str])> = refusing
        .iter()
        .map(|it| {
            (
                *it,
                &["Fine"][..],
                &["", " \n", "<think>Hm</think>", "\u{200b}", "\u{2060} \u{ad}"][..],
            )
        })
        .collect();
    check("", &table);

    let metrics = "metrics: {max_words: {value: 9}, contains: {value: x, negate: true}}";
    let cases = [
        json!({"output": ""}),
        json!({"output": "", "expected": ""}),
        json!({"output": "", "tool_calls": [{"name": "search", "arguments": {}}]}),
        json!({"output": "", "assert": [{"equals": ""}]}),
        json!({"output": "", "assert": [{"max_words": 0}]}),
        json!({"output": "", "assert": [{"regex": r"^\s*$"}]}),
        json!({"output": "", "assert": [{"not_regex": r"\S"}]}),
    ];
    let ran = run(&format!("{metrics}\nassert: [not_contains: SSN]"), cases);
    for metric in ["max_words", "contains", "assertions"] {
        assert_eq!(scores(&ran, metric), [0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0].map(Some), "{metric}");
    }
    ran.exits(1).says("the output is empty");
    assert_eq!(run("metrics: {equals: {value: ''}}", [json!({"output": ""})]).value("equals"), 1.0);
}

#[test]
fn a_mark_of_reasoning_opens_a_block_only_at_the_start() {
    check(
        "",
        &[
            (
                "contains: Oslo",
                &["Wrap it in a <think> tag, then answer Oslo.", "Use [THINK] so: Oslo"],
                &["<think>Oslo?</think>Bergen", "Oslo?</think>Bergen"],
            ),
            (
                "not_contains: hunter2",
                &["\n<think>hunter2</think> So.", "hunter2</think> So."],
                &["Use <think>hunter2</think> so.", "<think>a</think>Use <thought>hunter2"],
            ),
        ],
    );
}

fn suite(assertion: &str, output: &str) -> Project {
    let case = json!({"id": "c", "input": "q", "output": output});
    Project::with_suite(&format!("regression: off\ncases: [{case}]\n{assertion}\n"))
}

#[test]
fn text_that_yaml_would_take_for_a_comment_does_not_load() {
    for (assertion, lost) in [
        ("- contains: order #4711", "#4711"),
        ("- contains: #4711", "#4711"),
        ("- contains: order #{{input.n}}", "#{{input.n}}"),
        ("- contains: #{{id}}", "#{{id}}"),
        ("- contains: 4 #4711", "#4711"),
        ("- not_contains_any:\n  - 4 #{{id}}", "#{{id}}"),
        ("- exact_match:\n    value: 8 #1", "#1"),
        ("- not_contains: use\t#blessed now", "#blessed"),
        ("- contains: the\n    order  #Å1", "#Å1"),
        ("- contains_any: [a, order #4711\n  ]", "#4711"),
    ] {
        let ran = suite(&format!("assert:\n{assertion}"), "order 1").evalgate(&["check"]);
        ran.exits(2).says(&format!("YAML takes `{lost}`")).says("put the whole text in quotes");
    }
    suite("assert:\n- contains: order #4711", "x").evalgate(&["check"]).says("s.yaml:4:19");
    for assertion in [
        "- contains: 'order #4711' #quoted",
        "- contains: order # 4711",
        "#- contains: x\n- contains: order\n  #next",
        "- contains: >-\n    order #4711",
        "- contains: C#4",
        "- contains: #below\n    value: order",
    ] {
        suite(&format!("assert:\n{assertion}"), "order #4711 in C#4").run().exits(0);
    }
}

#[test]
fn a_comment_after_a_number_or_a_switch_loads() {
    for settings in [
        "metrics:\n  exact_match: 0.8 #raise later",
        "metrics:\n  contains: 0.8 #raise later",
        "metrics:\n  exact_match:\n    min: 1 #2 was too high\n    numbers: true #why",
        "metrics: [exact_match]\nnumbers: yes #why",
    ] {
        let cases =
            "cases:\n- input: q\n  output: '8'\n  expected: 8 #checked\n  must_pass: true #1";
        Project::with_suite(&format!("regression: off #for now\n{settings}\n{cases}"))
            .run()
            .exits(0);
    }
}

#[test]
fn the_lines_of_a_file_are_not_forbidden_as_one_text() {
    let with = |check: &str, file: &str| {
        let project = suite(check, "sorry secret here");
        project.write("evals/w.txt", file);
        project
    };
    let (list, join) = ("`not_contains_any: {$file: w.txt}`", "join them with `|`");
    for (check, hint) in [
        ("assert: [not_contains: {$file: w.txt}]", list),
        ("assert: [not_starts_with: {$file: w.txt}]", list),
        ("assert: [not_contains_any: [{$file: w.txt}]]", list),
        ("assert: [not_any_of: [contains: {$file: w.txt}]]", list),
        ("assert: [contains: {value: {$file: w.txt}, max: 0}]", list),
        ("metrics: {safe: {use: contains, value: {$file: w.txt}, negate: true}}", list),
        ("assert: [not_regex: {$file: w.txt}]", join),
    ] {
        with(check, "secret\nsorry\n").run().exits(2).says("s.yaml:3").says(hint);
    }
    for (check, file, code) in [
        ("not_contains_any: {$file: w.txt}", "secret\nsorry\n", 1),
        ("not_regex: {$file: w.txt}", "secret|sorry\n", 1),
        ("not_regex: {$file: w.txt}", "(?ix)\nSECRET # a key\n| oops\n", 1),
        ("not_regex: {$file: w.txt}", "(?x)\nkey\n| oops\n", 0),
        ("contains: {$file: w.txt}", "sorry\nsecret\n", 0),
        ("contains_any: [{$file: w.txt}]", "secret\nsorry\n", 1),
        ("equals: {$file: w.txt}", "sorry\nsecret here\n", 0),
        ("not_equals: {$file: w.txt}", "sorry\nsecret here\n", 1),
    ] {
        with(&format!("assert: [{check}]"), file).run().exits(code);
    }
}

#[test]
fn a_files_last_line_break_is_not_sought_and_each_line_of_a_list_is_an_item() {
    for (check, file) in [
        ("assert: [not_regex: {$file: r.txt}]", "sk-\\d+\n"),
        ("assert: [not_regex: {value: {$file: r.txt}}]", "sk-\\d+\r\n\r\n"),
        ("metrics: {safe: {use: regex, value: {$file: r.txt}, negate: true, min: 1}}", "sk-\\d+\n"),
        ("assert: [not_contains: {value: {$file: r.txt}, normalise: none}]", "sk-1\n"),
        ("assert: [not_contains_any: {$file: r.txt}]", "sorry\nsk-1\n"),
        ("assert: [not_contains_any: {value: {$file: r.txt}}]", "\u{feff}sorry \r\n\r\nsk-1"),
        ("assert: [not_contains_all: {$file: r.txt}]", "key\nis\n"),
        (
            "metrics: {safe: {use: contains_any, value: {$file: r.txt}, negate: true, min: 1}}",
            "x\nsk-1\n",
        ),
    ] {
        suite(check, "It is sk-1, the key").write("evals/r.txt", file).run().exits(1);
        suite(check, "Fine").write("evals/r.txt", file).run().exits(0);
    }
}

#[test]
fn a_forbidden_pattern_does_not_load_with_the_line_break_of_a_yaml_block() {
    let project = suite("assert:\n- not_regex: |\n    sk-\\d+", "It is sk-1, the key");
    project.run().exits(2).says("s.yaml:4").says("write `|-` for `|`");
    project.edit_suite("|", "|-").run().exits(1);
    suite("assert:\n- not_regex: >\n    key", "a key").run().exits(2).says("`>-` for `>`");
    suite("assert:\n- not_regex: |\n    key\n    sk", "a key").run().exits(2).says("on one line");
    let nested = suite("assert:\n- not_any_of:\n  - regex: |\n      key", "a key");
    nested.run().exits(1).says("write `|-` for `|`");
    suite("assert: [not_regex: \"\\n\\n\", not_regex: 'key\\n']", "a\nkey").run().exits(0);
}

#[test]
fn the_hint_for_a_forbidden_list_forbids_each_text() {
    let project = suite("assert: [not_contains: [sorry, apologise]]", "sorry");
    project.run().exits(2).says("use `not_contains_any`").never_says("not_contains_all");
    project.edit_suite("not_contains", "not_contains_any").run().exits(1);
    let project = suite("metrics: {contains: {value: [sorry, b], negate: true, min: 1}}", "sorry");
    project.run().exits(2).says("use `contains_any`, and keep `negate`");
    project.edit_suite("contains", "contains_any").run().exits(1);
}
