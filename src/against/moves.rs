//! Where the ref keeps a suite that the branch has moved, and which suites the branch has removed.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::git::{RefFile, Reference};
use super::submodules;
use crate::baseline::read_file;
use crate::dataset::read_yaml;
use crate::error::{Place, Problem};
use crate::order::Order;
use crate::suite::{Container, Found, Search, is_no_suite};

/// The ref's file for the suite, at the same path or at one that the branch has moved it from.
pub(super) fn origin<'a>(
    reference: &'a Reference,
    found: &Found,
) -> Result<Option<RefFile<'a>>, Problem> {
    // `faq.yml` renamed to `faq.eval.yaml` is still the same suite, with the same snapshot.
    let mut spellings = std::iter::once(found.path.clone()).chain(found.twins());
    if let Some(file) = spellings.find_map(|path| reference.file(&path).transpose()) {
        return file.map(Some);
    }
    let is_yaml = |path: &Path| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("yaml") || it.eq_ignore_ascii_case("yml"))
    };
    let gone: Vec<_> =
        reference.deleted()?.into_iter().filter(|file| is_yaml(&file.path)).collect();
    let snapshots = |found: &Found| reference.file(&found.store().snapshot);
    let mut best = None;
    let (here, own_cases, own_lines) =
        (reference.located(&found.path), cases_in(&found.store().snapshot), lines_in(&found.path));
    for (copy, file) in reference.check_out(&gone)?.into_iter().zip(gone) {
        let snapshot = snapshots(&Found { path: file.path.clone(), ..found.clone() })?;
        let cases =
            snapshot.map(|file| reference.copy_of(&file)).transpose()?.map(|it| cases_in(&it));
        let lacks_snapshot = cases.is_none() || own_cases.is_empty();
        let likeness = (
            percent_in(&cases.unwrap_or_default(), &own_cases),
            common_ending(&file.path, &here),
            percent_in(&lines_in(&copy), &own_lines),
        );
        let is_suite = || read_yaml(&copy).is_ok() && !is_no_suite(&copy);
        let is_alike = likeness.0 >= 50 || likeness.1 > 0 || (likeness.2 >= 50 && lacks_snapshot);
        if is_alike && best.as_ref().is_none_or(|(most, _)| likeness > *most) && is_suite() {
            best = Some((likeness, file));
        }
    }
    Ok(best.map(|(_, file)| file))
}

/// The suites that the ref has and `present` does not, here or where the branch has moved them.
pub(crate) fn removed(
    reference: &Reference,
    search: &Search,
    present: &[Found],
) -> Result<Vec<Found>, Problem> {
    let on_ref = search.on_ref();
    // Pairs of a folder on the ref and where the branch has moved it.
    let mut moved_folders = BTreeSet::<(PathBuf, PathBuf)>::new();
    // The files of the ref that may hold a suite which is gone, each under its name on the branch.
    let (mut followed, mut changed) = (HashSet::new(), Vec::new());
    // The files whose first entry carries on the plain suite, if the ref has one.
    let entries = present.iter().filter(|found| found.entry.is_some());
    let mut carried_on: HashSet<_> = entries.map(|found| &found.path).collect();
    for found in present {
        let Some(file) = origin(reference, found)? else {
            if found.is_first_entry() {
                carried_on.remove(&found.path);
            }
            continue;
        };
        let (there, here) = (reference.located(&file.path), reference.located(&found.path));
        let common = common_ending(&there, &here);
        // The suites beside one that moved with its whole crate should have come too.
        let tops = there.ancestors().zip(here.ancestors()).nth(common);
        if let Some((old_top, new_top)) = tops.filter(|_| there != here) {
            let moved = |start: PathBuf| {
                Some((old_top.join(reference.located(&start).strip_prefix(new_top).ok()?), start))
            };
            moved_folders.extend(search.starts().into_iter().filter_map(moved));
        }
        if followed.insert(there) && file.is_changed {
            changed.push((file, found.clone()));
        }
    }
    let unmoved = on_ref.starts().into_iter().map(|it| (it.clone(), it));
    for (there, here) in moved_folders.into_iter().chain(unmoved) {
        for file in reference.list(&there)? {
            let rest = file.path.strip_prefix(&there).unwrap_or(&file.path);
            let path: PathBuf = here.components().chain(rest.components()).collect();
            let Some(found) = on_ref.suite_at(&path) else { continue };
            let removed_with = search.suite_at(&path).is_none().then_some(Container::Member);
            let located = reference.located(&file.path);
            // A file that another suite now includes is still there, and is found no more.
            if !followed.contains(&located)
                && (removed_with.is_some() || !file.path.exists() || is_no_suite(&file.path))
            {
                followed.insert(located);
                changed.push((file, Found { removed_with, ..found }));
            }
        }
    }
    let (files, named): (Vec<_>, Vec<_>) = changed.into_iter().unzip();
    let mut snapshots: HashSet<_> = present.iter().map(|found| found.store().snapshot).collect();
    let mut removed = Vec::new();
    for (copy, file) in
        reference.check_out(&files)?.iter().zip(named).filter(|(copy, _)| !is_no_suite(copy))
    {
        let earlier = read_yaml(copy).map_or(vec![file.clone()], |root| file.suites_in(&root));
        removed.extend(earlier.into_iter().filter(|found| {
            on_ref.takes(&found.path, found.entry_name())
                && (found.entry.is_some() || !carried_on.contains(&found.path))
                && snapshots.insert(found.store().snapshot)
        }));
    }
    let all = [present, &removed].concat();
    for found in &mut removed {
        if all.iter().any(|other| other.name == found.name && other.path != found.path) {
            found.name_by_path();
        }
    }
    removed.extend(submodules::removed(reference, &on_ref, present)?);
    removed.order_by(|a, b| a.name.cmp(&b.name));
    Ok(removed)
}

/// The fingerprints in a snapshot.
fn cases_in(snapshot: &Path) -> HashSet<u64> {
    let stored = read_file(snapshot, &Place::file(snapshot));
    stored.scores().iter().flat_map(|scores| &scores.rows).map(|row| row.fingerprint).collect()
}

fn lines_in(file: &Path) -> HashSet<Vec<u8>> {
    let text = fs::read(file).unwrap_or_default();
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).map(Vec::from).collect()
}

/// The percentage of `theirs` that is in `ours`.
fn percent_in<T: Eq + std::hash::Hash>(theirs: &HashSet<T>, ours: &HashSet<T>) -> usize {
    100 * theirs.intersection(ours).count() / theirs.len().max(1)
}

/// How many trailing components two paths share.
fn common_ending(a: &Path, b: &Path) -> usize {
    a.components().rev().zip(b.components().rev()).take_while(|(a, b)| a == b).count()
}
