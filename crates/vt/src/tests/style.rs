use super::fed;
use crate::{Attributes, Color, Style, Underline};

fn style(parameters: &str) -> Style {
    fed(2, 1, &format!("\x1b[{parameters}mx")).cells(0).next().unwrap().style
}

#[test]
fn colours_in_every_form() {
    for (parameters, color) in [
        ("31", Color::Indexed(1)),
        ("97", Color::Indexed(15)),
        ("31;39", Color::Default),
        ("31;", Color::Default),
        ("38;5;200", Color::Indexed(200)),
        ("38:5:200", Color::Indexed(200)),
        ("38;2;1;2;3", Color::Rgb(1, 2, 3)),
        ("38:2:1:2:3", Color::Rgb(1, 2, 3)),
        ("38:2::1:2:3", Color::Rgb(1, 2, 3)),
        ("31;38;5;256", Color::Indexed(1)),
        ("31;38;2;1", Color::Indexed(1)),
    ] {
        assert_eq!(
            style(parameters),
            Style { foreground: color, ..Style::default() },
            "{parameters}"
        );
    }
    assert_eq!(style("104").background, Color::Indexed(12));
    assert_eq!(style("58;5;9").underline_color, Color::Indexed(9));
}

#[test]
fn attributes_are_set_and_cleared() {
    let all = Attributes::BOLD
        | Attributes::DIM
        | Attributes::ITALIC
        | Attributes::BLINK
        | Attributes::REVERSE
        | Attributes::HIDDEN
        | Attributes::STRIKE;
    assert_eq!(style("1;2;3;5;7;8;9").attributes, all);
    assert_eq!(style("1;2;3;4;5;7;8;9;22;23;24;25;27;28;29"), Style::default());
}

#[test]
fn underline_kinds() {
    let kinds = ["4", "21", "4:3", "4:4", "4:5", "4;4:0"].map(|code| style(code).underline);
    use Underline::{Curly, Dashed, Dotted, Double, Single};
    assert_eq!(kinds, [Single, Double, Curly, Dotted, Dashed, Underline::None]);
}

#[test]
fn the_key_modifier_sequence_is_not_an_sgr() {
    assert_eq!(style(">4;2"), Style::default());
}
