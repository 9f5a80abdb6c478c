//! promptfoo's graders as the suite's one `judge`.

use std::collections::BTreeSet;

use super::config::{Config, printed};
use super::hosted;
use super::omissions::{Omissions, Why};
use super::provider::{Provider, providers};
use super::test_cases::Test;
use crate::client::chat::DEFAULT_MODEL;
use crate::dataset::promptfoo::yaml::Map;
use crate::document::Node;

/// The judge is the first grader that can be imported. `judged` are the assertions that need one.
pub(super) fn set_judge(
    suite: &mut Map,
    judged: &[Node],
    tests: &[Test],
    config: &Config,
    omissions: &mut Omissions,
) {
    if judged.is_empty() {
        return;
    }
    let of_tests = tests.iter().filter_map(|test| test.option("provider"));
    let named = of_tests.chain(judged.iter().filter_map(|assertion| assertion.get("provider")));
    let mut seen = BTreeSet::new();
    let mut graders: Vec<&Node> = named
        .map(|it| it.get("text").unwrap_or(it))
        .filter(|it| seen.insert(printed(it)))
        .collect();
    let usual = Node::text(format!("openai:{DEFAULT_MODEL}"), config.root.place.clone());
    if graders.is_empty() {
        suite.comment(["The config names no grader, so check that this one suits you.".into()]);
        graders.push(&usual);
    }
    let mut judge = None;
    for written in graders {
        match (endpoint(written, config, omissions), &judge) {
            (Ok(endpoint), None) => judge = Some(endpoint),
            (Ok(endpoint), Some(first)) if endpoint == *first => {}
            (Ok(_), Some(_)) => omissions.leave_out(
                "a second grader",
                written,
                "every assertion asks the suite's `judge`",
            ),
            (Err(why), _) => omissions.leave_out("a grader, for `judge`", written, &why),
        }
    }
    // The outputs must not go to a vendor that the config did not choose.
    let unknown = || Map::of("model", "name-your-judge-here").with("base_url", "${JUDGE_BASE_URL}");
    suite.set("judge", judge.unwrap_or_else(unknown));
}

fn endpoint(written: &Node, config: &Config, omissions: &mut Omissions) -> Result<Map, Why> {
    let grader = Provider::read(&config.followed(written)?)?;
    // A grader that is only an id takes the settings of the provider with that id.
    let mut others = providers(config, &mut Omissions::default()).into_iter();
    let same = others.find(|it| it.id == grader.id && written.as_str().is_some());
    hosted::endpoint(&same.unwrap_or(grader), true, config, omissions).map(|(_, endpoint)| endpoint)
}
