//! A suite's labels, and which of them test each metric.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::labels::{Label, Labelled, LabelledRow, Subject};
use super::metric::SuiteMetric;
use super::trials::InlineOrFile;
use crate::dataset::{Rows, Source};
use crate::disk::SuiteFolder;
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::metric::{ASSERTIONS, AssertedMetric, Metric, Role};
use crate::setting::Setting;

#[derive(Default)]
pub(crate) struct Calibration {
    pub labels: Vec<Labelled>,
    /// The key names files, so labels can be added without editing the suite.
    pub is_in_files: bool,
    /// The first of them that is JSONL, and is named by its path alone.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub appendable: Option<PathBuf>,
    /// There is one for each file that does not exist yet.
    pub missing: Vec<Problem>,
    /// The metrics of the suite's judged assertions, by their sentences.
    by_sentence: HashMap<String, Arc<AssertedMetric>>,
}

/// A label that tests a metric.
pub(crate) struct Trial<'a> {
    pub row: &'a Labelled,
    /// For `assertions`, this is the metric of the row's sentence.
    pub metric: &'a dyn Metric,
    /// From 0 to 1.
    pub label: f64,
}

impl Calibration {
    pub(super) fn read(
        key: Option<InlineOrFile<LabelledRow>>,
        asserted: &[Arc<AssertedMetric>],
        folder: SuiteFolder<'_>,
        warnings: &mut Vec<Problem>,
    ) -> Result<Self, Problems> {
        let with_sentence = |it: &Arc<AssertedMetric>| {
            Some((it.metric.properties().rubric?.to_owned(), Arc::clone(it)))
        };
        let by_sentence = asserted.iter().filter_map(with_sentence).collect();
        let Some(key) = key else { return Ok(Self { by_sentence, ..Self::default() }) };
        let Some(named) = key.files() else {
            let rows = key.rows(folder, Rows::Calibration, warnings)?;
            let labels = rows.into_iter().flat_map(|row| row.0).collect();
            return Ok(Self { labels, by_sentence, ..Self::default() });
        };
        let is_glob = |path: &str| path.contains(['*', '?', '[']);
        let mut paths = named.iter().filter_map(Node::as_str).filter(|it| !is_glob(it));
        let appendable = paths.find(|it| it.ends_with(".jsonl")).map(|it| folder.path.join(it));
        let (mut labels, mut missing, mut problems) = (Vec::new(), Vec::new(), Problems::default());
        for file in named {
            let path = file.get("path").unwrap_or(file).as_str().unwrap_or_default();
            match Source::read(file)?.find(folder, Rows::Calibration) {
                Ok(files) => {
                    let read = files.read(&mut |row| {
                        let row = problems.keep(LabelledRow::of_file(&row));
                        labels.extend(row.into_iter().flat_map(|row| row.0));
                    });
                    warnings.extend(problems.keep(read).unwrap_or_default());
                }
                Err(faults) if !is_glob(path) && !folder.path.join(path).exists() => {
                    missing.extend(faults.kept);
                }
                Err(faults) => problems.extend(faults),
            }
        }
        problems.or(Self { labels, is_in_files: true, appendable, missing, by_sentence })
    }

    /// Like other columns, `LABEL.TONE` may differ from its metric's name in case.
    pub(super) fn match_names(&mut self, metrics: &[SuiteMetric]) {
        for row in &mut self.labels {
            let Subject::Metric(name) = &mut row.subject else { continue };
            let alike = metrics.iter().filter(|it| it.name.eq_ignore_ascii_case(name));
            if let Some(meant) = alike.max_by_key(|it| it.name == *name) {
                name.clone_from(&meant.name);
            }
        }
    }

    /// Leaves out the rows that were skipped.
    pub fn given(&self) -> impl Iterator<Item = &Labelled> {
        self.labels.iter().filter(|row| row.label != Label::Skip)
    }

    /// Whether a person can be asked about the metric.
    pub fn asks_about(&self, declared: &SuiteMetric) -> bool {
        let properties = declared.metric.properties();
        let is_wanted = properties.judge_url.is_some() || declared.min_agreement.is_some();
        (properties.role.takes_labels() && is_wanted)
            || (declared.kind == ASSERTIONS && !self.by_sentence.is_empty())
    }

    /// The rows that are meant for the metric, each with what scores it.
    pub(super) fn meant_for<'a>(
        &'a self,
        declared: &'a SuiteMetric,
    ) -> impl Iterator<Item = (&'a Labelled, &'a dyn Metric)> {
        let metric = declared.metric.as_ref();
        let is_grounded = |row: &Labelled| {
            let has_results = row.reply.tool_calls.iter().any(|call| call.result.is_some());
            row.subject == Subject::EveryMetric && (has_results || !row.reply.contexts.is_empty())
        };
        let takes_plain = metric.role() != Role::Grounding || self.given().any(is_grounded);
        self.given().filter_map(move |row| match &row.subject {
            Subject::Rubric(sentence) if declared.kind == ASSERTIONS => {
                Some((row, self.by_sentence.get(sentence)?.metric.as_ref()))
            }
            _ if !metric.role().takes_labels() => None,
            _ if metric.role() == Role::Preference && row.case.other_output().is_none() => None,
            // A plain label on two outputs says nothing of whether one of them is good.
            Subject::EveryMetric
                if metric.role() != Role::Preference && row.case.other_output().is_some() =>
            {
                None
            }
            Subject::EveryMetric => takes_plain.then_some((row, metric)),
            Subject::Metric(name) => (*name == declared.name).then_some((row, metric)),
            Subject::Rubric(_) => None,
        })
    }

    pub(super) fn scorable<'a>(
        &'a self,
        declared: &'a SuiteMetric,
    ) -> impl Iterator<Item = (&'a Labelled, &'a dyn Metric)> {
        self.meant_for(declared).filter(|(row, it)| it.admits(&row.case))
    }

    pub fn tests(&self, declared: &SuiteMetric) -> bool {
        self.scorable(declared).next().is_some()
    }

    /// Grades on another scale, such as 1 to 5, are spread over 0 to 1, so that its upper half is a yes.
    pub fn trials<'a>(&'a self, declared: &'a SuiteMetric) -> Vec<Trial<'a>> {
        let [least, most] = grade_range(self.scorable(declared).map(|(row, _)| row));
        let is_scaled = (least < 0.0 || most > 1.0) && least < most;
        let trial = |(row, metric): (&'a Labelled, _)| {
            let label = match row.label {
                Label::Grade(it) if is_scaled => {
                    (it / 2.0 - least / 2.0) / (most / 2.0 - least / 2.0)
                }
                label => label.value()?,
            };
            Some(Trial { row, metric, label })
        };
        self.scorable(declared).filter_map(trial).collect()
    }

    pub(super) fn is_stale(&self, row: &Labelled) -> bool {
        matches!(&row.subject, Subject::Rubric(it) if !self.by_sentence.contains_key(it))
    }
}

/// The lowest and the highest label that is a number.
pub(super) fn grade_range<'a>(rows: impl Iterator<Item = &'a Labelled>) -> [f64; 2] {
    rows.fold([f64::MAX, f64::MIN], |[least, most], row| match row.label {
        Label::Grade(grade) => [least.min(grade), most.max(grade)],
        _ => [least, most],
    })
}
