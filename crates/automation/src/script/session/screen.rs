//! A session's screen as text.

use super::Session;

impl Session {
    /// A secret that runs over the edge is masked here, as nothing would know it later.
    pub(crate) fn screen(&self) -> String {
        let terminal = self.keys.line.session().terminal();
        let (text, columns) = (terminal.screen_text(), usize::from(terminal.size().columns));
        let rows = Vec::from_iter(text.split('\n'));
        let lines = rows.chunk_by(|row, _| row.chars().count() >= columns).map(|rows| {
            let whole = rows.concat();
            let masked = Vec::from_iter(self.keys.context.mask.text(&whole).chars());
            if rows.len() == 1 || whole.chars().eq(masked.iter().copied()) {
                return rows.join("\n");
            }
            let mut pieces = Vec::from_iter(masked.chunks(columns).map(String::from_iter));
            pieces.resize(rows.len().max(pieces.len()), String::new());
            pieces.join("\n")
        });
        Vec::from_iter(lines).join("\n")
    }
}
