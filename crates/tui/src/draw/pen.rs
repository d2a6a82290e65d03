//! Switching the outer terminal from one style to another.

use std::io::Write;

use sessmux_inventory::Depth;
use sessmux_vt::{Attributes, Color, Style, Underline};

const ATTRIBUTES: [(Attributes, &[u8]); 7] = [
    (Attributes::BOLD, b"1;"),
    (Attributes::DIM, b"2;"),
    (Attributes::ITALIC, b"3;"),
    (Attributes::BLINK, b"5;"),
    (Attributes::REVERSE, b"7;"),
    (Attributes::HIDDEN, b"8;"),
    (Attributes::STRIKE, b"9;"),
];

/// Written by hand: crossterm drops every colour when the server's own `NO_COLOR` is set.
pub(super) fn change(pen: &mut Style, to: Style, depth: Option<Depth>, out: &mut Vec<u8>) {
    if *pen == to {
        return;
    }
    let fit = |color| depth.map_or(color, |depth| super::depth::reduce(color, depth));
    out.extend(b"\x1b[");
    let afresh = (pen.attributes, pen.underline, pen.underline_color)
        != (to.attributes, to.underline, to.underline_color);
    if afresh {
        *pen = Style::default();
        out.extend(b"0;");
        let set = ATTRIBUTES.iter().filter(|(attribute, _)| to.attributes.contains(*attribute));
        set.for_each(|(_, code)| out.extend(*code));
        if to.underline != Underline::None {
            out.extend(b"4;");
        }
    }
    if pen.foreground != to.foreground {
        color(30, fit(to.foreground), out);
    }
    if pen.background != to.background {
        color(40, fit(to.background), out);
    }
    out.pop();
    out.push(b'm');
    if afresh && depth.is_none_or(|depth| depth >= Depth::Indexed) {
        underline(to, out);
    }
    *pen = to;
}

fn color(base: u8, color: Color, out: &mut Vec<u8>) {
    _ = match color {
        Color::Default => write!(out, "{};", base + 9),
        Color::Indexed(index @ 0..8) => write!(out, "{};", base + index),
        Color::Indexed(index @ 8..16) => write!(out, "{};", base + 52 + index),
        Color::Indexed(index) => write!(out, "{};5;{index};", base + 8),
        Color::Rgb(red, green, blue) => write!(out, "{};2;{red};{green};{blue};", base + 8),
    };
}

/// In sequences of their own, so that a terminal that does not know them keeps a plain underline.
fn underline(style: Style, out: &mut Vec<u8>) {
    out.extend(match style.underline {
        Underline::Double => b"\x1b[4:2m".as_slice(),
        Underline::Curly => b"\x1b[4:3m",
        Underline::Dotted => b"\x1b[4:4m",
        Underline::Dashed => b"\x1b[4:5m",
        _ => b"",
    });
    _ = match style.underline_color {
        Color::Default => Ok(()),
        Color::Indexed(index) => write!(out, "\x1b[58:5:{index}m"),
        Color::Rgb(red, green, blue) => write!(out, "\x1b[58:2::{red}:{green}:{blue}m"),
    };
}
