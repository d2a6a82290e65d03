//! Any files in `~/.ssh` give safe hosts or a printable error, and the same with CRLF and a BOM.

#![no_main]

use libfuzzer_sys::Corpus;
use sessmux_fuzz::{Home, as_saved_on_windows, assert_plain_word, assert_printable, unpack};
use sessmux_inventory::{Host, Purpose, Selection};

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus {
    run(input).map_or(Corpus::Reject, Corpus::from)
});

fn run(input: &[u8]) -> Option<()> {
    let files = unpack(input)?;
    let text = String::from_utf8_lossy(input).to_ascii_lowercase().replace(['"', '\''], "");
    // Without these an `Include` cannot leave its folder.
    if text.lines().any(|line| line.contains("include") && line.contains(['/', '~', '$', '%']))
        || files.iter().any(|(name, _)| name.contains(char::is_control))
    {
        return None;
    }
    // Only connecting runs a `Match exec`.
    let purpose = if text.contains("exec") { Purpose::List } else { Purpose::Connect };
    let home = Home::default();
    let [plain, windows] = [<[u8]>::to_vec, as_saved_on_windows].map(|save| {
        for (name, content) in &files {
            home.write(&format!(".ssh/{name}"), &save(content)).ok()?;
        }
        Some([&[][..], &["web1".to_owned()]].map(|names| select(&home, names, purpose)))
    });
    assert_eq!(plain?, windows?);
    Some(())
}

fn select(home: &Home, names: &[String], purpose: Purpose) -> Result<Vec<Host>, String> {
    let selected = home.config().select(&Selection::new(names).purpose(purpose));
    let selected = selected.map_err(|it| it.to_string()).inspect_err(|it| assert_printable(it))?;
    selected.warnings.iter().for_each(|warning| assert_printable(warning));
    selected.hosts.iter().for_each(assert_safe);
    Ok(selected.hosts)
}

fn assert_safe(host: &Host) {
    assert_plain_word(&host.address);
    assert!(!host.user.contains(char::is_control));
    host.via.iter().for_each(|hop| assert_safe(hop));
}
