use sessmux_harness::{Color, Flags, NamedColor, Terminal};

use super::{body, devices, place, wait_in_file};

const PLAIN: Color = Color::Named(NamedColor::Foreground);
const RED: Color = Color::Named(NamedColor::Red);
const GREEN: Color = Color::Named(NamedColor::Green);
const YELLOW: Color = Color::Named(NamedColor::Yellow);
const BLUE: Color = Color::Named(NamedColor::Blue);
const MAGENTA: Color = Color::Named(NamedColor::Magenta);
const CYAN: Color = Color::Named(NamedColor::Cyan);

/// The colour of the first and of the last character of `text`, which must agree.
#[track_caller]
fn ink(terminal: &Terminal, text: &str) -> Color {
    let (column, row) = place(&terminal.screen(), text);
    let last = terminal.colours(column + text.len() as u16 - 1, row).0;
    assert_eq!(terminal.colours(column, row).0, last, "{text}");
    last
}

#[test]
fn the_network_set_and_own_rules_colour_the_screen_and_nothing_else() {
    let output = "GigabitEthernet0/1 is up, 10.0.0.1/24 fe80::1 0011.2233.4455 setup 12:30:45\n\
                  ge-0/0/2.0 is administratively down, 7 CRC, 0 runts\n%LINK-3-UPDOWN: core failed\nend";
    let more = "group = 'net'\nlog = '~/log'\nhighlight = { match = 'core \\w+', color = 'blue' }\n\
                [groups.net]\nhighlight = 'network'";
    let user = devices("sw1", &format!("echo '{output}'; exec cat"), more);
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("end");
    for (color, texts) in [
        (MAGENTA, &["GigabitEthernet0/1", "ge-0/0/2.0"][..]),
        (GREEN, &["up"]),
        (CYAN, &["10.0.0.1/24", "fe80::1", "0011.2233.4455"]),
        (YELLOW, &["administratively down"]),
        (RED, &["7 CRC", "%LINK-3-UPDOWN"]),
        (BLUE, &["core failed"]),
        (PLAIN, &["setup", "12:30:45", "0 runts"]),
    ] {
        texts.iter().for_each(|text| assert_eq!(ink(&terminal, text), color, "{text}"));
    }
    assert_eq!(user.run(&["capture"]).trim_end(), output);
    assert_eq!(body(&wait_in_file(&user, "log", "end")).join("\n"), output);
}

#[test]
fn a_match_follows_wide_characters_and_wrapped_rows_here_and_in_copy_mode() {
    let script =
        r"stty -echo; printf '中文故障 ok\n%77sala' ''; read -r line; echo 'rm end'; exec cat";
    let rule = "highlight = [{ match = '故障|alarm', color = 'red', bold = true }]";
    let user = devices("sw1", script, rule);
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("ala");
    assert_eq!(ink(&terminal, "ala"), PLAIN);
    terminal.send("\r");
    let check = || {
        let inks = [(2, 0), (4, 0), (6, 0), (9, 0), (77, 1), (1, 2), (3, 2)];
        let inks = inks.map(|(column, row)| terminal.colours(column, row).0);
        assert_eq!(inks, [PLAIN, RED, RED, PLAIN, RED, RED, PLAIN]);
        assert!(terminal.cell(77, 1).flags.contains(Flags::BOLD));
    };
    terminal.wait_for("rm end");
    check();
    terminal.send("\x02[");
    terminal.wait_for("COPY");
    check();
}

#[test]
fn full_screen_programs_and_coloured_text_are_left_alone_unless_a_rule_says() {
    let script = r"stty -echo; printf 'one \033[34mtwo six\033[m.'; read -r line
        printf '\033[?1049h\033[Hone six!'; exec cat";
    let rules = "highlight = [{ match = 'one|two', color = 'red' }, \
                 { match = 'six', color = 'green', over_color = true, full_screen = true }]";
    let user = devices("sw1", script, rules);
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("six.");
    assert_eq!(["one", "two", "six"].map(|text| ink(&terminal, text)), [RED, BLUE, GREEN]);
    terminal.send("\r");
    terminal.wait_for("six!");
    assert_eq!(["one", "six"].map(|text| ink(&terminal, text)), [PLAIN, GREEN]);
    terminal.send("\x02[");
    terminal.wait_for("COPY");
    assert_eq!(["one", "six"].map(|text| ink(&terminal, text)), [PLAIN, GREEN]);
}

#[test]
fn a_reload_applies_highlights_and_colours_to_open_panes() {
    let user = devices("sw1", "echo link down; exec cat", "group = 'prod'");
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("link down");
    assert_eq!(ink(&terminal, "down"), PLAIN);
    user.append(".config/sessmux/config.toml", "highlight = 'network'\ncolor = 'blue'\n");
    user.run(&["reload"]);
    sessmux_harness::wait_until("the highlight", || {
        let (column, row) = place(&terminal.screen(), "down");
        terminal.colours(column, row).0 == RED
    });
    terminal.send("\r");
    terminal.wait_for(" prod ");
}
