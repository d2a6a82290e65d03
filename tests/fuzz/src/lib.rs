//! What several fuzz targets share.

mod archive;
mod home;
mod script;

pub use archive::{as_saved_on_windows, unpack};
pub use home::Home;
pub use script::{Step, steps};

/// For what is shown on the user's terminal.
#[track_caller]
pub fn assert_printable(text: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
}

/// For an address, which a `ProxyCommand` puts into a shell's command line.
#[track_caller]
pub fn assert_plain_word(word: &str) {
    let is_special = |c: char| c.is_control() || c.is_whitespace() || "'\"`$\\;&|<>".contains(c);
    assert!(!word.is_empty() && !word.starts_with('-') && !word.contains(is_special), "{word:?}");
}
