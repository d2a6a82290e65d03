//! Output for benchmarks, the same on every run.

const ASCII: &str = "accepted from 10.0.0.7 port 22 GET /index.html 200 cache miss retrying in 5s";
const WIDE: &str = "服务器 连接 日志 ログ 再起動 서버 ошибка готово kết nối déjà";

/// A kind of log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flood {
    /// ASCII alone.
    Plain,
    /// One of 256 colours for each word.
    Colour,
    /// A 24-bit colour for each word.
    TrueColour,
    /// CJK and other scripts.
    Wide,
}

impl Flood {
    /// `count` lines of 6 to 16 words, each followed by `ending`.
    pub fn lines(self, count: usize, ending: &str) -> String {
        let words = Vec::from_iter(if self == Self::Wide { WIDE } else { ASCII }.split(' '));
        let mut state = 1u32;
        let mut random = || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 16) as usize
        };
        let mut text = String::new();
        for _ in 0..count {
            for left in (0..6 + random() % 11).rev() {
                let (word, shade) = (words[random() % words.len()], random() % 256);
                match self {
                    Self::Plain | Self::Wide => text += word,
                    Self::Colour => text += &format!("\x1b[38;5;{shade}m{word}\x1b[0m"),
                    Self::TrueColour => text += &format!("\x1b[38;2;{shade};90;9m{word}\x1b[0m"),
                }
                text += if left == 0 { ending } else { " " };
            }
        }
        text
    }
}

/// `width` letters, of which each differs from the one in its place in the frame before.
pub fn frame_row(frame: usize, row: usize, width: usize) -> String {
    let letter = |column: usize| {
        let start = (row * 1009 + column).wrapping_mul(2_654_435_761) >> 8;
        char::from(b'a' + ((start + frame * (1 + start / 26 % 25)) % 26) as u8)
    };
    (0..width).map(letter).collect()
}
