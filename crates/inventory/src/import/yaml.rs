//! YAML as an untyped tree. What `yes` or `007` means is up to the reader.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError, StrInput, Tag};

use super::source::fault_at;
use crate::Error;

/// Counted through aliases, so that readers may recurse.
const NESTING_LIMIT: usize = 100;
/// On all that aliases repeat. A long text counts as several values.
const ALIAS_LIMIT: usize = 1_000_000;
const BYTES_PER_VALUE: usize = 64;

pub(super) struct Document<'a> {
    /// Null for an empty file.
    pub(super) root: Node<'a>,
    /// The lines of keys that a later one in the same map has replaced.
    pub(super) replaced: Vec<usize>,
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub(super) struct Node<'a> {
    content: Content<'a>,
    tag: Option<Rc<Tag>>,
    line: u32,
    is_plain: bool,
}

#[derive(Clone, Debug)]
enum Content<'a> {
    Text(Cow<'a, str>),
    List(Rc<[Node<'a>]>),
    Map(Rc<[Pair<'a>]>),
}

pub(super) type Pair<'a> = (Cow<'a, str>, Node<'a>);

impl<'a> Node<'a> {
    /// Counted from 1. In a map, it is that of its key.
    pub(super) fn line(&self) -> usize {
        self.line as usize
    }

    /// Without its handle: `vault` for `!vault`, and `str` for `!!str`.
    pub(super) fn tag(&self) -> Option<&str> {
        self.tag.as_ref().map(|tag| tag.suffix.as_str())
    }

    /// Whether it is a scalar without quotes, `|` or `>`.
    pub(super) fn is_plain(&self) -> bool {
        self.is_plain
    }

    pub(super) fn is_null(&self) -> bool {
        let is_word = matches!(self.text(), Some("" | "~" | "null" | "Null" | "NULL"));
        is_word && self.is_plain && self.tag().is_none_or(|tag| tag == "null")
    }

    /// Of any scalar, also a null one.
    pub(super) fn text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    pub(super) fn list(&self) -> Option<&[Self]> {
        if let Content::List(items) = &self.content { Some(items) } else { None }
    }

    /// In the file's order, with `<<` merged in and each key once.
    pub(super) fn map(&self) -> Option<&[Pair<'a>]> {
        if let Content::Map(pairs) = &self.content { Some(pairs) } else { None }
    }

    /// A linear search.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.map()?.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }
}

/// Reads the one document of `text`. `path` is only for errors.
pub(super) fn parse<'a>(path: &Path, text: &'a str) -> Result<Document<'a>, Error> {
    let mut builder = Builder {
        path,
        parser: Parser::new_from_str(text),
        rest: text,
        passed: 0,
        anchors: HashMap::new(),
        values: 0,
        repeated: 0,
        replaced: Vec::new(),
    };
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd, _) => break,
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, at) => match builder.node(event, at, 0)?.0 {
                node if node.is_null() => {}
                node if root.is_none() => root = Some(node),
                _ => return Err(builder.fault(at, "a second YAML document starts; split the file")),
            },
        }
    }
    let null = Node { content: Content::Text("".into()), tag: None, line: 1, is_plain: true };
    Ok(Document { root: root.unwrap_or(null), replaced: builder.replaced })
}

