//! Text and borders survive resizes, and terminals that disagree on widths.

use sessmux_harness::{Screen, Sshd, Terminal, wait_until};

use crate::user::{PROGRAM, PROMPT, User};

fn resize(user: &User, terminal: &Terminal, columns: u16) {
    terminal.resize(columns, 24);
    // No pane is narrower than this.
    user.wait_for_panes("columns", &[columns.max(10)]);
}

fn history(user: &User) -> String {
    user.run(&["capture", "--history"])
}

#[test]
fn a_remote_shell_with_a_two_line_prompt_learns_each_size_and_loses_no_line() {
    let user = User::new();
    let sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
    let (top, last) = (format!("top{}", "-".repeat(100)), format!("last{}$", "=".repeat(60)));
    let lines = String::from_iter((0..200).map(|n| format!("{n:03}{}\n", "x".repeat(147))));
    let rc = format!(
        "PS1='\\[\\e[44m\\]{top}\\[\\e[m\\]\\n{last} '\ntrap 'stty size > size' WINCH\ncat lines\n"
    );
    sshd.home().write("lines", &lines);
    sshd.home().write("rc", rc);
    sshd.home().write(".profile", "exec bash --rcfile rc\n");
    user.run(&["connect", "-d", "web1"]);
    user.wait_in("web1", "=$");
    let terminal = user.terminal_of(&[PROGRAM, "attach"], 160, 24);
    terminal.wait_for(&last);

    for columns in [40, 160].repeat(10) {
        resize(&user, &terminal, columns);
        wait_until("the remote size", || sshd.home().read("size") == format!("23 {columns}\n"));
        // Bash redraws for the new width before it takes this key.
        terminal.send("#");
        terminal.wait_for("=$ #");
        terminal.send("\x7f");
        terminal.wait_until("the key to go", |screen| !screen.contains('#'));
    }
    assert_eq!(history(&user).trim_end(), format!("{lines}{top}\n{last}"));
}

#[test]
fn wide_characters_stay_whole_through_resizes_inside_and_outside_vim() {
    let user = User::new();
    let text = format!("a{}\n", "服务器连接日志".repeat(5)).repeat(30);
    user.home.write("wide", &text);
    let terminal = user.shell();
    terminal.send("cat wide\r");
    wait_until("the text", || history(&user).contains(&format!("{text}{}", PROMPT.trim_end())));
    for (round, columns) in [79, 3, 80].into_iter().enumerate() {
        terminal
            .send(format!("vim -u NONE -n -i NONE -c '!echo>in{round}' wide; echo>out{round}\r"));
        wait_until("vim", || user.home.read(format!("in{round}")) == "\n");
        terminal.send("\r");
        resize(&user, &terminal, columns);
        terminal.send(":q\r");
        wait_until("vim to end", || user.home.read(format!("out{round}")) == "\n");
    }
    assert!(history(&user).contains(&text), "{}", history(&user));
}

const EMOJI: [&str; 3] = ["⚠\u{fe0f}", "👨\u{200d}👩\u{200d}👧", "🇩🇪"];

/// What a terminal that gives the emoji these `widths` shows from the left pane's border on.
fn right_half(terminal: &Terminal, widths: [usize; 3]) -> Vec<String> {
    let mut output = String::from_utf8_lossy(&terminal.output()).into_owned();
    for (emoji, width) in EMOJI.iter().zip(widths) {
        output = output.replace(emoji, &"@".repeat(width));
    }
    // The edge of the pane parts some families.
    let output = output.replace(['👨', '👩', '👧'], "@@").replace('\u{200d}', "");
    let mut screen = Screen::new(80, 24);
    screen.feed(output.as_bytes());
    screen.text().lines().map(|row| row.chars().skip(39).collect()).collect()
}

#[test]
fn emoji_move_no_border_neighbour_or_status_whatever_width_the_terminal_gives_them() {
    let (user, emoji) = (User::new(), EMOJI.join(" "));
    let line = |n: usize| format!("{}{emoji} n{n}.\n", "x".repeat(n % 40));
    let text = format!("\x1b]2;{emoji}\x07{}", String::from_iter((1..=200).map(line)));
    user.home.write("emoji", text);
    user.run(&["new", "-d", "--", "sh", "-c", "read -r go; cat emoji; echo end; cat"]);
    user.run(&["split", "-d", "--right", "--", "sh", "-c", "seq -f right%g 30; cat"]);
    user.run(&["rename-tab", &format!("{emoji}tab")]);
    let terminal = user.terminal(&["attach"]);
    terminal.wait_for("right30");

    for (keys, shows) in [("\r", "end"), ("\x02[\x1b<", " n1.")] {
        terminal.send(keys);
        terminal.wait_for(shows);
        for widths in [[1, 1, 1], [1, 6, 2], [2, 6, 4]] {
            wait_until(&format!("the same borders at {widths:?}"), || {
                let rows = right_half(&terminal, widths);
                rows == right_half(&terminal, [2, 2, 2])
                    && rows[1..22].iter().all(|row| row.starts_with("┃│"))
                    && rows[20].contains("right30")
            });
        }
    }
}
