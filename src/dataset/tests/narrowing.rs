//! `where` and `sample`.

use std::collections::BTreeSet;

use super::{Folder, Read, Rows};

fn read(name: &str, contents: &str, keys: &str) -> Read {
    Folder::new().with(name, contents).read(&format!("{{path: {name}, {keys}}}"), Rows::Cases)
}

fn inputs(read: &Read) -> BTreeSet<u32> {
    assert_eq!(read.errors, "");
    read.nodes.iter().map(|row| row.text_at("input").unwrap().parse().unwrap()).collect()
}

fn drawn(rows: &[u32], keys: &str) -> BTreeSet<u32> {
    let lines: String = rows.iter().map(|row| format!("{{\"input\": {row}}}\n")).collect();
    inputs(&read("t.jsonl", &lines, keys))
}

#[test]
fn where_keeps_the_same_rows_of_a_table_and_of_json() {
    let mut random = fastrand::Rng::with_seed(3);
    let rows: Vec<(u32, u8, Option<bool>, &str)> = (0..60)
        .map(|n| {
            (
                n,
                random.u8(..12),
                random.choice([None, Some(true), Some(false)]).unwrap(),
                random.choice(["a", "ab"]).unwrap(),
            )
        })
        .collect();
    let (mut table, mut lines) = ("input,Level,skip,meta\n".to_owned(), String::new());
    for (n, level, skip, tag) in &rows {
        let cell = skip.map(|it| it.to_string().to_uppercase()).unwrap_or_default();
        table += &format!("{n},{level},{cell},\"{{'tags': ['{tag}']}}\"\n");
        let skip = skip.map(|it| format!(", \"skip\": {it}")).unwrap_or_default();
        lines += &format!(
            "{{\"input\": {n}, \"level\": {level}, \"meta\": {{\"tags\": [\"{tag}\"]}}{skip}}}\n"
        );
    }
    type Keeps = fn(u8, Option<bool>, &str) -> bool;
    let filters: [(&str, Keeps); 8] = [
        ("level: {$any_of: [3, '4']}", |level, _, _| level == 3 || level == 4),
        ("level: {$min: 2, $max: 10}", |level, _, _| (2..=10).contains(&level)),
        ("level: {$regex: '^1'}", |level, _, _| [1, 10, 11].contains(&level)),
        ("skip: {$not: true}", |_, skip, _| skip != Some(true)),
        ("skip: {$not: ''}", |_, skip, _| skip.is_some()),
        ("skip: null, meta.tags.0: ab", |_, skip, tag| skip.is_none() && tag == "ab"),
        ("meta.tags: {$contains: a}", |_, _, tag| tag == "a"),
        ("meta: {tags: [a]}, skip: false", |_, skip, tag| tag == "a" && skip == Some(false)),
    ];
    for (filter, keeps) in filters {
        let expected = rows.iter().filter(|it| keeps(it.1, it.2, it.3)).map(|it| it.0).collect();
        for (name, contents) in [("t.csv", &table), ("t.jsonl", &lines)] {
            assert_eq!(
                inputs(&read(name, contents, &format!("where: {{{filter}}}"))),
                expected,
                "{name} {filter}"
            );
        }
    }
}

#[test]
fn a_slip_in_where_or_sample_is_an_error() {
    for (keys, words) in [
        ("where: {split: tset}", "`where` matches no row"),
        ("where: {spilt: {$not: train}}", "did you mean `split`?"),
        ("where: {split.name: {$not: train}}", "has no column `split.name`"),
        ("where: {}", "one or more columns"),
        ("sample: 0", "from 1 to"),
        ("sample: 10%", "write 0.1"),
        ("sample: 0.0", "draws none of the 1 rows"),
        ("seed: 1", "`seed` goes only with `sample`"),
    ] {
        read("t.csv", "input,split\n1,test\n", keys).refuses(words);
    }
    Folder::new()
        .with("r.csv", "id,output\n1,a")
        .read("{path: r.csv, sample: 1}", Rows::Replies)
        .refuses("only with a `dataset`");
}

#[test]
fn where_may_leave_out_a_whole_file_and_rows_that_are_no_cases() {
    let folder = Folder::new()
        .with("a.jsonl", "{\"kind\": \"note\"}\n{\"kind\": \"case\", \"q\": 1}")
        .with("b.jsonl", "{\"kind\": \"old\", \"q\": 2}");
    let source = "{path: '*.jsonl', columns: {input: q}, where: {kind: case}}";
    folder.read(source, Rows::Cases).gives(&[r#"{"input":1}"#]);
}

#[test]
fn a_sample_depends_on_no_order_and_outlasts_new_rows() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rows: Vec<u32> = (0..200).collect();
        random.shuffle(&mut rows);
        let (old, count) = (rows[..150].to_vec(), random.usize(1..100));
        random.shuffle(&mut rows);
        let draw = |rows: &[u32], size: &str| drawn(rows, &format!("sample: {size}, seed: {seed}"));
        let only_old = |all: &BTreeSet<u32>| {
            BTreeSet::from_iter(old.iter().copied().filter(|it| all.contains(it)))
        };
        assert_eq!(only_old(&draw(&rows, "0.3")), draw(&old, "0.3"));
        let (before, after) = (draw(&old, &count.to_string()), draw(&rows, &count.to_string()));
        assert_eq!([before.len(), after.len()], [count; 2]);
        assert!(only_old(&after).is_subset(&before));
        assert!(after.is_subset(&draw(&rows, &(count + 9).to_string())));
    }
}

#[test]
fn a_share_is_as_large_as_chance_allows_and_seeds_are_independent() {
    let rows: Vec<u32> = (0..2000).collect();
    let [first, second] = [0, 1].map(|seed| drawn(&rows, &format!("sample: 0.25, seed: {seed}")));
    // The bounds are four standard deviations of the binomial: 19.4 and 10.8.
    assert!(
        first.len().abs_diff(500) < 78 && first.intersection(&second).count().abs_diff(125) < 44
    );
    assert_eq!(
        [drawn(&rows[..9], "sample: 1.0").len(), drawn(&rows[..9], "sample: 50").len()],
        [9; 2]
    );
}

/// Python's `xxhash` gives these, as the lowest hashes of the bytes `0`, 0xff, the number and 0xff.
#[test]
fn the_draw_is_the_same_in_every_release() {
    assert_eq!(drawn(&Vec::from_iter(0..100), "sample: 4"), BTreeSet::from([18, 31, 56, 88]));
}

#[test]
fn a_sample_takes_groups_and_conversations_whole_and_keeps_what_must_pass() {
    let rows: String = (0..40)
        .map(|n| format!("r{n},{},{n},{}\n", n % 20, if n == 0 { "yes" } else { "" }))
        .collect();
    let grouped =
        read("t.csv", &format!("id,input,expected,must_pass\n{rows}"), "group: input, sample: 3");
    assert!(inputs(&grouped).contains(&0) && grouped.nodes.len() == 4);
    assert!(grouped.nodes.iter().all(|row| row.get("expected").unwrap().items().len() == 2));
    let talks: String =
        (0..20).map(|n| format!("{{\"turns\": [\"Hi\", {{\"input\": {n}}}]}}\n")).collect();
    let talks = read("t.jsonl", &talks, "sample: 5").nodes;
    assert_eq!(
        Vec::from_iter(talks.iter().map(|row| row.get("turns").unwrap().items().len())),
        [2; 5]
    );
}
