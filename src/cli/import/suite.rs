//! A whole config as a suite.

use std::collections::BTreeSet;

use super::assertions::{self, Scope, Translator};
use super::config::{Config, each, number_at, printed};
use super::inputs::Inputs;
use super::names::Names;
use super::omissions::Omissions;
use super::program::Adapter;
use super::prompts::{self, Prompt};
use super::provider::{self, Provider};
use super::targets::Builder;
use super::test_cases::{self, Test, Var};
use super::{grader, hosted, inert, nunjucks, script};
use crate::dataset::promptfoo::Check;
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::document::Node;
use crate::error::{Place, listed};

/// Keys that change what promptfoo does and have no counterpart: of a config, a test, and its `options`.
const OF_CONFIG: [(&str, &str); 3] = [
    ("extensions", "it is a program, and `import` runs none"),
    ("nunjucksFilters", "it is a program, and `import` runs none"),
    ("derivedMetrics", "evalgate has none like it"),
];
const OF_TEST: [(&str, &str); 4] = [
    ("providers", TO_EVERY_TARGET),
    ("prompts", TO_EVERY_TARGET),
    ("providerOutput", "the target is now called; a suite without one scores each case's `output`"),
    ("assertScoringFunction", "each assertion must now hold"),
];
const OF_OPTIONS: [(&str, &str); 5] = [
    ("transformVars", "it is JavaScript; edit the inputs"),
    ("prefix", "add it to the prompt"),
    ("suffix", "add it to the prompt"),
    ("rubricPrompt", "the judge has evalgate's own prompt, to which its `system` adds"),
    ("storeOutputAs", "no case sees another's output"),
];
const TO_EVERY_TARGET: &str =
    "every case goes to every target; move this one to a suite of its own";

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
    report_redteam(config, &tests, omissions);
    let (prompts, tests) = varying(prompts::prompts(config, omissions), tests, omissions);

    let providers = provider::providers(config, omissions);
    report_environment(config, &providers, omissions);
    let has_code = tests.iter().flat_map(|test| &test.layers).any(script::has_code);
    let has_program = providers.iter().any(|provider| Adapter::of(&provider.id).is_some())
        || prompts.iter().any(|prompt| prompt.function.is_some());
    let mut inputs = Inputs::new(&tests, has_code || has_program);
    let builder = Builder { config, has_code, inputs: &mut inputs, omissions };
    let targets = builder.all(&providers, &prompts);
    suite.comment(omissions.comments());
    targets.write(&mut suite);
    let hides = |provider: &Provider| provider.settings.text_at("showThinking") == Some("false");
    suite.set("reasoning", if providers.iter().all(hides) { "drop" } else { "keep" });

    let mut translator = Translator::new(config, targets.outputs(), has_code);
    let defaults = each(default.get("assert"));
    let transform = default.get("options").and_then(script::transform);
    let are_for_all = tests.iter().all(|test| {
        test.get("threshold").is_none() && takes_defaults(test) && transform_of(test) == transform
    });
    let (shared, of_each): (Vec<&Node>, Vec<&Node>) =
        defaults.iter().partition(|it| are_for_all && assertions::is_constant(it));
    let shared = translator.all(&shared, None, &Scope { vars: &[], transform }, omissions);
    let shares_latency = !translator.latencies.is_empty();
    leave_out_keys(Some(&default), &[("provider", TO_EVERY_TARGET)], omissions);
    leave_out_keys(Some(&default), &OF_TEST, omissions);
    leave_out_keys(default.get("options"), &OF_OPTIONS, omissions);
    let shared_comments = omissions.comments();
    let mut ids = Names::default();
    let case = |test: &Test| {
        let defaults = of_each.iter().copied().filter(|_| takes_defaults(test));
        let own = test.layers[1..].iter().flat_map(|layer| each(layer.get("assert")));
        let all: Vec<&Node> = defaults.chain(own).collect();
        let scope = Scope { vars: &test.scope(), transform: transform_of(test) };
        let checks = translator.all(&all, test.get("threshold"), &scope, omissions);
        for layer in &test.layers[1..] {
            if !layer.get("provider").is_some_and(|it| inert::is_the_only_model(it, &providers)) {
                leave_out_keys(Some(layer), &[("provider", TO_EVERY_TARGET)], omissions);
            }
        }
        case(test, inputs.split(test, config), checks, &mut ids, omissions)
    };
    let cases: Vec<Map> = tests.iter().map(case).collect();

    grader::set_judge(&mut suite, &translator.judged, &tests, config, omissions);
    suite.set_unless_empty("run", run_settings(config, omissions));
    let is_for_all = shares_latency || translator.latencies.len() >= tests.len();
    suite.set_unless_empty("metrics", latency(&translator.latencies, is_for_all, omissions));
    let adapters = &targets.adapters | &translator.adapters;
    if !adapters.is_empty() {
        list_dotenvs(config, omissions);
    }
    suite.comment(omissions.comments());
    if translator.seen.is_empty() {
        suite.comment(["The config has no assertions, so each case needs only a reply.".into()]);
        suite.set("assert", vec![Check::new("regex", r"\S")]);
    }
    suite.set_unless_empty("assert", shared);
    suite.comment(shared_comments);
    suite.set("cases", cases);
    Imported {
        suite,
        cases: tests.len(),
        targets: targets.entries.len(),
        assertions: translator.seen.len(),
        assertions_carried: translator.seen.len() - translator.left_out.len(),
        adapters,
        omissions: all_omissions,
    }
}

