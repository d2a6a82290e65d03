use sessmux_harness::{Color, NamedColor, Terminal};

use super::{devices, place};
use crate::user::{User, wait_for_count};

const TINT: Color = Color::Named(NamedColor::Magenta);

fn fleet() -> User {
    let more = "[hosts.\"web[1-2]\"]\ngroup = 'prod'\n[groups.prod]\ncolor = 'magenta'";
    devices("web[1-3]", "echo ready; exec cat", more)
}

fn colours(terminal: &Terminal, text: &str) -> (Color, Color) {
    let (column, row) = place(&terminal.wait_for(text), text);
    terminal.colours(column, row)
}

#[test]
fn a_groups_colour_marks_borders_and_hides_neither_focus_nor_broadcast() {
    let user = fleet();
    let terminal = user.terminal_of(&[crate::user::PROGRAM, "cluster", "web*"], 200, 50);
    wait_for_count(&terminal, "ready", 3);
    wait_for_count(&terminal, " broadcast ", 3);
    assert_eq!(colours(&terminal, "prod").1, TINT);
    assert_eq!(colours(&terminal, "╔").0, Color::Indexed(160));

    user.run(&["broadcast", "off"]);
    assert_eq!(colours(&terminal, "┏ prod").0, TINT);
    assert_eq!(colours(&terminal, "web1").1, Color::Indexed(39));
    assert_eq!(colours(&terminal, "╭ prod").0, TINT);
    assert_ne!(colours(&terminal, "╭ web3").0, TINT);

    user.run(&["fold"]);
    terminal.wait_for("(3)");
    assert_eq!(colours(&terminal, "prod").1, TINT);
}

#[test]
fn with_no_border_it_is_on_the_tab_and_the_status_line_and_it_is_in_the_picker() {
    let user = fleet();
    let terminal = user.terminal(&["connect", "web1", "web3"]);
    assert_eq!(colours(&terminal, "▌0:web1").0, TINT);
    assert_eq!(colours(&terminal, "prod  web1").1, TINT);
    terminal.send("\x02n");
    let screen = terminal.wait_for("web3  live");
    assert!(screen.contains("▌0:web1") && screen.contains(" 1:web3") && !screen.contains("prod"));
    terminal.send("\x02sweb2");
    assert_eq!(colours(&terminal, "▌ web2").0, TINT);
}
