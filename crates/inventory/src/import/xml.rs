//! XML with no DTD, and with limits that keep parsing linear and shallow.

use std::path::Path;

use roxmltree::{Document, Error as Fault, Node};

use super::source::{fault, fault_at};
use crate::Error;

pub(super) const NESTING_LIMIT: usize = 64;
/// roxmltree compares each attribute of an element with all before it. mRemoteNG writes about 200.
const ATTRIBUTE_LIMIT: usize = 1000;

pub(super) fn parse<'a>(path: &Path, text: &'a str) -> Result<Document<'a>, Error> {
    let line = |at: usize| 1 + text[..at].matches('\n').count();
    let body = text.trim_start();
    let start = text.len() - body.len();
    check_limits(body).map_err(|(at, message)| fault_at(path, line(start + at), message))?;
    Document::parse(body).map_err(|error| match error {
        Fault::DtdDetected => fault(path, "a DOCTYPE is not read; remove it"),
        Fault::NoRootNode => fault(path, "it holds no XML; export it again"),
        Fault::UnclosedRootNode | Fault::UnexpectedEndOfStream => {
            fault_at(path, line(text.trim_end().len()), "the XML is cut short; export it again")
        }
        _ => {
            let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
            let line = line(start) + error.pos().row as usize - 1;
            fault_at(path, line, format!("bad XML: {cause}; mend it, or export it again"))
        }
    })
}

/// The child elements of this name.
pub(super) fn children<'a, 'input>(
    node: Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

/// Gives the offset of the first tag that is past a limit. Other faults are left to the parser.
fn check_limits(text: &str) -> Result<(), (usize, String)> {
    let (mut rest, mut depth) = (text, 0_usize);
    while let Some(start) = rest.find('<') {
        rest = &rest[start..];
        let at = text.len() - rest.len();
        let marks = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>"), ("</", ">")];
        if let Some((open, close)) = marks.into_iter().find(|(open, _)| rest.starts_with(open)) {
            depth = depth.saturating_sub(usize::from(open == "</"));
            rest = rest[open.len()..].split_once(close).map_or("", |(_, after)| after);
            continue;
        }
        let mut attributes = 0;
        while let Some(end) = rest.bytes().position(|byte| matches!(byte, b'"' | b'\'' | b'>')) {
            let (tag, mark) = (&rest[..end], char::from(rest.as_bytes()[end]));
            rest = &rest[end + 1..];
            if mark == '>' {
                depth += usize::from(!tag.ends_with('/'));
                break;
            }
            attributes += 1;
            rest = rest.split_once(mark).map_or("", |(_, after)| after);
        }
        if depth > NESTING_LIMIT {
            return Err((at, format!("elements are nested past the limit of {NESTING_LIMIT}")));
        } else if attributes > ATTRIBUTE_LIMIT {
            return Err((
                at,
                format!("an element is past the limit of {ATTRIBUTE_LIMIT} attributes"),
            ));
        } else if rest.len() == text.len() - at {
            break;
        }
    }
    Ok(())
}
