//! TREC's judgments (qrels) and runs, and BEIR's form of the judgments.

use std::collections::HashMap;
use std::path::Path;

use super::fields::{Rows, squash};
use super::sink::Sink;
use super::text::Lines;
use crate::document::{Entry, Node, Value};
use crate::error::{Place, Problem, Problems};

const QRELS: &str = "a line of judgments is `query 0 document grade`";
const BEIR: &str = "a line of BEIR's judgments is `query document grade`, with tabs between";
const RUN: &str = "a line of a run is `query Q0 document rank score tag`";

/// Whether `line` is BEIR's header, a judgment or a line of a run.
pub(super) fn could_start(line: &str) -> bool {
    let is_number = |word: &str| word.parse::<f64>().is_ok();
    match words(line)[..] {
        [_, round, _, grade] => (round == "Q0" || is_number(round)) && is_number(grade),
        [_, _, _, rank, score, _] => is_number(rank) && is_number(score) && !line.contains(','),
        _ => is_beir_header(line),
    }
}

/// Splits off at most eight words, which is enough to see that a line has too many.
fn words(line: &str) -> Vec<&str> {
    line.split_ascii_whitespace().take(8).collect()
}

fn is_beir_header(line: &str) -> bool {
    squash(line) == "queryidcorpusidscore"
}

/// The text of each query by its id, if there is a file of queries.
type QueryTexts = Result<Option<HashMap<String, Node>>, Problems>;

/// `queries` is told whether the judgments are in BEIR's form.
pub(super) fn read(
    path: &Path,
    sink: &mut Sink,
    queries: impl Fn(bool, &mut Sink) -> QueryTexts,
) -> Result<(), Problems> {
    match sink.rows {
        Rows::Cases => read_qrels(path, sink, queries),
        Rows::Replies => read_run(path, sink),
        _ => Err(Problem::at(&Place::file(path), "a TREC file cannot be used here")
            .help("name judgments as the `dataset`, and a run as a `recorded` target")
            .into()),
    }
}

/// Groups a file's lines by query, in the order in which the queries first appear. `parse` returns a
/// line's query and its item, or `None` for a header.
fn read_by_query<T>(
    path: &Path,
    sink: &mut Sink,
    mut parse: impl for<'l> FnMut(&'l str, &Place) -> Result<Option<(&'l str, T)>, Problem>,
) -> Result<Vec<(Node, Vec<T>)>, Problem> {
    let (mut queries, mut positions) = (Vec::new(), HashMap::<String, usize>::new());
    let mut lines = Lines::open(path)?;
    while !sink.found.is_full()
        && let Some((line, place)) = lines.next()?
    {
        let line = line.trim_ascii();
        if !line.is_empty()
            && !line.starts_with('#')
            && let Some(Some((query, item))) = sink.found.problems.keep(parse(line, &place))
        {
            let at = *positions.entry(query.into()).or_insert(queries.len());
            if at == queries.len() {
                queries.push((Node::text(query, place), Vec::new()));
            }
            queries[at].1.push(item);
        }
    }
    Ok(queries)
}

fn miscounted(place: &Place, found: usize, wanted: usize, layout: &str) -> Problem {
    let fault = if found < wanted { "too few" } else { "too many" };
    Problem::at(place, format!("this line has {fault} fields: it needs {wanted}")).help(layout)
}

fn read_qrels(
    path: &Path,
    sink: &mut Sink,
    queries: impl Fn(bool, &mut Sink) -> QueryTexts,
) -> Result<(), Problems> {
    let mut is_beir = false;
    let judged = read_by_query(path, sink, |line, place| {
        if !line.ends_with(|last: char| last.is_ascii_digit()) && is_beir_header(line) {
            is_beir = true;
            return Ok(None);
        }
        // BEIR's ids may hold spaces.
        let fields = match is_beir && line.contains('\t') {
            true => line.split('\t').take(8).map(str::trim).collect(),
            false => words(line),
        };
        let (query, document, grade, layout) = match (is_beir, &fields[..]) {
            (true, &[query, document, grade]) => (query, document, grade, BEIR),
            (false, &[query, _, document, grade]) => (query, document, grade, QRELS),
            (true, _) => return Err(miscounted(place, fields.len(), 3, BEIR)),
            (false, _) => return Err(miscounted(place, fields.len(), 4, QRELS)),
        };
        let node = |text: &str| Node::text(text, place.clone());
        match grade.strip_suffix(".0").unwrap_or(grade).parse::<i32>() {
            Ok(grade) => Ok(Some((query, Entry::new(document, node(&grade.to_string()))))),
            Err(_) => Err(node(grade).mismatch("a whole number as the grade").help(layout)),
        }
    })?;
    let mut texts = queries(is_beir, sink)?;
    for (id, mut grades) in judged {
        grades.sort_by(|a, b| a.key.cmp(&b.key));
        grades.dedup_by(|later, first| {
            if later.key == first.key && later.node.value != first.node.value {
                let message = format!("`{}` has another grade at {}", later.key, first.place);
                sink.found
                    .problems
                    .push(Problem::at(&later.place, message).help("keep one of the two lines"));
            }
            later.key == first.key
        });
        let (query, place) = (id.as_str().unwrap_or_default(), id.place.clone());
        let Some(input) = texts.as_mut().map_or(Some(id.clone()), |texts| texts.remove(query))
        else {
            let problem = Problem::at(&place, format!("the queries have no text for `{query}`"));
            sink.found
                .problems
                .push(problem.help("check that `queries` names the file for these judgments"));
            continue;
        };
        let relevant = Node { value: Value::Map(grades), place: place.clone() };
        sink.row(Node::map([("id", id), ("input", input), ("relevant", relevant)], place));
    }
    Ok(())
}

fn read_run(path: &Path, sink: &mut Sink) -> Result<(), Problems> {
    let ranked = read_by_query(path, sink, |line, place| {
        let fields = words(line);
        let [query, _, document, _, score, _] = fields[..] else {
            return Err(miscounted(place, fields.len(), 6, RUN));
        };
        match score.parse::<f64>() {
            // trec_eval 9 and pytrec_eval hold scores in single precision, so near ones tie. Adding
            // zero makes -0 tie with 0.
            Ok(score) if !score.is_nan() => {
                Ok(Some((query, (score as f32 + 0.0, Box::<str>::from(document)))))
            }
            _ => Err(Node::text(score, place.clone()).mismatch("a number as the score").help(RUN)),
        }
    })?;
    for (id, mut hits) in ranked {
        hits.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| b.1.cmp(&a.1)));
        let place = id.place.clone();
        let context =
            |(_, document)| Node::map([("id", Node::text(document, place.clone()))], place.clone());
        let contexts = Node::list(hits.into_iter().map(context).collect(), place.clone());
        sink.row(Node::map([("id", id), ("contexts", contexts)], place));
    }
    Ok(())
}
