//! Where the box of each group goes.

use ratatui::layout::Rect;

/// A title, one line and a bottom.
const SHORTEST: u16 = 3;
/// Once there are too many outliers for this each, the rest wait their turn.
const READABLE: u16 = 4;

pub(super) struct Plan {
    /// The index of each group that shows, and its box.
    pub(super) boxes: Vec<(usize, Rect)>,
    /// A row for naming the groups that do not.
    pub(super) rest: Option<Rect>,
}

/// The majority goes left of the outliers, or above them if `beside` is false. `lines` says how
/// many each group would like to show.
pub(super) fn plan(
    room: Rect,
    beside: bool,
    groups: usize,
    focus: usize,
    lines: impl Fn(usize) -> usize,
) -> Plan {
    if groups == 1 || room.height < 3 * SHORTEST {
        return Plan { boxes: vec![(focus, room)], rest: None };
    }
    let wanted = |group| (lines(group).min(1000) as u16 + 2).max(SHORTEST);
    let kept = match (beside, focus) {
        (true, _) => 0,
        (false, 0) => wanted(0).clamp(room.height / 3, room.height / 2),
        (false, _) => wanted(0).min(room.height / 3),
    };
    let is_crowded = usize::from((room.height - kept) / READABLE) < groups - 1;
    let height = room.height - kept - u16::from(is_crowded);
    let page = usize::from(height / READABLE).max(1);
    let first = 1 + focus.saturating_sub(1) / page * page;
    let shown = first..groups.min(first + page);

    // Rows are dealt out in turn, so that short outputs are whole and long ones share the rest.
    let wishes: Vec<_> = shown
        .clone()
        .map(|group| if group == focus { wanted(group).max(8) } else { wanted(group) })
        .collect();
    let mut heights = vec![0; wishes.len()];
    let turns =
        (1..=height).flat_map(|level| (0..).zip(&wishes).filter(move |(_, wish)| **wish >= level));
    turns.take(height.into()).for_each(|(index, _): (usize, _)| heights[index] += 1);
    let used = heights.iter().sum::<u16>() + u16::from(is_crowded);

    let (majority, mut next) = match beside {
        true => (
            Rect { width: room.width / 2, ..room },
            Rect { x: room.x + room.width / 2, width: room.width - room.width / 2, ..room },
        ),
        false => {
            (Rect { height: room.height - used, ..room }, Rect { y: room.bottom() - used, ..room })
        }
    };
    if beside {
        let grows = shown.clone().position(|group| group == focus).unwrap_or(0);
        heights[grows] += room.height - used;
    }
    let mut boxes = vec![(0, majority)];
    for (group, height) in shown.zip(heights) {
        boxes.push((group, Rect { height, ..next }));
        next.y += height;
    }
    Plan { boxes, rest: is_crowded.then_some(Rect { height: 1, ..next }) }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn boxes_fill_the_room_and_the_focus_always_shows(
        (width, height, beside) in (2..200_u16, 1..60_u16, proptest::bool::ANY),
        lines in proptest::collection::vec(0..70_usize, 1..40),
        focus in 0..40_usize,
    ) {
        let (room, focus) = (Rect::new(0, 0, width, height), focus % lines.len());
        let Plan { boxes, rest } = plan(room, beside, lines.len(), focus, |group| lines[group]);
        let areas: Vec<_> = boxes.iter().map(|(_, area)| *area).chain(rest).collect();
        assert!(room.positions().all(|cell| areas.iter().filter(|area| area.contains(cell)).count() == 1));
        assert_eq!(areas.iter().map(|area| area.area()).sum::<u32>(), room.area());
        assert!(boxes.iter().any(|(group, _)| *group == focus));
    }
}
