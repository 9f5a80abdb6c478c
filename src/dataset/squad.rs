//! SQuAD's layout: articles, their paragraphs, and the questions about each.

use super::Rows;
use super::sink::Sink;
use crate::document::{Node, Value};
use crate::error::{Problem, Problems};

pub(super) fn is_squad(document: &Node) -> bool {
    let first = document.get("data").and_then(|articles| articles.items().first());
    first.is_some_and(|article| article.get("paragraphs").is_some())
}

/// Gives a row for each question or, when the file is read as a corpus, for each paragraph.
pub(super) fn read(document: &Node, sink: &mut Sink) -> Result<(), Problems> {
    for article in list(document, "data")? {
        for paragraph in list(article, "paragraphs")? {
            let number = sink.paragraphs;
            let id = || Node::text(format!("p{number:03}"), paragraph.place.clone());
            let shared = || {
                let texts = [copy(article, "title"), copy(paragraph, "context")];
                texts.into_iter().flatten().chain([("paragraph", id())])
            };
            if sink.rows == Rows::Corpus {
                let text = paragraph.get("context").map(|context| ("text", context.clone()));
                let columns = shared().chain([("id", id())]).chain(text);
                sink.row(Node::map(columns, paragraph.place.clone()));
            } else {
                for question in list(paragraph, "qas")? {
                    let own = ["id", "question", "answers"].map(|key| copy(question, key));
                    let columns = own.into_iter().flatten().chain(shared());
                    let columns = columns.chain([("relevant", id())]);
                    sink.row(Node::map(columns, question.place.clone()));
                }
            }
            sink.paragraphs += 1;
        }
    }
    Ok(())
}

fn copy<'k>(map: &Node, key: &'k str) -> Option<(&'k str, Node)> {
    map.get(key).map(|node| (key, node.clone()))
}

fn list<'a>(map: &'a Node, key: &str) -> Result<&'a [Node], Problem> {
    match map.get(key).map(|node| &node.value) {
        Some(Value::List(items)) => Ok(items),
        _ => Err(Problem::at(&map.place, format!("a SQuAD file has a list `{key}` here"))
            .help("the layout is `data`, `paragraphs`, `qas`; for plain rows, leave `format` out")),
    }
}