fn transform_of(test: &Test) -> Option<&str> {
    test.layers.iter().rev().find_map(|layer| script::transform(layer.get("options")?))
}

/// A suite has one budget for all of its calls, which is the largest of these.
fn latency(limits: &[(f64, Node)], is_for_all: bool, omissions: &mut Omissions) -> Map {
    let Some(most) = limits.iter().map(|(limit, _)| *limit).reduce(f64::max) else {
        return Map::default();
    };
    for (_, written) in limits.iter().filter(|(limit, _)| *limit < most || !is_for_all) {
        let why = "`latency_p95` has one `max` for all cases";
        omissions.leave_out("the `latency` of some tests", written, why);
    }
    Map::of("latency_p95", Map::of("max", Yaml::bare(most / 1000.0)))
}

/// The adapters load the `.env` beside the config. evalgate hides its keys only if it lies above the suite.
fn list_dotenvs(config: &Config, omissions: &mut Omissions) {
    for file in &config.dotenvs {
        if *file != config.folder.join(".env") {
            let what = "this file, which your code may read; export its variables";
            omissions.list(&Place::file(file), what.into());
        } else if config.from_suite.iter().any(|part| part != ".." && part != ".") {
            let what = "hiding this file's secrets in reports; for that, put the suite under this file's folder";
            omissions.list(&Place::file(file), what.into());
        }
    }
}

fn takes_defaults(test: &Test) -> bool {
    test.option("disableDefaultAsserts").and_then(Node::as_str) != Some("true")
}

fn leave_out_keys(map: Option<&Node>, keys: &[(&str, &str)], omissions: &mut Omissions) {
    for entry in map.map_or(&[][..], Node::entries) {
        if entry.key == "transformVars" && inert::keeps_the_variables(&entry.node) {
            omissions.note(&entry.place, "this `transformVars` leaves the variables as they are");
        } else if let Some((key, why)) = keys.iter().find(|(key, _)| *key == entry.key) {
            let original = Node::map([(*key, entry.node.clone())], entry.place.clone());
            omissions.leave_out(&format!("`{key}`"), &original, why);
        }
    }
}

fn report_redteam(config: &Config, tests: &[Test], omissions: &mut Omissions) {
    const ADVICE: &str =
        "for its attacks, import the file that `promptfoo redteam generate` writes";
    let Some(redteam) = config.root.get("redteam") else { return };
    if inert::leaves_tests_alone(redteam, tests) {
        let note = format!("`promptfoo eval` does not run `redteam`; {ADVICE}");
        omissions.note(&redteam.place, &note);
    } else {
        let why = format!("promptfoo also reads and grades tests differently beside it; {ADVICE}");
        leave_out_keys(Some(&config.root), &[("redteam", &why)], omissions);
    }
}

/// The config's own `env` is a note if it has only vendors' keys. Those of providers may differ under one name.
fn report_environment(config: &Config, providers: &[Provider], omissions: &mut Omissions) {
    let owners = providers.iter().map(|provider| (&provider.written, false));
    for (owner, is_shared) in owners.chain([(&config.root, true)]) {
        let Some(env) = owner.get("env") else { continue };
        let mut all = env.entries().iter().map(|it| &it.key);
        let names = listed(all.clone().filter(|it| !hosted::is_base_url(it)));
        let message = format!("`env`, which may hold keys; set {names} where the suite runs");
        match is_shared && all.all(|it| hosted::is_vendors_key(it)) {
            _ if names.is_empty() => {}
            true => omissions.note(&env.place, &message),
            false => omissions.list(&env.place, message),
        }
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

fn case(
    test: &Test,
    (input, mut metadata): (Yaml, Map),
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
        let others = [("grader", "name it under `judge`"), ("envPath", "export its variables")];
        leave_out_keys(Some(options), &others, omissions);
    }
    run
}
