//! Making do with the colours that a terminal has.

use sessmux_inventory::Depth;
use sessmux_vt::Color;

/// The levels of xterm's colour cube.
const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// What `TERM` and `COLORTERM` promise.
pub(crate) fn detect(term: &str, colorterm: &str) -> Depth {
    let has = |words: &[&str]| words.iter().any(|word| term.contains(word));
    if ["truecolor", "24bit"].contains(&colorterm)
        || has(&["-direct", "kitty", "alacritty", "wezterm", "foot", "ghostty"])
    {
        Depth::True
    } else if has(&["256"]) {
        Depth::Indexed
    } else if has(&["vt10", "vt2", "vt3", "vt4", "dumb", "-mono"]) || term.ends_with("-m") {
        Depth::None
    } else {
        Depth::Sixteen
    }
}

pub(super) fn reduce(color: Color, depth: Depth) -> Color {
    match (color, depth) {
        (_, Depth::None) => Color::Default,
        (Color::Rgb(red, green, blue), Depth::Indexed) => {
            Color::Indexed(of_256([red, green, blue]))
        }
        (Color::Rgb(red, green, blue), Depth::Sixteen) => Color::Indexed(of_16([red, green, blue])),
        (Color::Indexed(index @ 16..), Depth::Sixteen) => Color::Indexed(of_16(levels(index))),
        _ => color,
    }
}

/// Red, green and blue of an index from 16 on.
pub(super) fn levels(index: u8) -> [u8; 3] {
    match index {
        232.. => [8 + 10 * (index - 232); 3],
        _ => [36, 6, 1].map(|unit| CUBE[usize::from((index - 16) / unit % 6)]),
    }
}

fn of_256(wanted: [u8; 3]) -> u8 {
    let step = |level: u8| {
        (0..6).zip(CUBE).min_by_key(|(_, own)| own.abs_diff(level)).map_or(0, |it| it.0)
    };
    let [red, green, blue] = wanted.map(step);
    let mean = wanted.map(u32::from).iter().sum::<u32>() / 3;
    let (cube, grey) =
        (16 + 36 * red + 6 * green + blue, 232 + (mean.saturating_sub(3) / 10).min(23) as u8);
    let distance = |index| {
        levels(index)
            .iter()
            .zip(wanted)
            .map(|(own, it)| u32::from(own.abs_diff(it)).pow(2))
            .sum::<u32>()
    };
    if distance(grey) < distance(cube) { grey } else { cube }
}

/// By hue and not by distance, since each terminal has its own sixteen.
fn of_16([red, green, blue]: [u8; 3]) -> u8 {
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    if most - least < 40 {
        return [0, 8, 7, 15][usize::from(most / 64)];
    }
    let bit = |level: u8| u8::from(level > least.midpoint(most));
    bit(red) | bit(green) << 1 | bit(blue) << 2 | u8::from(most > 215) << 3
}

#[test]
fn a_colour_that_the_terminal_has_stays_and_others_keep_their_hue() {
    for index in 16..=255 {
        assert_eq!(of_256(levels(index)), index);
    }
    let named = [[200, 0, 0], [0, 175, 95], [255, 175, 0], [0, 0, 128], [30, 30, 30], [250; 3]];
    assert_eq!(named.map(of_16), [1, 6, 11, 4, 0, 15]);
}
