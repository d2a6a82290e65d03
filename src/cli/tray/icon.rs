//! The icon: a prompt beside two panes. It is drawn here, so it needs no installed theme.

const ART: [&str; 16] = [
    "                ",
    " bbbbbbbbbbbbbb ",
    "b........b.....b",
    "b........b.ggg.b",
    "b.ww.....b.....b",
    "b..ww....b.gg..b",
    "b...ww...b.....b",
    "b..ww....bbbbbbb",
    "b.ww.....b.....b",
    "b........b.ggg.b",
    "b....www.b.....b",
    "b........b.gg..b",
    "b........b.....b",
    "b........b.....b",
    " bbbbbbbbbbbbbb ",
    "                ",
];

/// In several sizes, of which the panel takes the nearest.
pub(super) fn icons() -> Vec<ksni::Icon> {
    let icon = |scale: usize| {
        let side = ART.len() * scale;
        let pixel = |at: usize| match ART[at / side / scale].as_bytes()[at % side / scale] {
            b'b' => 0xff00_afff_u32,
            b'g' => 0xff00_af5f,
            b'w' => 0xffff_ffff,
            b'.' => 0xff30_3030,
            _ => 0,
        };
        let data = (0..side * side).flat_map(|at| pixel(at).to_be_bytes()).collect();
        ksni::Icon { width: side as i32, height: side as i32, data }
    };
    [1, 2, 3, 4].map(icon).into()
}