struct Builder<'a, 'p> {
    path: &'p Path,
    parser: Parser<'a, StrInput<'a>>,
    /// The text after `passed` characters.
    rest: &'a str,
    passed: usize,
    /// Each with its height and its count of values.
    anchors: HashMap<usize, (Node<'a>, usize, usize)>,
    values: usize,
    repeated: usize,
    replaced: Vec<usize>,
}

impl<'a> Builder<'a, '_> {
    fn next(&mut self) -> Result<(Event<'a>, Marker), Error> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start)),
            Some(Err(error)) => Err(self.malformed(&error)),
            None => Ok((Event::StreamEnd, Marker::default())),
        }
    }

    /// The node that `event` starts, and its height.
    fn node(
        &mut self,
        event: Event<'a>,
        at: Marker,
        depth: usize,
    ) -> Result<(Node<'a>, usize), Error> {
        if depth > NESTING_LIMIT {
            return Err(self.too_deep(at));
        }
        let (before, mut height, mut is_plain) = (self.values, 0, false);
        self.values += 1;
        let (content, anchor, tag) = match event {
            Event::Alias(anchor) => return self.alias(anchor, at, depth),
            Event::Scalar(text, style, anchor, tag) => {
                self.values += text.len() / BYTES_PER_VALUE;
                is_plain = style == ScalarStyle::Plain;
                (Content::Text(self.borrow(&text, at, is_plain)), anchor, tag)
            }
            Event::SequenceStart(anchor, tag) => {
                let mut items = Vec::new();
                while let Some(item) = self.child(depth, &mut height)? {
                    items.push(item);
                }
                (Content::List(items.into()), anchor, tag)
            }
            Event::MappingStart(anchor, tag) => {
                (Content::Map(self.pairs(depth, &mut height)?.into()), anchor, tag)
            }
            _ => return Err(self.fault(at, "a value is missing; mend the YAML")),
        };
        let tag = tag.map(|tag| Rc::new(tag.into_owned()));
        let node = Node { content, tag, line: at.line() as u32, is_plain };
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), height, self.values - before));
        }
        Ok((node, height))
    }

    fn child(&mut self, depth: usize, height: &mut usize) -> Result<Option<Node<'a>>, Error> {
        let (event, at) = self.next()?;
        if matches!(event, Event::SequenceEnd | Event::MappingEnd) {
            return Ok(None);
        }
        let (node, own) = self.node(event, at, depth + 1)?;
        *height = (own + 1).max(*height);
        Ok(Some(node))
    }

    fn pairs(&mut self, depth: usize, height: &mut usize) -> Result<Vec<Pair<'a>>, Error> {
        let (mut own, mut merged) = (Vec::new(), Vec::new());
        while let Some(Node { content, line, is_plain, .. }) = self.child(depth, height)? {
            let (Content::Text(key), Some(value)) = (content, self.child(depth, height)?) else {
                let message =
                    "a key is a list or a map; put text that starts with { or [ in quotes";
                return Err(fault_at(self.path, line as usize, message));
            };
            let sources = value.list().unwrap_or(std::slice::from_ref(&value));
            if key == "<<" && is_plain && sources.iter().all(|it| it.map().is_some()) {
                merged.extend(sources.iter().rev().filter_map(Node::map).flatten().cloned());
            } else {
                own.push((key, Node { line, ..value }));
            }
        }
        let own = last_of_each(own, &mut self.replaced);
        if merged.is_empty() {
            return Ok(own);
        }
        merged.extend(own);
        Ok(last_of_each(merged, &mut Vec::new()))
    }

    fn alias(
        &mut self,
        anchor: usize,
        at: Marker,
        depth: usize,
    ) -> Result<(Node<'a>, usize), Error> {
        let Some((node, height, values)) = self.anchors.get(&anchor) else {
            return Err(self.fault(at, "this alias is inside its own anchor; remove it"));
        };
        self.values += values;
        self.repeated += values;
        if self.repeated > ALIAS_LIMIT {
            let message = "aliases repeat more than the limit of 1,000,000 values; use fewer";
            return Err(self.fault(at, message));
        }
        if depth + height > NESTING_LIMIT {
            return Err(self.too_deep(at));
        }
        Ok((Node { line: at.line() as u32, ..node.clone() }, *height))
    }

    /// The parser copies each scalar into a roomy buffer, though most stand in the text as they are.
    fn borrow(&mut self, text: &str, at: Marker, is_plain: bool) -> Cow<'a, str> {
        if let Some(steps) = at.index().checked_sub(self.passed + 1) {
            let mut characters = self.rest.chars();
            characters.nth(steps);
            (self.rest, self.passed) = (characters.as_str(), at.index());
        }
        let start = usize::from(!is_plain);
        match self.rest.get(start..start + text.len()) {
            Some(same) if same == text => same.into(),
            _ => text.to_owned().into(),
        }
    }

    fn malformed(&self, error: &ScanError) -> Error {
        match error.info() {
            "recursion limit exceeded" => self.too_deep(*error.marker()),
            info => self.fault(*error.marker(), &format!("{info}; mend the YAML")),
        }
    }

    fn too_deep(&self, at: Marker) -> Error {
        self.fault(
            at,
            &format!("this is nested beyond the limit of {NESTING_LIMIT} levels; flatten it"),
        )
    }

    fn fault(&self, at: Marker, message: &str) -> Error {
        fault_at(self.path, at.line(), message)
    }
}

/// A repeated key keeps its first place and its last value.
fn last_of_each<'a>(pairs: Vec<Pair<'a>>, replaced: &mut Vec<usize>) -> Vec<Pair<'a>> {
    if pairs.is_sorted_by(|a, b| a.0 < b.0) {
        return pairs;
    }
    let mut places = HashMap::with_capacity(pairs.len());
    let mut unique: Vec<Pair> = Vec::with_capacity(pairs.len());
    for (key, value) in pairs {
        let place = *places.entry(key.clone()).or_insert(unique.len());
        match unique.get_mut(place) {
            Some((_, old)) => replaced.push(std::mem::replace(old, value).line()),
            None => unique.push((key, value)),
        }
    }
    unique
}
