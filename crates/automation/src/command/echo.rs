//! Telling the echo of a command from its output.

/// How many lines at the start of `text`, which is plain but unrendered, are the echo.
pub(super) fn lines(command: &str, text: &str) -> usize {
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    let (command, mut echoed) = (bare(command), String::new());
    for (index, line) in
        text.split_inclusive('\n').enumerate().take_while(|(_, line)| line.ends_with('\n'))
    {
        echoed += &bare(line);
        // A line editor that wraps, scrolls or colours the line sends parts of it again.
        let is_redrawn = line.contains(['\r', '\x08']) && holds_in_order(&echoed, &command);
        if echoed.ends_with(&command) || is_redrawn {
            return index + 1;
        }
        // Otherwise it may be wrapped with line breaks.
        if !command.starts_with(&echoed) {
            break;
        }
    }
    // Where echo is off, Enter alone may still be echoed.
    text.starts_with('\n').into()
}

pub(crate) fn holds_in_order(text: &str, wanted: &str) -> bool {
    let mut rest = text.chars();
    wanted.chars().all(|wanted| rest.any(|character| character == wanted))
}

#[test]
fn the_echo_is_found_wrapped_or_redrawn_and_is_not_imagined() {
    for (text, count) in [
        ("show version\nv1\n", 1),
        ("show v \rersion\nv1\n", 1),
        ("show ve\rersion\nv1\n", 1),
        ("show\n vers\nion\nv1\n", 3),
        ("show\x08\x08\x08\x08$w version\nv1\n", 1),
        ("\nv1\n", 1),
        ("shown: the version is 1\n", 0),
    ] {
        assert_eq!(lines("show version", text), count, "{text:?}");
    }
}
