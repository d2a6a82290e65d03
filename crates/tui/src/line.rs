//! A text of one line that is being typed, with a cursor.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::Widget;
use sessmux_core::Input;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::editor::Editor;
use crate::typing::{character, key_name};

const LONGEST: usize = 4096;

/// What a key did to a line that was asked for.
pub(crate) enum Edit {
    Entered,
    Cancelled,
    Editing,
    /// Nothing was added, for this reason.
    Refused(&'static str),
}

pub(crate) fn holding(text: &str) -> Editor {
    let mut editor = Editor::default();
    editor.insert(&text.replace(char::is_control, " "));
    editor
}

/// Says whether the text has changed. A paste that is not one short line is refused whole.
pub(crate) fn edit(editor: &mut Editor, input: &Input) -> Result<bool, &'static str> {
    let old = editor.text().to_owned();
    let text = match input {
        Input::Key(key) => character(*key).map(String::from),
        Input::Paste(paste) => {
            Some(String::from_utf8_lossy(paste.text()).trim_matches(['\r', '\n']).into())
        }
        _ => None,
    };
    match text {
        Some(text) if text.contains(['\r', '\n']) => {
            return Err("That is several lines; paste one");
        }
        Some(text) if old.len() + text.len() > LONGEST => return Err("The limit is 4,096 bytes"),
        Some(text) => _ = editor.insert(&text),
        None => editor.press(&key_name(input)),
    }
    Ok(editor.text() != old)
}

/// Like `edit`, with Enter and Escape.
pub(crate) fn ask(editor: &mut Editor, input: &Input) -> Edit {
    match key_name(input).as_str() {
        "Enter" => Edit::Entered,
        "Escape" | "C-c" | "C-g" => Edit::Cancelled,
        _ => edit(editor, input).map_or_else(Edit::Refused, |_| Edit::Editing),
    }
}

/// Draws the part around the cursor, and gives the cursor's place.
pub(crate) fn draw(editor: &Editor, is_masked: bool, area: Rect, buffer: &mut Buffer) -> Position {
    let mask = |text: &str| {
        if is_masked { "•".repeat(text.graphemes(true).count()) } else { text.into() }
    };
    let (before, after) = editor.text().split_at(editor.cursor());
    let (before, mut used) = (mask(before), 0);
    let fits = |(_, part): &(usize, &str)| {
        used += part.width();
        used < usize::from(area.width)
    };
    let start = before.grapheme_indices(true).rev().take_while(fits).last();
    let before = &before[start.map_or(before.len(), |(at, _)| at)..];
    if !area.is_empty() {
        let text = format!("{before}{}", mask(after));
        buffer.set_stringn(area.x, area.y, text, area.width.into(), Style::new());
    }
    Position::new(area.x + before.width() as u16, area.y)
}

/// Draws it after `label` on the first row of `area`, and gives the cursor's place if that shows.
pub(crate) fn draw_after(
    label: Span,
    editor: &Editor,
    area: Rect,
    buffer: &mut Buffer,
) -> Option<Position> {
    let row = area.rows().next()?;
    let indent = row.width.min(label.width() as u16);
    let field = Rect { x: row.x + indent, width: row.width - indent, ..row };
    label.render(row, buffer);
    (!field.is_empty()).then(|| draw(editor, false, field, buffer))
}

#[test]
fn a_paste_is_taken_whole_or_refused_and_never_joined_or_cut() {
    let paste = |text: &str| Input::Paste(sessmux_core::Paste::new(text.to_owned()));
    let mut editor = holding("web1");
    for text in [" web2\rweb3", &"x".repeat(LONGEST)] {
        assert!(matches!(ask(&mut editor, &paste(text)), Edit::Refused(_)));
    }
    let many = " web12".repeat(100);
    assert!(matches!(ask(&mut editor, &paste(&format!("{many}\r"))), Edit::Editing));
    assert_eq!(editor.text(), format!("web1{many}"));
}
