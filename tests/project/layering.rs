use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::{Project, Ran};
use crate::{files, read};

/// A module may use only those before it. `docs/architecture.md` says what each is for.
const ORDER: &[&str] = &[
    "error",
    "order",
    "threads",
    "disk",
    "git",
    "document",
    "setting",
    "text",
    "commands",
    "stats",
    "pattern",
    "case",
    "progress",
    "cache",
    "metric",
    "mutant",
    "dataset",
    "client",
    "cassette",
    "models",
    "targets",
    "scorer",
    "baseline",
    "gate",
    "simulation",
    "suite",
    "outcome",
    "against",
    "report",
    "run",
    "harness",
    "cli",
];

/// `["metric", "check"]` for `src/metric/check/mod.rs`.
fn module_of(file: &Path) -> ModulePath {
    let inside = file.strip_prefix(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap();
    let inside = inside.with_extension("");
    inside.iter().filter(|part| *part != "mod").map(|part| part.to_str().unwrap().into()).collect()
}

/// The top-level modules that `source` names, by `crate::` or by `super::` from `depth` modules down.
fn modules_named(source: &str, depth: usize) -> BTreeSet<&str> {
    let climb = "super::".repeat(depth);
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    // An indented `super::` may be inside an inline test module, one level further down.
    let paths = code.flat_map(|line| {
        line.split("crate::")
            .skip(1)
            .chain(line.strip_prefix("use ").and_then(|path| path.strip_prefix(&climb)))
    });
    paths
        .map(|path| {
            path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
        })
        .collect()
}

#[test]
fn a_module_uses_only_those_before_it() {
    let rank = |module: &str| ORDER.iter().position(|known| *known == module);
    let mut wrong_way = Vec::new();
    for file in files("src/**/*.rs") {
        let inside = module_of(&file);
        let module = inside[0].as_str();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("give `{module}` its place in the order"));
        let source = read(&file);
        let used = modules_named(&source, inside.len());
        wrong_way.extend(
            used.into_iter()
                .filter(|used| used.is_empty() || rank(used) > Some(own))
                .map(|used| format!("{inside:?} uses `{used}`")),
        );
    }
    assert!(wrong_way.is_empty(), "{wrong_way:#?}");
}

#[test]
fn the_layering_check_sees_each_way_to_name_a_module() {
    let source = "use crate::gate::Policy;\nuse super::super::cli;\nuse super::sibling;\nlet x = crate::run::go(); // fine\n// crate::report";
    assert_eq!(modules_named(source, 2), BTreeSet::from(["cli", "gate", "run"]));
}

/// A path in the crate, like `["metric", "check"]`.
type ModulePath = Vec<String>;

/// The paths that one file names.
#[derive(Default)]
struct Imports {
    /// Each name that a `use` brings in, with its path as written.
    names: BTreeMap<String, String>,
    /// What the file depends on. A `mod`, a re-export and a line of `FAMILIES` only list a child.
    used: Vec<String>,
}

impl Imports {
    fn of(source: &str) -> Self {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let comments_and_strings = r##"//.*|r#"(?s:.*?)"#|'\\?"'|"(?s:\\.|[^"\\])*""##;
            let lists_of_children = r"mod [a-z0-9_]+;|const FAMILIES[^;]*;";
            // In an inline module, `super` is the file itself.
            let inline_imports = r"  use super::[^;]*;";
            let ignored = [comments_and_strings, lists_of_children, inline_imports].join("|");
            [&ignored, r"(?m)^ *(pub\S* )?use ([^;]*);", r"[A-Za-z0-9_]+(::[A-Za-z0-9_]+)*"]
                .map(|pattern| Regex::new(pattern).unwrap())
        });
        let [ignored, import, path] = &*PATTERNS;
        let code = ignored.replace_all(source.split("\nmod tests {").next().unwrap(), "");
        let mut imports = Self::default();
        for found in import.captures_iter(&code) {
            for (name, path) in expand(&found[2]) {
                imports.used.extend(found.get(1).is_none().then(|| path.clone()));
                imports.names.insert(name, path);
            }
        }
        let body = import.replace_all(&code, "");
        let paths = path.find_iter(&body).map(|found| found.as_str());
        let is_named = |path: &&str| path.contains("::") || imports.names.contains_key(*path);
        imports.used.extend(paths.filter(is_named).map(String::from));
        imports
    }
}

