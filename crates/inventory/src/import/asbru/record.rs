//! A hash as Perl's YAML writer leaves it: all scalars are strings, and only `~` is undefined.

use crate::import::yaml::Node;

/// The default one has no keys.
#[derive(Clone, Copy, Default)]
pub(super) struct Record<'a>(Option<&'a Node<'a>>);

impl<'a> Record<'a> {
    pub(super) fn of(node: &'a Node<'a>) -> Self {
        Self(Some(node))
    }

    pub(super) fn line(self) -> usize {
        self.0.map_or(1, Node::line)
    }

    pub(super) fn is_map(self) -> bool {
        self.0.and_then(Node::map).is_some()
    }

    pub(super) fn child(self, key: &str) -> Self {
        Self(self.0.and_then(|node| node.get(key)))
    }

    pub(super) fn children(self) -> impl Iterator<Item = (&'a str, Self)> {
        let pairs = self.0.and_then(Node::map).unwrap_or_default();
        pairs.iter().map(|(key, node)| (&**key, Self::of(node)))
    }

    pub(super) fn list(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.child(key).0.and_then(Node::list).unwrap_or_default().iter().map(Self::of)
    }

    pub(super) fn scalar(self) -> Option<&'a str> {
        let node = self.0?;
        node.text().filter(|text| *text != "~" || !node.is_plain())
    }

    pub(super) fn get(self, key: &str) -> Option<&'a str> {
        self.child(key).scalar()
    }

    pub(super) fn text(self, key: &str) -> &'a str {
        self.get(key).unwrap_or_default()
    }

    /// Old files have a bare string in place of some records.
    pub(super) fn text_or_self(self, key: &str) -> &'a str {
        self.scalar().unwrap_or_else(|| self.text(key))
    }

    pub(super) fn flag(self, key: &str) -> bool {
        self.flag_or(key, false)
    }

    /// Other YAML writers spell false out.
    pub(super) fn flag_or(self, key: &str, default: bool) -> bool {
        let is_off = |text: &str| ["", "0", "false"].iter().any(|it| text.eq_ignore_ascii_case(it));
        self.get(key).map_or(default, |text| !is_off(text))
    }

    pub(super) fn number(self, key: &str) -> Option<i64> {
        self.get(key)?.trim().parse().ok()
    }
}
