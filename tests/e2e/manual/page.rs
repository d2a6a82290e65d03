//! The pages of the manual, split into prose and code blocks.

use std::path::{Path, PathBuf};

use regex::Regex;

pub(super) struct Page {
    /// From the root of the project.
    pub(super) name: String,
    /// All that is outside code blocks.
    pub(super) prose: String,
    pub(super) blocks: Vec<Block>,
}

pub(super) struct Block {
    /// The file and line.
    pub(super) place: String,
    pub(super) language: String,
    pub(super) code: String,
}

pub(super) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The entries of a folder, in name order.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(folder.read_dir().unwrap().map(|it| it.unwrap().path()));
    paths.sort();
    paths
}

pub(super) fn pages() -> Vec<Page> {
    let docs = entries(&root().join("docs"));
    let docs = docs.iter().filter_map(|path| path.strip_prefix(root()).ok()?.to_str());
    let names = ["README.md"].into_iter().chain(docs.filter(|name| name.ends_with(".md")));
    names.map(Page::read).collect()
}

/// The blocks of all pages in one language.
pub(super) fn blocks(language: &str) -> Vec<Block> {
    let all = pages().into_iter().flat_map(|page| page.blocks);
    let found = Vec::from_iter(all.filter(|block| block.language == language));
    assert!(!found.is_empty(), "the manual has no {language} block");
    found
}

impl Page {
    pub(super) fn read(name: &str) -> Self {
        let text = std::fs::read_to_string(root().join(name)).unwrap();
        let mut page = Self { name: name.into(), prose: String::new(), blocks: Vec::new() };
        let mut open: Option<Block> = None;
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            match (line.trim().strip_prefix("```"), &mut open) {
                (Some(language), None) => {
                    let place = format!("{name}:{number}");
                    open = Some(Block { place, language: language.into(), code: String::new() });
                }
                (Some(_), Some(_)) => page.blocks.extend(open.take()),
                (None, Some(block)) => block.code += line,
                (None, None) => page.prose += line,
            }
        }
        assert!(open.is_none(), "{name} ends inside a code block");
        page
    }

    /// The first block that holds `text`.
    pub(super) fn block_with(&self, text: &str) -> &str {
        let block = self.blocks.iter().find(|block| block.code.contains(text));
        &block.unwrap_or_else(|| panic!("no block of {} has {text:?}", self.name)).code
    }

    /// The targets of links and images.
    pub(super) fn links(&self) -> Vec<&str> {
        // Code is matched too, so that a `](` inside it is passed over.
        let link = Regex::new(r"``.+?``|`[^`]*`|\]\(([^)]*)\)").unwrap();
        link.captures_iter(&self.prose).filter_map(|it| Some(it.get(1)?.as_str())).collect()
    }

    /// The anchors that GitHub makes of the headings.
    pub(super) fn anchors(&self) -> Vec<String> {
        let headings = self.prose.lines().filter(|line| line.starts_with('#'));
        let anchor = |heading: &str| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
        };
        headings.map(anchor).collect()
    }
}

/// The texts between backticks, as they are shown.
pub(super) fn spans(prose: &str) -> Vec<String> {
    let span = Regex::new(r"``.+?``|`([^`]*)`").unwrap();
    let texts = span.captures_iter(prose).filter_map(|it| Some(it.get(1)?.as_str()));
    texts.map(|text| text.replace('\n', " ").replace(r"\|", "|")).collect()
}