/// `a::{b, c as d}` as `(b, a::b)` and `(d, a::c)`.
fn expand(tree: &str) -> Vec<(String, String)> {
    let (mut prefixes, mut imports) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', ',', '}']) {
        let item = piece.trim_end_matches(['{', ',', '}']).trim();
        if piece.ends_with('{') {
            prefixes.push(item);
        } else if !item.is_empty() {
            let path = (prefixes.concat() + item).replace("::self", "");
            let name = path.rsplit([':', ' ']).next().unwrap();
            imports.push((name.into(), path.split(' ').next().unwrap().into()));
        }
        prefixes.pop_if(|_| piece.ends_with('}'));
    }
    imports
}

/// The file that defines `path`, through any re-exports. A path into another crate gives `from`.
fn defined_in(all: &BTreeMap<ModulePath, Imports>, from: &[String], path: &str) -> ModulePath {
    let (first, rest) = path.split_once("::").unwrap_or((path, ""));
    let child = [from, &[first.into()]].concat();
    let imported = all.get(from).and_then(|imports| imports.names.get(first));
    match (first, imported) {
        ("crate", _) => defined_in(all, &[], rest),
        ("super", _) => defined_in(all, &from[..from.len() - 1], rest),
        ("self", _) => defined_in(all, from, rest),
        _ if all.contains_key(&child) => defined_in(all, &child, rest),
        (_, Some(origin)) if origin.split("::").next() != Some(first) => {
            defined_in(all, from, &format!("{origin}::{rest}"))
        }
        _ => from.to_vec(),
    }
}

/// Each import that leads back to its own file, like `a::b -> a::c`.
fn imports_in_circles(all: &BTreeMap<ModulePath, Imports>) -> Vec<String> {
    let uses = |file: &ModulePath| -> BTreeSet<ModulePath> {
        let used = all[file].used.iter().map(|path| defined_in(all, file, path));
        used.filter(|used| used != file && all.contains_key(used)).collect()
    };
    let graph: BTreeMap<_, _> = all.keys().map(|file| (file, uses(file))).collect();
    let reaches = |start: &ModulePath, goal: &ModulePath| {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![start]);
        while let Some(file) = waiting.pop() {
            waiting.extend(graph[file].iter().filter(|next| seen.insert(*next)));
        }
        seen.contains(goal)
    };
    let imports = graph.iter().flat_map(|(&file, used)| used.iter().map(move |used| (file, used)));
    imports
        .filter(|(file, used)| reaches(used, file))
        .map(|(file, used)| format!("{} -> {}", file.join("::"), used.join("::")))
        .collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let is_test = |part: &String| part == "tests" || part == "testing";
    let all = (files("src/**/*.rs").iter())
        .map(|file| (module_of(file), Imports::of(&read(file))))
        .filter(|(module, _)| !module.iter().any(is_test))
        .collect();
    let circles = imports_in_circles(&all);
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn the_circle_check_follows_re_exports_and_spares_a_parent_that_only_lists_its_children() {
    let circles = |parent: &str, second: &str| {
        let first = "use super::{Shared, second::{self, B as C}};";
        let sources = [("m", parent), ("m first", first), ("m second", second)];
        let parse = |(name, source): (&str, &str)| {
            (name.split(' ').map(String::from).collect(), Imports::of(source))
        };
        imports_in_circles(&sources.map(parse).into())
    };
    let lists = "mod first;\npub(crate) use first::A;\nconst FAMILIES: T = &[first::LIST];\n";
    assert!(circles(lists, "// super::A\nconst S: &str = \"super::A\";").is_empty());
    let siblings = ["m::first -> m::second", "m::second -> m::first"];
    assert_eq!(circles(lists, "use super::A;"), siblings);
    assert_eq!(circles(lists, "fn f() { crate::m::A::new() }"), siblings);
    assert_eq!(
        circles(&format!("{lists}struct Shared(A);"), ""),
        ["m -> m::first", "m::first -> m"]
    );
}

#[test]
fn without_default_features_a_user_builds_at_most_90_crates() {
    let mut tree = Project::new().command(env!("CARGO"));
    tree.current_dir(env!("CARGO_MANIFEST_DIR"));
    let ran = Ran::of(tree.args([
        "tree",
        "--no-default-features",
        "--edges=normal,build",
        "--prefix=none",
        "--locked",
    ]));
    let crates: BTreeSet<_> = ran
        .exits(0)
        .stdout
        .lines()
        .map(|line| line.split(' ').take(2).collect::<Vec<_>>())
        .collect();
    assert!((30..=90).contains(&crates.len()), "{} crates", crates.len());
}
