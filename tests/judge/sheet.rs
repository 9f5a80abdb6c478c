//! `evalgate label --export`, and its way back from a spreadsheet.

use serde_json::json;

use crate::labels::on_sentences;
use crate::mock::*;
use crate::server::Server;
use crate::support::{Project, Ran};

const SHEET: &str = "evals/data/l.csv";
const OUTPUTS: [&str; 10] = [
    "=1+1",
    "-2;=3+4\n@SUM(A1)\r\n\t+5",
    "007",
    "1/2",
    "TRUE",
    "'tis \"so\", ~not~ so ",
    "",
    "Zürich 北京 😀\u{1b}[31m",
    "[\"a",
    "12345678901234567890",
];

/// Each output has a row for the metric and one for the sentence, and the judge's cache has both verdicts.
fn exported(server: &Server) -> Project {
    let row = |output: &str| json!({"input": {"q": output}, "expected": [output, "b"], "output": output, "contexts": [output]});
    let long = json!({"input": "q", "output": "long", "contexts": ["é ".repeat(9_000)]});
    let rows = OUTPUTS.into_iter().filter(|it| !it.is_empty()).map(row);
    let rows = rows.chain([long, json!({"input": "q", "output": "", "expected": ""})]);
    let keys = format!("{JUDGE}\nassert: [rubric: '=Is kind; très']\ncalibration: data/l.csv");
    let project = suite(server, &keys, rows);
    project.run().exits(1).says("does not exist yet");
    project
        .evalgate(&["label", "s", "--export", SHEET])
        .exits(0)
        .says("22 rows")
        .says("as `data/l.csv`");
    project
}

fn cells(project: &Project) -> Vec<Vec<String>> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).from_path(project.path(SHEET)).unwrap();
    reader.records().map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

/// Answers yes and no in turn, each in the column that its row asks for.
fn filled(project: &Project) -> Vec<Vec<String>> {
    let mut rows = cells(project);
    let header = rows[0].clone();
    let column = |name: &str| header.iter().position(|it| it == name).unwrap();
    for (number, row) in rows[1..].iter_mut().enumerate() {
        let asked = column(row[column("asks")].split(':').next().unwrap());
        row[asked] = ["yes", "no"][number / 2 % 2].into();
    }
    rows
}

fn saved(rows: &[Vec<String>], separator: u8) -> String {
    let mut writer = csv::WriterBuilder::new();
    let mut writer =
        writer.delimiter(separator).terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// The judge is asked nothing new only if every text came back as it was.
#[track_caller]
fn assert_is_whole(project: &Project, server: &Server) {
    let before = server.count();
    let ran = project.run();
    let rows = ["judge", "assertions"].map(|it| ran.metric(it)["agreement"]["n"].clone());
    assert_eq!((rows, server.count()), ([json!(11), json!(11)], before), "{}", ran.stderr);
}

#[test]
fn no_cell_is_a_formula_or_too_long_and_an_export_replaces_nothing() {
    let project = exported(&Server::new(on_sentences));
    for cell in cells(&project).concat() {
        let is_formula = |part: &str| part.starts_with(['=', '+', '-', '@']);
        assert!(!cell.split([';', '\n', '\t', '\r']).any(is_formula), "{cell}");
        assert!(cell.encode_utf16().count() < 32_767 && !cell.contains('\u{1b}'));
    }
    project.write(SHEET, "output,label\nmine,\n");
    project.evalgate(&["label", "s", "--export", SHEET]).exits(2).says("name a new file");
    assert!(project.read(SHEET).contains("mine"));
}

#[test]
fn the_texts_come_back_whatever_a_spreadsheet_makes_of_their_cells() {
    let server = Server::new(on_sentences);
    let project = exported(&server);
    let mut rows = filled(&project);
    for cell in rows[1..].iter_mut().flatten() {
        let as_number = cell.trim().trim_start_matches('0');
        let as_date = if as_number == "1/2" { "2-Jan" } else { as_number };
        *cell = as_date.replace(|it: char| !it.is_ascii(), "?");
    }
    rows[1..].reverse();
    assert_is_whole(project.write(SHEET, saved(&rows, b';')), &server);
    let utf_16 = ("\u{feff}".to_owned() + &saved(&rows, b'\t'))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    assert_is_whole(project.write(SHEET, utf_16), &server);
    project.evalgate(&["label", "s"]).exits(0).says("Every reply has its labels");
}

#[test]
fn a_row_whose_exact_cells_are_cut_is_refused() {
    let project = exported(&Server::new(on_sentences));
    let mut rows = filled(&project);
    rows[1].iter_mut().filter(|cell| cell.starts_with('~')).for_each(|cell| cell.truncate(9));
    project.write(SHEET, saved(&rows, b',')).run().exits(2).says("l.csv:2").says("`exact` cells");
}

#[test]
#[ignore = "needs Gnumeric's ssconvert"]
fn the_export_survives_gnumeric() {
    let server = Server::new(on_sentences);
    let project = exported(&server);
    project.write("filled.csv", "\u{feff}".to_owned() + &saved(&filled(&project), b','));
    let convert =
        |arguments: &[&str]| _ = Ran::of(project.command("ssconvert").args(arguments)).exits(0);
    convert(&["filled.csv", "book.xlsx"]);
    for options in [
        "separator=,",
        "separator=; eol=windows",
        "separator='\t' charset=UTF-16LE",
        "charset=ASCII transliterate-mode=transliterate",
    ] {
        convert(&["--export-type=Gnumeric_stf:stf_assistant", "-O", options, "book.xlsx", SHEET]);
        assert_is_whole(&project, &server);
    }
    assert!(project.read(SHEET).contains("=1+1"));
}

#[test]
fn a_known_failure_is_asked_about_too() {
    let rows = [
        json!({"input": "q", "output": "so"}),
        json!({"input": "r", "output": "not so", "known_failure": "It denies it"}),
    ];
    let project = suite(&Server::new(literal), JUDGE, rows);
    project.evalgate(&["label", "s", "--export", SHEET]).exits(0).says("2 rows");
}
