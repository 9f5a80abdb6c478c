//! A whole config as a suite.

use std::collections::BTreeSet;

use super::assertions::{self, Translator};
use super::config::{Config, each, number_at, printed};
use super::inputs::Inputs;
use super::names::Names;
use super::omissions::Omissions;
use super::program::Adapter;
use super::prompts::{self, Prompt};
use super::provider::{self, Provider};
use super::targets::{Builder, is_service};
use super::test_cases::{self, Test, Var};
use super::{grader, hosted, nunjucks};
use crate::dataset::promptfoo::Check;
use crate::dataset::promptfoo::javascript::accessors;
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::document::Node;
use crate::error::listed;

/// Keys that change what promptfoo does and have no counterpart: of a config, a test, and its `options`.
const OF_CONFIG: [(&str, &str); 4] = [
    (
        "redteam",
        "promptfoo writes these tests as it runs; import the file that `promptfoo redteam generate` writes",
    ),
    ("extensions", "it is a program, and `import` runs none"),
    ("nunjucksFilters", "it is a program, and `import` runs none"),
    ("derivedMetrics", "evalgate has none like it"),
];
const OF_TEST: [(&str, &str); 5] = [
    ("provider", "every case goes to every target; move this one to a suite of its own"),
    ("providers", "every case goes to every target; move this one to a suite of its own"),
    ("prompts", "every case goes to every target; move this one to a suite of its own"),
    ("providerOutput", "the target is now called; a suite without one scores each case's `output`"),
    ("assertScoringFunction", "each assertion must now hold"),
];
const OF_OPTIONS: [(&str, &str); 7] = [
    ("transform", "the assertions now read the output as it comes; see the key `extract`"),
    ("postprocess", "the assertions now read the output as it comes; see the key `extract`"),
    ("transformVars", "it is JavaScript; edit the inputs"),
    ("prefix", "add it to the prompt"),
    ("suffix", "add it to the prompt"),
    ("rubricPrompt", "the judge has evalgate's own prompt, to which its `system` adds"),
    ("storeOutputAs", "no case sees another's output"),
];

pub(super) struct Imported {
    pub suite: Map,
    pub cases: usize,
    pub targets: usize,
    pub assertions: usize,
    pub assertions_carried: usize,
    pub adapters: BTreeSet<Adapter>,
    pub omissions: Omissions,
}

pub(super) fn import(config: &Config) -> Imported {
    let mut all_omissions = Omissions::default();
    let omissions = &mut all_omissions;
    let mut suite = Map::default();
    if let Some(description) = config.root.text_at("description") {
        suite.set("description", description);
    }
    suite.set("live", Yaml::bare(true));
    leave_out_keys(Some(&config.root), &OF_CONFIG, omissions);

    let default = test_cases::default_test(config, omissions);
    let tests = test_cases::tests(config, &default, omissions);
    let (prompts, tests) = varying(prompts::prompts(config, omissions), tests, omissions);

    let providers = provider::providers(config, omissions);
    let with_env = providers.iter().map(|provider| &provider.written).chain([&config.root]);
    with_env.filter_map(|it| it.get("env")).for_each(|env| note_environment(env, omissions));
    let further = keys_of_transform(&default, &providers, &tests);
    let mut inputs = Inputs::new(&tests);
    let further_keys = further.as_deref().unwrap_or_default();
    let builder = Builder { config, further: further_keys, inputs: &mut inputs, omissions };
    let targets = builder.all(&providers, &prompts);
    suite.comment(omissions.comments());
    targets.write(&mut suite);

    let mut translator = Translator::new(config);
    let defaults = each(default.get("assert"));
    let are_for_all =
        tests.iter().all(|test| test.get("threshold").is_none() && takes_defaults(test));
    let (shared, of_each): (Vec<&Node>, Vec<&Node>) =
        defaults.iter().partition(|it| are_for_all && assertions::is_constant(it));
    let shared = translator.all(&shared, None, &[], omissions);
    leave_out_keys(Some(&default), &OF_TEST, omissions);
    let options =
        OF_OPTIONS.into_iter().filter(|(key, _)| *key != "transform" || further.is_none());
    leave_out_keys(default.get("options"), &Vec::from_iter(options), omissions);
    let shared_comments = omissions.comments();
    let mut ids = Names::default();
    let case = |test: &Test| {
        let defaults = of_each.iter().copied().filter(|_| takes_defaults(test));
        let own = test.layers[1..].iter().flat_map(|layer| each(layer.get("assert")));
        let all: Vec<&Node> = defaults.chain(own).collect();
        let checks = translator.all(&all, test.get("threshold"), &test.scope(), omissions);
        case(test, inputs.split(test, config), checks, &mut ids, omissions)
    };
    let cases: Vec<Map> = tests.iter().map(case).collect();

    grader::set_judge(&mut suite, &translator.judged, &tests, config, omissions);
    suite.set_unless_empty("run", run_settings(config, omissions));
    suite.comment(omissions.comments());
    suite.set_unless_empty("assert", shared);
    suite.comment(shared_comments);
    suite.set("cases", cases);
    Imported {
        suite,
        cases: tests.len(),
        targets: targets.entries.len(),
        assertions: translator.seen.len(),
        assertions_carried: translator.seen.len() - translator.left_out.len(),
        adapters: targets.adapters,
        omissions: all_omissions,
    }
}

