//! The bytes that turn one row of the outer screen into another.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::sync::Arc;

use crossterm::cursor::MoveTo;
use crossterm::terminal::{Clear, ClearType};
use sessmux_inventory::Depth;
use sessmux_vt::Style;

use super::cluster::Cluster;
use super::glyph::Glyph;
use super::{pen, put};

/// Rewriting this many unchanged cells takes fewer bytes than moving the cursor past them.
const SHORT_GAP: usize = 4;

#[derive(Default)]
pub(super) struct Writer {
    pen: Style,
    link: Option<Arc<str>>,
    /// Set if the terminal lacks some colours.
    pub(super) depth: Option<Depth>,
    /// Unknown after a glyph whose width terminals disagree on.
    cursor: Option<(u16, u16)>,
}

impl Writer {
    pub(super) fn update_row(
        &mut self,
        row: u16,
        wanted: &[Glyph],
        shown: &mut [Glyph],
        out: &mut Vec<u8>,
    ) {
        if wanted == shown {
            return;
        }
        forget_broken_clusters(wanted, shown);
        let blank = Glyph::blank(Style::default());
        let end = wanted.iter().rposition(|glyph| *glyph != blank).map_or(0, |last| last + 1);
        // A terminal may have drawn over the cells before this one.
        let (mut column, mut overdrawn) = (0, 0);
        while column < end {
            let glyph = &wanted[column];
            let cluster = (!glyph.has_sure_width()).then(|| Cluster::of(&wanted[column..]));
            let width = cluster.as_ref().map_or(glyph.width.max(1).into(), |cluster| cluster.width);
            let cells = column..column + width;
            if column < overdrawn || wanted[cells.clone()] != shown[cells.clone()] {
                match cluster {
                    Some(cluster) => {
                        self.write_cluster(&cluster, column, row, wanted, out);
                        overdrawn = overdrawn.max(column + cluster.reach);
                    }
                    None => self.write(column, row, wanted, out),
                }
                shown[cells.clone()].clone_from_slice(&wanted[cells]);
            }
            column += width;
        }
        if shown[column..].iter().any(|glyph| *glyph != blank) {
            self.move_to(column as u16, row, out);
            self.dress(&blank, out);
            put(out, Clear(ClearType::UntilNewLine));
            shown[column..].fill(blank);
        }
    }

    pub(super) fn move_to(&mut self, column: u16, row: u16, out: &mut Vec<u8>) {
        if self.cursor.replace((column, row)) != Some((column, row)) {
            put(out, MoveTo(column, row));
        }
    }

    pub(super) fn link_to(&mut self, link: Option<&Arc<str>>, out: &mut Vec<u8>) {
        if self.link.as_ref() == link {
            return;
        }
        self.link = link.cloned();
        let Some(address) = link else { return out.extend(b"\x1b]8;;\x1b\\") };
        // The id makes one link of pieces that are on several rows, or drawn at different times.
        let mut id = DefaultHasher::new();
        address.hash(&mut id);
        _ = write!(out, "\x1b]8;id={:x};{address}\x1b\\", id.finish() as u32);
    }

    fn dress(&mut self, glyph: &Glyph, out: &mut Vec<u8>) {
        pen::change(&mut self.pen, glyph.style, self.depth, out);
        self.link_to(glyph.link(), out);
    }

    fn reach(&mut self, column: usize, row: u16, wanted: &[Glyph], out: &mut Vec<u8>) {
        let from = self.cursor.filter(|cursor| cursor.1 == row).map(|cursor| usize::from(cursor.0));
        let is_plain = |glyph: &Glyph| {
            glyph.character.is_ascii()
                && glyph.width == 1
                && glyph.rare.is_none()
                && glyph.style == self.pen
                && self.link.is_none()
        };
        match from.and_then(|from| wanted.get(from..column)) {
            Some(gap) if gap.len() <= SHORT_GAP && gap.iter().all(is_plain) => {
                out.extend(gap.iter().map(|glyph| glyph.character as u8));
                self.cursor = Some((column as u16, row));
            }
            _ => self.move_to(column as u16, row, out),
        }
    }

    fn write(&mut self, column: usize, row: u16, wanted: &[Glyph], out: &mut Vec<u8>) {
        let glyph = &wanted[column];
        self.reach(column, row, wanted, out);
        self.dress(glyph, out);
        out.extend(glyph.character.encode_utf8(&mut [0; 4]).as_bytes());
        self.cursor = Some((column as u16 + u16::from(glyph.width), row));
    }

    fn write_cluster(
        &mut self,
        cluster: &Cluster,
        column: usize,
        row: u16,
        wanted: &[Glyph],
        out: &mut Vec<u8>,
    ) {
        self.reach(column, row, wanted, out);
        if cluster.width > 1 {
            // A terminal may draw it narrower, and leave the other cells as they were.
            for glyph in &wanted[column..column + cluster.width] {
                self.dress(glyph, out);
                out.push(b' ');
            }
            put(out, MoveTo(column as u16, row));
        }
        self.dress(&wanted[column], out);
        out.extend(cluster.text.as_bytes());
        self.cursor = None;
    }
}

/// When any part of a cluster changes, there is no telling what a terminal leaves of the others.
fn forget_broken_clusters(wanted: &[Glyph], shown: &mut [Glyph]) {
    let is_unsure = |glyph: &Glyph| !glyph.has_sure_width();
    let (mut column, mut broken) = (0, 0..0);
    while let Some(skipped) = shown[column..].iter().position(is_unsure) {
        column += skipped;
        let cluster = Cluster::of(&shown[column..]);
        let cells = column..column + cluster.width;
        if broken.contains(&column)
            || shown[cells.clone()] != wanted[cells.clone()]
            || cluster != Cluster::of(&wanted[column..])
        {
            if column > broken.end {
                shown[broken.clone()].fill(Glyph::unknown());
                broken.start = column;
            }
            broken.end = broken.end.max(column + cluster.reach).min(shown.len());
        }
        column = cells.end;
    }
    shown[broken].fill(Glyph::unknown());
}
