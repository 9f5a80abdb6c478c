//! Markdown as a corpus.

use pulldown_cmark::{Event, Parser, Tag};

use super::{Folder, Read, Rows};

fn ids(read: &Read) -> Vec<&str> {
    assert_eq!(read.errors, "");
    read.nodes.iter().filter_map(|row| row.text_at("id")).collect()
}

const GUIDE: &str = "---\ntitle: Guide\n---\nFirst words.\n# Guide\n## Set `up`, [fast](a.md)! ##\nOne.\n\
    ```sh\n# no heading\n```\n### Linux\nTwo.\n\nMac {#osx}\n---\n### Linux\nThree.\n";

#[test]
fn a_section_has_its_headings_and_githubs_anchor_however_the_file_is_saved() {
    let utf16: Vec<u8> =
        format!("\u{feff}{GUIDE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", GUIDE.replace('\n', "\r\n"));
    for saved in [GUIDE.as_bytes(), GUIDE.trim_end().as_bytes(), windows.as_bytes(), &utf16] {
        Folder::new().with("d/a/g.md", saved).read("d", Rows::Corpus).gives(&[
            r#"{"id":"a/g.md","text":"Guide\nFirst words."}"#,
            r#"{"id":"a/g.md#set-up-fast","text":"Guide\nSet `up`, [fast](a.md)!\nOne.\n```sh\n# no heading\n```"}"#,
            r#"{"id":"a/g.md#linux","text":"Guide\nSet `up`, [fast](a.md)!\nLinux\nTwo."}"#,
            r#"{"id":"a/g.md#linux-1","text":"Guide\nMac\nLinux\nThree."}"#,
        ]);
    }
}

#[test]
fn a_folder_and_a_glob_give_the_same_ids() {
    let folder = Folder::new()
        .with("d/b.md", "+++\ntitle = 'B'\n+++\n# Größe 北京\nx")
        .with("d/a/c.md", "---\n---\ny")
        .with("d/empty.md", "")
        .with("d/logo.png", [0, 255]);
    for source in ["d", "./d/", "d/**/*.md", "./d/../d/**/*.md"] {
        assert_eq!(
            ids(&folder.read(source, Rows::Corpus)),
            ["a/c.md", "b.md#größe-北京"],
            "{source}"
        );
    }
    let folder = folder.with("d/.git/x.md", "z").with("d/node_modules/x.md", "z");
    assert_eq!(ids(&folder.read("{path: d, format: document}", Rows::Corpus)), ["a/c.md", "b.md"]);
    folder.read("d/a/c.md", Rows::Corpus).gives(&[r#"{"id":"c.md","text":"y"}"#]);
    folder.read("{path: d/b.md, format: markdown}", Rows::Cases).refuses("only with a `corpus`");
    folder.with("e/a.jsonl", "").read("e", Rows::Corpus).refuses("holds no Markdown");
}

#[test]
fn front_matter_must_be_sound_only_where_the_suite_reads_it() {
    let source = "{path: d, where: {front_matter.draft: {$not: true}}}";
    let folder = Folder::new()
        .with("d/a.md", "---\ndraft: true\n---\nx")
        .with("d/b.md", "---\n\ny\n\n---\n");
    folder.read(source, Rows::Corpus).gives(&[r#"{"id":"b.md","text":"---\n\ny\n\n---"}"#]);
    let folder = folder.with("d/c.md", "---\ntitle: Note: this\n---\nz");
    assert_eq!(ids(&folder.read("d", Rows::Corpus)), ["a.md", "b.md", "c.md"]);
    folder.read(source, Rows::Corpus).refuses("c.md:2");
}

#[test]
fn the_headings_are_those_that_commonmark_finds() {
    #[rustfmt::skip]
    let blocks = [
        "# H", "### H ##", "  ## H", "H\n===", "H\n--", "#H", "####### H", "    # H", "***", "---",
        "```\n# H\n```", "````md\n```\n# H\n```\n````", "~~~\n```\n# H\n~~~", "```\n~~~\n\nH\n---\n```",
        "<!--\n# H\n-->", "<!-- H -->", "``` `H` ```", "- ```\n  # H\n  ```", "- H\n---", "> ```\n> H\n> ```",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..150 {
        let block = |n| {
            format!("{}\n\ntext\n\n", random.choice(blocks).unwrap().replace('H', &format!("h{n}")))
        };
        let text = format!("text\n\n{}", (0..6).map(block).collect::<String>());
        let events: Vec<Event> = Parser::new(&text).collect();
        let headings = events.windows(2).filter_map(|pair| match pair {
            [Event::Start(Tag::Heading { .. }), Event::Text(words)] => {
                Some(format!("a.md#{words}"))
            }
            _ => None,
        });
        let expected: Vec<_> = ["a.md".into()].into_iter().chain(headings).collect();
        assert_eq!(
            ids(&Folder::new().with("a.md", &text).read("a.md", Rows::Corpus)),
            expected,
            "{text}"
        );
    }
}
