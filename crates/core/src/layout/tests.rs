use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sessmux_vt::Size;

use super::*;

const SIDES: [Direction; 4] = [Direction::Left, Direction::Right, Direction::Up, Direction::Down];

fn screen(columns: u16, rows: u16) -> Area {
    Area::of(Size::new(columns, rows))
}

fn grid(count: u32, area: Area) -> Layout {
    Preset::Tiled.arrange(&(0..count).map(PaneId).collect::<Vec<_>>(), area)
}

fn widths(layout: &Layout, area: Area) -> Vec<u16> {
    layout.tiles(area).iter().map(|(_, tile)| tile.columns).collect()
}

#[test]
fn four_panes_make_a_square_and_focus_moves_around_it() {
    let area = screen(80, 23);
    let layout = grid(4, area);
    assert_eq!(widths(&layout, area), [40; 4]);
    let neighbours = SIDES.map(|side| layout.neighbour(area, PaneId(0), side));
    assert_eq!(neighbours, [None, Some(PaneId(1)), None, Some(PaneId(2))]);
}

#[test]
fn a_divider_moves_by_whole_cells_and_stops_short_of_hiding_a_pane() {
    let area = screen(80, 23);
    let mut layout = Layout::Pane(PaneId(0));
    layout.split(PaneId(0), Axis::Across, PaneId(1));
    layout.resize(area, PaneId(1), None, Direction::Left, 5);
    assert_eq!(widths(&layout, area), [35, 45]);
    layout.resize(area, PaneId(0), None, Direction::Right, 500);
    assert_eq!(widths(&layout, area), [80 - SHORTEST, SHORTEST]);
}

#[test]
fn closing_a_split_gives_its_room_back() {
    let area = screen(80, 23);
    let mut layout = grid(4, area);
    let before = layout.tiles(area);
    for axis in [Axis::Across, Axis::Down] {
        layout.split(PaneId(2), axis, PaneId(9));
        assert_eq!(layout.remove(PaneId(9)), Some(PaneId(2)));
        assert_eq!(layout.tiles(area), before);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn tiles_cover_every_cell_once(
        edits in prop::collection::vec((0..4u8, 0..64usize, 0..4usize, 0..40u16), 0..40),
        columns in 1..120u16,
        rows in 1..50u16,
    ) {
        let area = screen(columns, rows);
        let mut layout = Layout::Pane(PaneId(0));
        for (new, (edit, pane, side, cells)) in (1..).zip(edits) {
            let panes = layout.panes();
            let (pane, side) = (panes[pane % panes.len()], SIDES[side]);
            match edit {
                0 => _ = layout.remove(pane),
                1 => _ = layout.resize(area, pane, (cells % 2 == 0).then_some(side), side, cells),
                _ => layout.split(pane, side.axis(), PaneId(new)),
            }
        }
        let tiles = layout.tiles(area);
        for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
            prop_assert_eq!(tiles.iter().filter(|(_, tile)| tile.contains(column, row)).count(), 1);
        }
        if layout.shortest(Axis::Across) <= columns && layout.shortest(Axis::Down) <= rows {
            prop_assert!(tiles.iter().all(|(_, tile)| tile.columns.min(tile.rows) >= SHORTEST));
        }
    }
}

impl Area {
    fn contains(self, column: u16, row: u16) -> bool {
        (self.left..self.left + self.columns).contains(&column)
            && (self.top..self.top + self.rows).contains(&row)
    }
}
