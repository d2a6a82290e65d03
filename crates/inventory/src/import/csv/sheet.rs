//! From text to a header and rows, numbered as a spreadsheet numbers them.

use std::path::Path;

use super::columns::{self, simple};
use crate::Error;
use crate::import::source::{fault, fault_at};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may stand.
const TITLE_LIMIT: usize = 50;
const COLUMN_LIMIT: usize = 1000;
const ROW_LIMIT: usize = 100_000;

pub(super) struct Sheet {
    pub(super) header: Row,
    /// None is empty.
    pub(super) rows: Vec<Row>,
}

pub(super) struct Row {
    pub(super) number: usize,
    pub(super) cells: Vec<String>,
    /// Why its cells may not be the ones that were meant.
    pub(super) fault: Option<&'static str>,
    /// Where it starts in the text.
    offset: usize,
}

impl Sheet {
    pub(super) fn read(path: &Path, text: &str) -> Result<Self, Error> {
        let whole = text.replace("\r\n", "\n").replace('\r', "\n");
        let (separators, text) = match announced_separator(&whole) {
            Some((separator, rest)) => (vec![separator], rest),
            None => (SEPARATORS.into(), &*whole),
        };
        let headers = separators.into_iter().rev().filter_map(|it| Some((header(text, it)?, it)));
        let best = headers.max_by_key(|((known, header), _)| (*known, header.cells.len()));
        let ((_, header), separator) = best.ok_or_else(|| {
            let advice = "put a row such as name,address,port,user above the hosts";
            fault(path, format!("no header names a column of names or addresses; {advice}"))
        })?;
        if header.cells.len() > COLUMN_LIMIT {
            return Err(fault(path, "it has over 1,000 columns; remove some"));
        }
        let names = Vec::from_iter(header.cells.iter().map(|it| simple(it)));
        let is_header = |row: &Row| row.cells.iter().map(|it| simple(it)).eq(names.iter().cloned());
        let mut kept = Vec::new();
        for row in rows(text, separator).filter(|row| row.number > header.number) {
            if row.fault.is_some() && row.cells.iter().any(|it| it.contains('\n')) {
                let line = 1 + whole[..whole.len() - text.len() + row.offset].matches('\n').count();
                let message = format!("a quote in row {} is not closed; close it", row.number);
                return Err(fault_at(path, line, message));
            }
            if row.cells.iter().any(|it| !it.trim().is_empty()) && !is_header(&row) {
                kept.push(row);
            }
            if kept.len() > ROW_LIMIT {
                return Err(fault(path, "it has over 100,000 rows, more than a config holds"));
            }
        }
        Ok(Self { header, rows: kept })
    }

    /// Marks the rows in which a stray separator has pushed cells into other columns.
    pub(super) fn check_widths(&mut self) {
        let named = self.header.cells.len();
        // Some programs end every row but the header with a separator.
        let is_longer = |row: &&Row| row.cells.len() == named + 1;
        let width =
            named + usize::from(2 * self.rows.iter().filter(is_longer).count() > self.rows.len());
        for row in &mut self.rows {
            let has_more = row.cells.iter().skip(named).any(|it| !it.trim().is_empty());
            if has_more || row.cells.len() > width {
                row.fault =
                    Some("it has more cells than the header; quote any that holds a separator");
            }
        }
    }
}

/// Excel's `sep=;`, which it shows as no row.
fn announced_separator(text: &str) -> Option<(u8, &str)> {
    let (first, rest) = text.split_once('\n')?;
    let (word, separator) = first.trim_start_matches('"').split_at_checked(4)?;
    let separator = separator.bytes().next().filter(u8::is_ascii)?;
    word.eq_ignore_ascii_case("sep=").then_some((separator, rest))
}

/// With the number of columns that are known. A title may be one known word, so two count for more.
fn header(text: &str, separator: u8) -> Option<(usize, Row)> {
    let rows = rows(text, separator).take(TITLE_LIMIT);
    let rated =
        rows.map(|row| (columns::known(&row.cells[..row.cells.len().min(COLUMN_LIMIT)]), row));
    rated
        .filter(|(known, _)| *known > 0)
        .min_by_key(|(known, row)| (*known < 2, row.cells.len() < 2))
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let has_backslashes = text.starts_with(r#""Account","Login Name","#); // KeePass 1
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .escape(has_backslashes.then_some(b'\\'))
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut record, mut number, mut end) = (csv::ByteRecord::new(), 0, 0);
    std::iter::from_fn(move || {
        // Reading from memory, with rows of any length, cannot fail.
        reader.read_byte_record(&mut record).ok().filter(|&more| more)?;
        let start = std::mem::replace(&mut end, reader.position().byte() as usize);
        let raw = text[start..end].trim_start_matches('\n');
        let offset = end - raw.len();
        number += 1 + offset - start;
        let cells =
            Vec::from_iter(record.iter().map(|it| String::from_utf8_lossy(it).into_owned()));
        let fault = (!has_backslashes && !is_well_quoted(raw, &cells)).then_some(
            "a quote is out of place; quote the whole cell, and double the quotes in it",
        );
        Some(Row { number, cells, fault, offset })
    })
}

/// The csv crate makes the best of a stray quote, which can swallow rows or change a password.
fn is_well_quoted(raw: &str, cells: &[String]) -> bool {
    let rest = cells.iter().try_fold(raw, |rest, cell| {
        let rest = match rest.strip_prefix('"') {
            Some(rest) => {
                let quoted = cell.trim_end_matches(' ').replace('"', "\"\"");
                let rest = rest.strip_prefix(&quoted)?.trim_start_matches(' ');
                rest.strip_prefix('"')?.trim_start_matches(' ')
            }
            None => rest.strip_prefix(cell)?,
        };
        Some(rest.get(1..).unwrap_or_default())
    });
    rest.is_some()
}
