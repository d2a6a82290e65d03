use std::path::Path;

use regex::Regex;

use super::assert_none;
use super::page::{Page, entries, pages, root, spans};

fn leads_somewhere(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let from = root().join(&page.name);
    let target = if file.is_empty() { from } else { from.parent().unwrap().join(file) };
    let has_anchor =
        || Page::read(target.to_str().unwrap()).anchors().iter().any(|it| it == anchor);
    target.exists() && (anchor.is_empty() || has_anchor())
}

#[test]
fn every_link_and_anchor_leads_somewhere() {
    let mut dead = Vec::new();
    for page in pages() {
        // The tests use no network.
        let local = page.links().into_iter().filter(|link| !link.starts_with("https://"));
        let found = local.filter(|link| !leads_somewhere(&page, link));
        dead.extend(found.map(|link| format!("{}: {link}", page.name)));
    }
    assert_none("dead links", dead);

    let readme = Page::read("README.md");
    assert!(!leads_somewhere(&readme, "docs/none.md"));
    assert!(!leads_somewhere(&readme, "docs/config.md#none"));
}

#[test]
fn every_page_is_in_the_table_of_the_readme() {
    let mut readme = Page::read("README.md");
    readme.prose = readme.prose.split_once("\n## Manual\n").unwrap().1.into();
    let names = pages().into_iter().map(|page| page.name).filter(|name| *name != readme.name);
    let listed = readme.links();
    assert_none("pages are left out", names.filter(|name| !listed.contains(&&**name)).collect());
}

#[test]
fn every_path_into_the_project_exists() {
    let is_ours = Regex::new(r"^(\.ci|benches|crates|docs|examples|src|tests)/[\w./-]*").unwrap();
    let mut missing = Vec::new();
    for page in pages() {
        let spans = spans(&page.prose);
        let paths = spans.iter().filter_map(|span| Some(is_ours.find(span)?.as_str()));
        let found = paths.filter(|path| !root().join(path).exists());
        missing.extend(found.map(|path| format!("{}: {path}", page.name)));
    }
    assert_none("paths lead nowhere", missing);
}

#[test]
fn the_tests_that_hold_the_invariants_exist() {
    let prose = Page::read("docs/architecture.md").prose;
    let mut names = spans(prose.split_once("\n## Invariants\n").unwrap().1);
    // The name of a test is a sentence, and that of a lint is shorter.
    names.retain(|name| name.matches('_').count() > 3);
    assert!(!names.is_empty());
    let code = rust_in(&root().join("crates")) + &rust_in(&root().join("tests/e2e"));
    names.retain(|name| !code.contains(&format!("fn {name}(")));
    assert_none("tests are gone", names);
}

fn rust_in(path: &Path) -> String {
    if path.is_dir() {
        entries(path).iter().map(|it| rust_in(it)).collect()
    } else if path.extension().is_some_and(|it| it == "rs") {
        std::fs::read_to_string(path).unwrap()
    } else {
        String::new()
    }
}
