use std::path::PathBuf;

use crate::support::Project;
use crate::{files, read};

fn pages() -> Vec<PathBuf> {
    [files("README.md"), files("docs/*.md")].concat()
}

/// Each fenced block's info string and text.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect()
}

/// A block is a file if its fence has `title="path"`, or if it is YAML that starts `# evals/…`.
fn file_of<'a>((info, text): (&'a str, &'a str)) -> Option<&'a str> {
    let titled = info.split_once("title=\"").and_then(|(_, rest)| rest.split('"').next());
    titled.or_else(|| {
        text.lines()
            .next()?
            .strip_prefix("# ")
            .filter(|path| info == "yaml" && path.starts_with("evals/"))?
            .split(' ')
            .next()
    })
}

#[test]
#[cfg_attr(
    not(all(feature = "http", feature = "json-schema")),
    ignore = "needs the default features"
)]
fn every_suite_in_the_manual_loads() {
    let mut checked = 0;
    for page in pages() {
        let (text, project) = (read(&page), Project::new());
        let (suites, data): (Vec<_>, Vec<_>) =
            blocks(&text).into_iter().partition(|(info, _)| *info == "yaml");
        for block in data {
            file_of(block).map(|path| project.write(path, format!("{}\n", block.1)));
        }
        for (path, block) in suites.into_iter().filter_map(|block| Some((file_of(block)?, block.1)))
        {
            let ran = project.write(path, block).evalgate(&["check", path]);
            let lacks_feature =
                !cfg!(feature = "models") && ran.printed().contains("feature `models`");
            assert!(ran.code == 0 || lacks_feature, "{page:?}:\n{}", ran.printed());
            checked += 1;
        }
    }
    assert!(checked >= 10, "only {checked} suites were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        let text = read(&page);
        let prose: String =
            text.split("\n```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.starts_with("http"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page:?} links to {link}");
            let has_heading = || {
                read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{page:?} links to {link}");
        }
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read(&files("README.md")[0]);
    for page in files("docs/*.md") {
        assert!(
            readme.contains(&format!("(docs/{})", page.file_name().unwrap().to_str().unwrap())),
            "{page:?}"
        );
    }
}
