//! Any source gives a config that passes `check`, or a printable error. The kind is the one that
//! the first file's path mentions.

#![no_main]

use std::path::Path;

use libfuzzer_sys::Corpus;
use sessmux_fuzz::{Home, as_saved_on_windows, assert_plain_word, assert_printable, unpack};
use sessmux_inventory::{Import, PreparedImport, Protocol};
use sessmux_secrets::Secret;

/// Deep enough that the readers which look in the folders above stay in the home.
const FOLDER: &str = "from/another/program";

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus {
    run(input).map_or(Corpus::Reject, Corpus::from)
});

fn run(input: &[u8]) -> Option<()> {
    let files = unpack(input).filter(|files| files.iter().all(is_wanted))?;
    let first = files.first()?.0;
    let kind = Import::kinds().find(|kind| first.contains(kind))?;
    let holds_all = |it: &&Path| files.iter().all(|(path, _)| Path::new(path).starts_with(it));
    let source = Path::new(FOLDER).join(Path::new(first).ancestors().find(holds_all)?);
    let (home, mut import) = (Home::default(), Import::new(kind, &source));
    let save = |convert: fn(&[u8]) -> Vec<u8>| {
        let write = |(path, content): &(_, &[u8])| {
            home.write(&format!("{FOLDER}/{path}"), &convert(content))
        };
        files.iter().try_for_each(write).ok()
    };
    save(<[u8]>::to_vec)?;
    // Decrypting is slow, so few inputs do it. The vault and SecureCRT's salted keys take seconds.
    if input.len().is_multiple_of(8) && memchr::memmem::find(input, b"03:").is_none() {
        import.secrets = Some(home.path("new.kdbx"));
    }
    let Some(prepared) = prepare(&import, &home) else { return Some(()) };
    match input.len() % 8 {
        0 => {}
        1 | 2 => {
            save(as_saved_on_windows)?;
            let windows = prepare(&import, &home).expect("CRLF and a BOM do no harm");
            assert_eq!(prepared.text(), windows.text());
        }
        3 | 4 => {
            write_and_check(&prepared, &home);
            let again = prepare(&import, &home).expect("it can be imported again");
            assert_eq!(prepared.text(), again.text());
        }
        _ => write_and_check(&prepared, &home),
    }
    Some(())
}

/// ClusterSSH's config could name files outside the home, and mRemoteNG's may ask for minutes of
/// key rounds.
fn is_wanted((path, content): &(&str, &[u8])) -> bool {
    let names_files = path.ends_with("config") || path.ends_with("csshrc");
    let text = String::from_utf8_lossy(content);
    let is_slow = |rest: &str| rest.chars().take(8).filter(char::is_ascii_digit).count() > 4;
    !(path.contains(char::is_control)
        || names_files && text.contains('/')
        || text.split("KdfIterations").skip(1).any(is_slow))
}

fn prepare(import: &Import, home: &Home) -> Option<PreparedImport> {
    // Those of the encrypted samples.
    let password = if import.kind == "mremoteng" { "sésame" } else { "sesame" };
    let prepared = import.prepare(&home.environment, &|_| Some(Secret::new(password.into())));
    let prepared = prepared.inspect_err(|error| assert_printable(&error.to_string())).ok()?;
    assert_printable(&prepared.report().fitted(false, 80));
    assert_printable(prepared.text());
    Some(prepared)
}

fn write_and_check(prepared: &PreparedImport, home: &Home) {
    // Checked first, because `check` would run the command of a live source.
    let table: toml::Table = prepared.text().parse().unwrap();
    let is_usual = |key: &String| ["hosts", "groups", "macros", "vaults"].contains(&&**key);
    assert!(table.keys().all(is_usual), "{}", prepared.text());
    prepared.write(None).unwrap();
    let checked = home.config().check();
    for host in checked.unwrap_or_else(|error| panic!("{error}\n{}", prepared.text())).hosts {
        if matches!(host.protocol, Protocol::Ssh | Protocol::Telnet | Protocol::Tcp) {
            assert_plain_word(&host.address);
        }
    }
}
