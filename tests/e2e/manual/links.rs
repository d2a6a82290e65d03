use super::assert_none;
use super::page::{Page, pages, root};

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
