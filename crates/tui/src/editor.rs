//! A text of several lines, and the Emacs keys that edit it.

use sessmux_core::COMPOSE_LIMIT;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Default)]
pub(crate) struct Editor {
    /// It has no control character but the line feed.
    text: String,
    /// A byte offset.
    cursor: usize,
    killed: String,
}

impl Editor {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn cursor(&self) -> usize {
        self.cursor
    }

    /// Gives the old text.
    pub(crate) fn replace(&mut self, text: String) -> String {
        self.cursor = text.len();
        std::mem::replace(&mut self.text, text)
    }

    /// Takes all of `text` or, beyond the limit, none. A tab would make a shell complete a word.
    pub(crate) fn insert(&mut self, text: &str) -> bool {
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\t', "    ");
        let text = text.replace(|c: char| c.is_control() && c != '\n', "");
        let fits = self.text.len() + text.len() <= COMPOSE_LIMIT;
        if fits {
            self.text.insert_str(self.cursor, &text);
            self.cursor += text.len();
        }
        fits
    }

    /// Takes back the last `count` characters before the cursor.
    pub(crate) fn erase(&mut self, count: usize) {
        let erased = self.text[..self.cursor].chars().rev().take(count);
        let length: usize = erased.map(char::len_utf8).sum();
        self.cut(self.cursor - length);
    }

    pub(crate) fn kill_all(&mut self) {
        self.cursor = 0;
        self.kill(self.text.len());
    }

    /// Does what the key of this name does, if anything.
    pub(crate) fn press(&mut self, key: &str) {
        match key {
            "Left" | "C-b" => self.cursor = self.previous(),
            "Right" | "C-f" => self.cursor = self.next(),
            "Home" | "C-a" => self.cursor = self.line_start(self.cursor),
            "End" | "C-e" => self.cursor = self.line_end(self.cursor),
            "M-b" | "C-Left" | "M-Left" => self.cursor = self.word_start(char::is_alphanumeric),
            "M-f" | "C-Right" | "M-Right" => self.cursor = self.word_end(),
            "BSpace" | "C-h" => _ = self.cut(self.previous()),
            "Delete" | "C-d" => _ = self.cut(self.next()),
            "C-u" => self.kill(self.line_start(self.cursor)),
            "C-k" => self.kill(self.line_end(self.cursor).max(self.next())),
            "C-w" => self.kill(self.word_start(|c| !c.is_whitespace())),
            "M-BSpace" => self.kill(self.word_start(char::is_alphanumeric)),
            "M-d" => self.kill(self.word_end()),
            "C-y" => _ = self.insert(&self.killed.clone()),
            _ => {}
        }
    }

    /// Moves to the line above or below. False if there is none.
    pub(crate) fn change_line(&mut self, upwards: bool) -> bool {
        let (start, end) = (self.line_start(self.cursor), self.line_end(self.cursor));
        let column = self.text[start..self.cursor].width();
        self.cursor = match upwards {
            true if start > 0 => self.line_start(start - 1),
            false if end < self.text.len() => end + 1,
            _ => return false,
        };
        let (line, mut width) = (&self.text[self.cursor..self.line_end(self.cursor)], 0);
        let before = line.graphemes(true).take_while(|it| {
            width += it.width();
            width <= column
        });
        self.cursor += before.map(str::len).sum::<usize>();
        true
    }

    fn previous(&self) -> usize {
        self.cursor - self.text[..self.cursor].graphemes(true).next_back().map_or(0, str::len)
    }

    fn next(&self) -> usize {
        self.cursor + self.text[self.cursor..].graphemes(true).next().map_or(0, str::len)
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |end| at + end)
    }

    fn word_start(&self, is_word: fn(char) -> bool) -> usize {
        self.text[..self.cursor].trim_end_matches(|c| !is_word(c)).trim_end_matches(is_word).len()
    }

    fn word_end(&self) -> usize {
        let rest = self.text[self.cursor..].trim_start_matches(|c: char| !c.is_alphanumeric());
        self.text.len() - rest.trim_start_matches(char::is_alphanumeric).len()
    }

    fn cut(&mut self, to: usize) -> String {
        let range = self.cursor.min(to)..self.cursor.max(to);
        self.cursor = range.start;
        self.text.drain(range).collect()
    }

    fn kill(&mut self, to: usize) {
        if to != self.cursor {
            self.killed = self.cut(to);
        }
    }
}

#[test]
fn keys_edit_by_whole_characters_words_and_lines() {
    for (text, keys, expected) in [
        ("a中e\u{301}", "BSpace Left", "a|中"),
        ("rm -rf /tmp/x", "C-w", "rm -rf |"),
        ("rm -rf /tmp/x", "M-BSpace M-b", "rm -rf /|tmp/"),
        ("one two", "C-a M-d C-e C-y", " twoone|"),
        ("one\r\ntwo", "C-u Left C-k C-d", "one|"),
        ("a\tb\x1b", "Home Delete M-f", "    b|"),
        ("", "BSpace Delete C-k C-w Left Right", "|"),
    ] {
        let mut editor = Editor::default();
        editor.insert(text);
        keys.split(' ').for_each(|key| editor.press(key));
        editor.insert("|");
        assert_eq!(editor.text(), expected, "{keys}");
    }
    let mut editor = Editor::default();
    editor.insert("中中中\nabc");
    assert!(!editor.change_line(false) && editor.change_line(true) && !editor.change_line(true));
    assert_eq!(editor.cursor(), "中".len());
    assert!(!editor.insert(&"x".repeat(COMPOSE_LIMIT)));
    editor.insert("aé中");
    editor.erase(2);
    assert_eq!(editor.text(), "中a中中\nabc");
}
