//! The blanks and comments between the items of a list or an inline table.

/// What goes with an item when it moves.
#[derive(Clone, Default)]
struct Row {
    /// From the end of the line before, or the blank after an item on the same line.
    lead: String,
    /// The rest of the line, if it is the last item there.
    beside: String,
}

/// The gaps for other items. There is a gap before each item, and one after the last. `order` has
/// the old place of each item, unless it is new. An item that goes leaves the comments above it.
pub(super) fn rearrange(gaps: &[String], order: &[Option<usize>]) -> Vec<String> {
    // The brackets have a row each.
    let mut rows = vec![Row::default(); gaps.len() + 1];
    for (at, gap) in gaps.iter().enumerate() {
        let gap = gap.replace('\r', "");
        let (beside, lead) = gap.split_at(gap.find('\n').unwrap_or(0));
        (rows[at].beside, rows[at + 1].lead) = (beside.into(), lead.into());
    }
    let indent = rows[..gaps.len()].iter().rev().find_map(|row| row.lead.rsplit_once('\n'));
    let new_line = indent.map(|(_, indent)| format!("\n{indent}"));
    let mut neighbour = None;
    for at in 1..gaps.len() {
        let Row { lead, beside } = rows[at].clone();
        neighbour = neighbour.filter(|_| !lead.contains('\n'));
        if order.contains(&Some(at - 1)) {
            neighbour = Some(at);
        } else if let Some(neighbour) = neighbour {
            rows[neighbour].beside = beside;
        } else if let Some((above, _)) = lead.rsplit_once('\n') {
            let next = &mut rows[at + 1].lead;
            *next = if next.contains('\n') { format!("{above}{next}") } else { lead };
        }
    }
    let new = Row { lead: new_line.clone().unwrap_or(" ".into()), beside: String::new() };
    let items = order.iter().map(|old| old.map_or(&new, |at| &rows[at + 1]));
    let all = Vec::from_iter(rows.first().into_iter().chain(items).chain(rows.last()));
    let gap = |pair: &[&Row]| match pair[0].beside.is_empty() || pair[1].lead.contains('\n') {
        true => format!("{}{}", pair[0].beside, pair[1].lead),
        // A comment would swallow what follows it.
        false => format!("{}{}", pair[0].beside, new_line.as_deref().unwrap_or("\n")),
    };
    all.windows(2).map(gap).collect()
}
