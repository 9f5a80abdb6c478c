//! How to ask cargo for this test binary again, and whether `cargo insta` sees what it proposes.

use std::path::{Path, PathBuf};

use crate::baseline::Store;
use crate::commands::{CargoTest, argument};
use crate::disk::workspace_root;
use crate::text::plain;

/// The command for a suite whose tests belong to this test binary.
pub(super) fn of_harness(suite: &str, file: &Path) -> CargoTest {
    CargoTest { target: target(), filter: Some(format!("{}::", plain(suite))), ..of_package(file) }
}

/// The command for a suite inside a `#[test]`. libtest names the thread after that test.
pub(super) fn of_current_test(_suite: &str, file: &Path) -> CargoTest {
    let filter = std::thread::current().name().filter(|&name| name != "main").map(String::from);
    CargoTest { filter, is_captured: true, ..of_package(file) }
}

fn of_package(file: &Path) -> CargoTest {
    let is_in_workspace = package_folder().and_then(|it| workspace_root(&it)).is_some();
    CargoTest {
        package: std::env::var("CARGO_PKG_NAME").ok().filter(|_| is_in_workspace),
        target: None,
        filter: None,
        is_captured: false,
        is_reviewable: is_in_sight_of_insta(file),
    }
}

fn package_folder() -> Option<PathBuf> {
    Path::new(&std::env::var_os("CARGO_MANIFEST_DIR")?).canonicalize().ok()
}

/// Cargo names a test binary by its target and a hash. The name counts only if its file is there.
fn target() -> Option<String> {
    let (binary, package) = (std::env::current_exe().ok()?, package_folder()?);
    let (name, _hash) = binary.file_stem()?.to_str()?.rsplit_once('-')?;
    let (flag, folder) = match binary.parent()?.ends_with("examples") {
        true => ("--example", package.join("examples")),
        false => ("--test", package.join("tests")),
    };
    let is_there =
        [format!("{name}.rs"), format!("{name}/main.rs")].map(|it| folder.join(it).exists());
    is_there.contains(&true).then(|| format!("{flag} {}", argument(name)))
}

/// `cargo insta` looks under `INSTA_PENDING_DIR` if that is set. Otherwise it looks in the package,
/// but not in hidden folders, `target` or another package.
pub(super) fn is_in_sight_of_insta(suite: &Path) -> bool {
    let is_in_package = || {
        let package = package_folder()?;
        let folder = Store::folder_for(suite.parent()?).canonicalize().ok()?;
        let inside = folder.strip_prefix(&package).ok()?;
        let is_skipped = |folder: &Path| {
            let name = folder.file_name().map(|name| name.to_string_lossy());
            name.is_some_and(|name| {
                name.starts_with('.') || package.join(folder).join("Cargo.toml").exists()
            })
        };
        Some(!inside.starts_with("target") && !inside.ancestors().any(is_skipped))
    };
    std::env::var_os("INSTA_PENDING_DIR").is_none_or(|folder| folder.is_empty())
        && is_in_package() == Some(true)
}
