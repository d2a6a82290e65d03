//! The tree of folders and connections, and what each inherits.

use roxmltree::Node;

use crate::import::xml;

/// A connection, or a folder on the way to one.
#[derive(Clone, Copy)]
pub(super) struct Connection<'a>(Node<'a, 'a>);

impl<'a> Connection<'a> {
    /// In the order of the file.
    pub(super) fn all(folder: Node<'a, 'a>) -> Vec<Self> {
        let within = |node: Node<'a, 'a>| {
            let is_folder =
                node.attribute("Type").is_some_and(|it| it.eq_ignore_ascii_case("Container"));
            (!is_folder).then_some(Self(node)).into_iter().chain(Self::all(node))
        };
        xml::children(folder, "Node").flat_map(within).collect()
    }

    /// The root is no folder: nothing inherits from it.
    fn folder(self) -> Option<Self> {
        self.0.parent_element().filter(|it| it.tag_name().name() == "Node").map(Self)
    }

    pub(super) fn group(self) -> Vec<String> {
        let folders = std::iter::successors(self.folder(), |it| it.folder());
        let mut names = Vec::from_iter(folders.map(|it| it.text("Name").to_owned()));
        names.reverse();
        names
    }

    /// Its own value, or its folder's if it inherits that. Empty if there is none.
    pub(super) fn text(self, key: &str) -> &'a str {
        let switch = match key {
            "Descr" => "Description",
            "ConnectToConsole" => "UseConsoleSession",
            key => key,
        };
        let inherits = || {
            let flag =
                self.0.attributes().find(|it| it.name().strip_prefix("Inherit") == Some(switch));
            is_true(flag.map(|it| it.value()))
        };
        match self.folder().filter(|_| inherits()) {
            Some(folder) => folder.text(key),
            None => self.0.attribute(key).unwrap_or_default().trim(),
        }
    }

    pub(super) fn is(self, key: &str, value: &str) -> bool {
        self.text(key).eq_ignore_ascii_case(value)
    }

    pub(super) fn is_on(self, key: &str) -> bool {
        self.is(key, "true")
    }

    /// Whether it has a value other than the one that means "none".
    pub(super) fn is_set(self, key: &str, none: &str) -> bool {
        !self.text(key).is_empty() && !self.is(key, none)
    }

    pub(super) fn is_ssh(self) -> bool {
        self.is("Protocol", "SSH2") || self.is("Protocol", "SSH1")
    }

    pub(super) fn port(self, key: &str) -> Result<Option<u32>, ()> {
        Some(self.text(key)).filter(|it| !it.is_empty()).map(str::parse).transpose().map_err(drop)
    }
}

pub(super) fn is_true(value: Option<&str>) -> bool {
    value.is_some_and(|it| it.trim().eq_ignore_ascii_case("true"))
}