fn takes_defaults(test: &Test) -> bool {
    test.option("disableDefaultAsserts").and_then(Node::as_str) != Some("true")
}

fn leave_out_keys(map: Option<&Node>, keys: &[(&str, &str)], omissions: &mut Omissions) {
    for entry in map.map_or(&[][..], Node::entries) {
        if let Some((key, why)) = keys.iter().find(|(key, _)| *key == entry.key) {
            let original = Node::map([(*key, entry.node.clone())], entry.place.clone());
            omissions.leave_out(&format!("`{key}`"), &original, why);
        }
    }
}

fn note_environment(env: &Node, omissions: &mut Omissions) {
    let names =
        listed(env.entries().iter().map(|it| &it.key).filter(|it| !hosted::is_base_url(it)));
    if !names.is_empty() {
        let message = format!("`env`, which may hold keys; set {names} where the suite runs");
        omissions.note(&env.place, message);
    }
}

/// A suite's target must vary with the case. So if no prompt has a variable, the prompts are the cases.
fn varying(
    mut prompts: Vec<Prompt>,
    tests: Vec<Test>,
    omissions: &mut Omissions,
) -> (Vec<Prompt>, Vec<Test>) {
    let text = |prompt: &Prompt| {
        nunjucks::render(prompt.as_text().filter(|_| prompt.is_constant())?, &[]).ok()
    };
    let texts: Option<Vec<String>> = prompts.iter().map(text).collect();
    if let Some((texts, first)) = texts.zip(prompts.first()) {
        let place = &first.written.place;
        let asking = |text: &String, test: &Test| {
            let prompt =
                Var { name: "prompt".into(), value: Node::text(text, place.clone()), file: None };
            let others = test.vars.iter().filter(|var| var.name != "prompt").cloned();
            Test { layers: test.layers.clone(), vars: [prompt].into_iter().chain(others).collect() }
        };
        let tests = texts.iter().flat_map(|text| tests.iter().map(|test| asking(text, test)));
        return (vec![Prompt::of_variable(place)], tests.collect());
    }
    for constant in prompts.extract_if(.., |prompt| prompt.is_constant()) {
        let why = "it has no variable, so every case would be sent the same";
        omissions.leave_out("a prompt", &constant.written, why);
    }
    (prompts, tests)
}

/// The keys of a `transform` like `output.answer` on every test, which an `http` target can take.
fn keys_of_transform(
    default: &Node,
    providers: &[Provider],
    tests: &[Test],
) -> Option<Vec<String>> {
    let transform = default.get("options")?.get("transform")?;
    let is_for_all = tests.iter().all(|test| test.option("transform") == Some(transform));
    accessors(transform.as_str()?, "output")
        .filter(|_| is_for_all && providers.iter().all(is_service))
}

fn case(
    test: &Test,
    (input, mut metadata): (Map, Map),
    checks: Vec<Check>,
    ids: &mut Names,
    omissions: &mut Omissions,
) -> Map {
    let own = &test.layers[1..];
    let description =
        own.iter().rev().find_map(|it| it.text_at("description").or_else(|| it.text_at("name")));
    let is_own = |var: &&Var| {
        var.file.is_none()
            && test.layers[0].get("vars").and_then(|vars| vars.get(&var.name)).is_none()
    };
    let first_var = test.vars.iter().find(is_own).map(|var| printed(&var.value));
    let mut case =
        Map::of("id", ids.unique(description.or(first_var.as_deref()).unwrap_or_default(), "case"));
    if let Some(description) = description {
        case.set("description", description);
    }
    case.set("input", input);
    for entry in
        test.layers.iter().filter_map(|layer| layer.get("metadata")).flat_map(Node::entries)
    {
        metadata.set(&entry.key, &entry.node);
    }
    case.set_unless_empty("metadata", metadata);
    case.set_unless_empty("assert", checks);
    for layer in own {
        leave_out_keys(Some(layer), &OF_TEST, omissions);
        leave_out_keys(layer.get("options"), &OF_OPTIONS, omissions);
    }
    case.comment(omissions.comments());
    case
}

fn run_settings(config: &Config, omissions: &mut Omissions) -> Map {
    let mut run = Map::default();
    for options in
        ["evaluateOptions", "commandLineOptions"].iter().filter_map(|key| config.root.get(key))
    {
        let positive = |key| number_at(options, key).filter(|value| *value > 0.0);
        let settings = [
            ("repeats", positive("repeat")),
            ("concurrency", positive("maxConcurrency")),
            ("timeout", positive("timeoutMs").map(|milliseconds| milliseconds / 1000.0)),
            ("rate", positive("delay").map(|milliseconds| 1000.0 / milliseconds)),
        ];
        for (key, value) in settings {
            value.into_iter().for_each(|value| run.set(key, Yaml::bare(value)));
        }
        leave_out_keys(Some(options), &[("grader", "name it under `judge`")], omissions);
    }
    run
}
