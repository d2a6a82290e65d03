//! One result for a command that went to several panes.

use sessmux_core::Error;
use sessmux_inventory::fold_names;

/// Their outputs, or else who failed and why. Each result comes after the label of its pane.
pub(crate) fn summary(results: Vec<(String, Result<String, String>)>) -> Result<String, Error> {
    let total = results.len();
    let (mut output, mut failures) = (String::new(), Vec::<(String, Vec<String>)>::new());
    for (label, result) in results {
        match result {
            Ok(text) if total == 1 => output = text,
            Ok(text) => output.extend(text.lines().map(|line| format!("{label}: {line}\n"))),
            Err(why) => match failures.iter_mut().find(|(known, _)| *known == why) {
                Some((_, labels)) => labels.push(label),
                None => failures.push((why, vec![label])),
            },
        }
    }
    let failed: usize = failures.iter().map(|(_, labels)| labels.len()).sum();
    let lines = failures
        .iter()
        .map(|(why, labels)| format!("{}: {why}", fold_names(labels.iter().map(String::as_str))));
    let count = (total > 1).then(|| format!("done in {} of {total} panes", total - failed));
    match failed {
        0 => Ok(output),
        _ => Err(Error::Failed(Vec::from_iter(count.into_iter().chain(lines)).join("\n"))),
    }
}
