//! Seeded files, damaged or not.

use fastrand::Rng;
use serde_json::json;

use super::{Folder, Rows};
use crate::document::json;
use crate::error::Place;

const ROUNDS: u64 = 1500;

const SAMPLES: &[(&str, &str)] = &[
    (
        "t.jsonl",
        "{\"id\": 1.5e3, \"input\": \"é\\u00e9\\ud83d\\ude00\\n\", \"answers\": {\"text\": [\"a\"]}}\n{\"input\": {\"a\": [true, null]}, \"output\": \"o\", \"retrieved_context_ids\": [1]}\n",
    ),
    (
        "t.json",
        "[{\"question\": \"q\", \"answer\": [-0.1, \"\\\\\"]},\n {\"id\": \"a\", \"text\": \"t\"}]",
    ),
    ("t.json", "{\"a\": \"x\", \"b\": {\"output\": [1]}}"),
    ("t.json", super::layouts::SQUAD),
    (
        "t.csv",
        "Title\nid, question,answers,tags,negated.input\n1, \"é,\"\"\n\" ,\"['a' \"\"b\\xe9\"\"]\",x;y,\n2,q,\"{'text': array(['a'], dtype=object)}\",[a],n\n",
    ),
    (
        "t.tsv",
        "input\t__expected\tretrieval_context\trelevant\n\"é\"\"\nb\"\tequals: a\tx|y\t{\"d\": 1}\nq\ta\t['x']\td\n",
    ),
    (
        "t.yaml",
        "- &a {input: 'é''s', tags: [a, \"b\\n\"]}\n- <<: *a\n  expected: |\n    x\n  ? id\n  : !!str 1 # c\n---\ninput: a\n  b\noutput:\n",
    ),
    ("t.qrels", "query-id\tcorpus-id\tscore\n1\té\t1\n"),
    ("t.txt", "1 0 a 1\n1 0 b 2\n"),
    ("t.txt", "1 Q0 a 1 0.5 t\n1 Q0 b 2 1e-3 t\n"),
];

const PIECES: &[&str] = &[
    "\"", "'", "\\", "\\u", "[", "]", "{", "}", ",", ":", ": ", "\n", "\r", "\t", " ", "- ", "#",
    "&a ", "*a", "!", "|", ">", "?", "---\n", "<<: ", "é", "😀", "\u{feff}", "\u{a0}", "\u{85}",
    "\u{2028}", "NaN", "0", "e", ".", "-", "id",
];

fn damaged(sample: &str, random: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.as_bytes().to_vec();
    for _ in 0..random.usize(1..5) {
        let from = random.usize(..=bytes.len());
        let to = bytes.len().min(from + random.usize(..12));
        let (end, new) = match random.usize(..16) {
            0 => (bytes.len(), Vec::new()),
            1 => (from, vec![random.u8(..)]),
            2..=3 => (from, bytes[from..to].repeat(random.usize(..4))),
            4..=6 => (to, Vec::new()),
            _ => (from, PIECES[random.usize(..PIECES.len())].into()),
        };
        bytes.splice(from..end, new);
    }
    if random.usize(..20) == 0 {
        bytes = String::from_utf8_lossy(&bytes).encode_utf16().flat_map(u16::to_be_bytes).collect();
        bytes.truncate(random.usize(..=2 * bytes.len()));
    }
    bytes
}

#[test]
#[ignore = "takes seconds"]
fn any_bytes_give_rows_or_a_problem_that_names_the_file() {
    let mut folder = Folder::new();
    for seed in 0..ROUNDS {
        let mut random = Rng::with_seed(seed);
        let (name, sample) = SAMPLES[random.usize(..SAMPLES.len())];
        let rows = [Rows::Cases, Rows::Cases, Rows::Replies, Rows::Corpus, Rows::Queries]
            [random.usize(..5)];
        let bytes = damaged(sample, &mut random);
        folder = folder.with(name, &bytes);
        let read = std::panic::catch_unwind(|| folder.read(name, rows));
        let is_sound = read.is_ok_and(|it| {
            it.errors.starts_with(name) || it.errors.is_empty() && !it.nodes.is_empty()
        });
        assert!(is_sound, "seed {seed}: {:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn json_is_read_as_serde_json_reads_it() {
    for seed in 0..ROUNDS {
        let mut random = Rng::with_seed(seed);
        let sample = SAMPLES[random.usize(..4)].1;
        let sample = sample.split_once("}\n{").map_or(sample.into(), |(row, _)| format!("{row}}}"));
        let Ok(text) = String::from_utf8(damaged(&sample, &mut random)) else { continue };
        let ours = json::parse(&text, &Place::file("f")).map(|node| json::write(&node));
        match (ours, serde_json::from_str::<serde_json::Value>(&text)) {
            (Ok(ours), Ok(theirs)) => {
                assert_eq!(ours.parse::<serde_json::Value>().unwrap(), theirs, "{text}")
            }
            (Err(ours), Ok(_)) => assert!(ours.to_string().contains("given twice"), "{text}"),
            (Ok(_), Err(theirs)) => {
                let lenient =
                    ["control character", "surrogate", "end of hex escape", "out of range"];
                let is_meant = lenient.iter().any(|words| theirs.to_string().contains(words));
                assert!(is_meant || text.contains("NaN"), "{text}: {theirs}");
            }
            (Err(_), Err(_)) => {}
        }
    }
}

#[test]
#[ignore = "takes seconds"]
fn any_text_that_a_csv_writer_saves_is_read_back() {
    let letters: Vec<char> = "ab  \"\"',;|\t\n\\#[é😀".chars().collect();
    let mut folder = Folder::new();
    for seed in 0..ROUNDS {
        let mut random = Rng::with_seed(seed);
        let separator = b",;\t"[random.usize(..3)];
        let style = [csv::QuoteStyle::Always, csv::QuoteStyle::Necessary][random.usize(..2)];
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .quote_style(style)
            .from_writer(Vec::new());
        writer.write_record(["output", "input"]).unwrap();
        let mut rows = Vec::new();
        for _ in 0..3 {
            let mut text = || -> String {
                (0..random.usize(..6)).map(|_| letters[random.usize(..letters.len())]).collect()
            };
            let (output, input) = (text(), format!("{}q{}", text(), text()));
            writer.write_record([&output, &input]).unwrap();
            rows.push(json!({"input": input, "output": output}).to_string());
        }
        let saved = writer.into_inner().unwrap();
        folder = folder.with("t.csv", &saved);
        let read = folder.read("t.csv", Rows::Cases);
        let is_ambiguous =
            |row: &String| separator == b'\t' && row.contains("\\t") && row.contains("\\n");
        if read.errors.contains("look like rows") && rows.iter().any(is_ambiguous) {
            continue;
        }
        assert_eq!(
            (read.rows, read.errors),
            (rows.join("\n"), String::new()),
            "{:?}",
            String::from_utf8(saved)
        );
    }
}
