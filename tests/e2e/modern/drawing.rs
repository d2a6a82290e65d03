use sessmux_harness::{TermMode, wait_until};

use super::{show, wait_for_written, written};
use crate::user::User;

#[test]
fn a_synchronized_update_that_never_ends_freezes_nothing() {
    let user = User::new();
    let terminal = user.shell();
    user.home.write("frame", "\x1b[?2026hnever ended");
    terminal.send("cat frame\r");
    terminal.wait_for("never ended");
    terminal.send("echo still-$((1))\r");
    terminal.wait_for("still-1");
}

#[test]
fn the_cursor_has_the_shape_that_the_focused_pane_set() {
    let user = User::new();
    let terminal = show(&user, r"\033[5 q");
    wait_for_written(&terminal, "\x1b[5 q");
    terminal.send("\x02%");
    wait_for_written(&terminal, "\x1b[0 q");
    assert!(terminal.modes().contains(TermMode::FOCUS_IN_OUT));
}

#[test]
fn a_link_covers_its_text_only_also_in_the_history() {
    let user = User::new();
    let terminal = user.shell();
    user.home.write("link", "\x1b[H\x1b[J<\x1b]8;;https://a.test/é\x07link\x1b]8;;\x07>\n");
    let check = || {
        let screen = terminal.wait_for("<link>");
        let row = screen.lines().position(|line| line.starts_with("<link>")).unwrap() as u16;
        let link = |column| terminal.cell(column, row).hyperlink().map(|it| it.uri().to_owned());
        let address = Some("https://a.test/%C3%A9".to_owned());
        assert_eq!([0, 1, 4, 5].map(link), [None, address.clone(), address, None]);
    };
    terminal.send("cat link\r");
    check();
    terminal.send("seq 99\r");
    terminal.wait_for("98\n99");
    terminal.send("\x02[\x1b<");
    check();
}

#[test]
fn emoji_are_written_whole_and_never_move_a_border() {
    let user = User::new();
    let emoji = ["⚠\u{fe0f} ", "👨\u{200d}👩\u{200d}👧", "🇩🇪", "👍🏽", "中"];
    // Some of each end up across the edge of the pane.
    let lines =
        (0..200).map(|line| format!("{}{}\n", "x".repeat(line % 40), emoji.concat().repeat(3)));
    user.home.write("emoji", lines.collect::<String>());
    let terminal = user.shell();
    terminal.send("\x02%echo right-$((1))\r\x02ocat emoji; echo end-$((1))\r");
    for (keys, shows) in [("", "end-1"), ("\x02[\x1b<", "cat emoji")] {
        terminal.send(keys);
        terminal.wait_for(shows);
        terminal.wait_for("right-1");
        wait_until("straight borders", || {
            (1..22).all(|row| {
                [0, 39, 40, 79].iter().all(|&at| "│┃".contains(terminal.cell(at, row).c))
            })
        });
    }
    let output = written(&terminal);
    for sequence in &emoji[..4] {
        // Nothing that follows depends on where the terminal has left its cursor.
        let mut rests = output.split(sequence.trim_end()).skip(1).peekable();
        assert!(rests.peek().is_some() && rests.all(|rest| rest.starts_with('\x1b')), "{sequence}");
    }
}

#[test]
fn resizing_smears_no_marked_prompt_and_loses_no_line() {
    let user = User::new();
    let (top, last) = (format!("top{}", "-".repeat(100)), format!("last{}$ ", "=".repeat(60)));
    let marks = format!(r"PS0='\e]133;C\a'; PS1='\[\e]133;A\a\]{top}\n{last}\[\e]133;B\a\]'");
    user.home.write("rc", marks);
    let lines: Vec<_> = (0..200).map(|number| format!("{number:03}{}", "x".repeat(147))).collect();
    user.home.write("lines", lines.join("\n") + "\n");
    let terminal =
        user.terminal_of(&[crate::user::PROGRAM, "new", "--", "bash", "--rcfile", "rc"], 160, 24);
    terminal.wait_for(&last);
    terminal.send("cat lines\r");
    terminal.wait_for(&format!("{}\n{top}\nlast", lines[199]));
    for columns in [40, 160].repeat(5) {
        terminal.resize(columns, 24);
        user.wait_for_panes("columns", &[columns]);
        // Bash redraws for the new width before it takes this key.
        terminal.send("#");
        terminal.wait_for("=$ #");
        terminal.send("\x7f");
        terminal.wait_until("the key to go", |screen| !screen.contains('#'));
    }
    let expected = format!("{top}\n{last}cat lines\n{}\n{top}\n{last}", lines.join("\n"));
    assert_eq!(user.run(&["capture", "--history"]).trim_end(), expected.trim_end());
}
