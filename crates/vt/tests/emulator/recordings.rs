//! Each `NAME.COLUMNSxROWS.bytes` must leave the text of `NAME.screen`.

use std::fs;
use std::path::PathBuf;

use sessmux_vt::{Size, Terminal};

#[test]
#[ignore = "needs SESSMUX_CORPUS"]
fn recordings_give_their_screens() {
    let corpus = std::env::var_os("SESSMUX_CORPUS").expect("SESSMUX_CORPUS is not set");
    let folder = PathBuf::from(corpus).join("recordings");
    let mut replayed = 0;
    for entry in fs::read_dir(&folder).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(stem) = file.strip_suffix(".bytes") else { continue };
        let (name, size) = stem.split_once('.').unwrap();
        let (columns, rows) = size.split_once('x').unwrap();
        let size = Size::new(columns.parse().unwrap(), rows.parse().unwrap());
        let bytes = fs::read(folder.join(&file)).unwrap();
        let expected = fs::read_to_string(folder.join(format!("{name}.screen"))).unwrap();
        for chunk in [bytes.len(), 1] {
            let mut terminal = Terminal::new(size, 100);
            bytes.chunks(chunk).for_each(|bytes| terminal.feed(bytes));
            // A `.screen` leaves out the blank rows at the bottom.
            let screen = terminal.screen_text();
            assert_eq!(screen.trim_end(), expected.trim_end(), "{name}, {chunk} bytes at a time");
        }
        replayed += 1;
    }
    assert!(replayed > 0, "no recordings in {}", folder.display());
}
