//! Ciphers as users name them.

use sessmux_core::Error;

const RETIRED: [&str; 3] = ["arcfour", "blowfish", "cast128"];

pub(super) fn short(name: &str) -> &str {
    name.trim_end_matches("@openssh.com")
}

/// These are measured only where they are wanted, and never advised.
pub(super) fn is_old(name: &str) -> bool {
    name.ends_with("-cbc")
}

pub(super) fn refuse_retired(names: &[String]) -> Result<(), Error> {
    let is_retired = |name: &&String| RETIRED.iter().any(|it| name.to_lowercase().starts_with(it));
    names.iter().find(is_retired).map_or(Ok(()), |name| {
        Err(Error::Usage(format!(
            "{name} cannot be measured: arcfour, blowfish and cast128 are weak, have left OpenSSH \
             and are not in sessmux. Older benchmarks favour them, but AES in hardware is faster; \
             try aes128-gcm"
        )))
    })
}

/// The full names, each once.
pub(super) fn find(names: &[String], common: &[&'static str]) -> Result<Vec<&'static str>, Error> {
    let mut found = Vec::new();
    for name in names {
        let wanted = name.trim().to_lowercase();
        let Some(&full) = common.iter().find(|it| short(it) == short(&wanted)) else {
            let common = Vec::from_iter(common.iter().map(|it| short(it))).join(", ");
            return Err(Error::Usage(format!(
                "{name} is no cipher of both ends; they have {common}"
            )));
        };
        if !found.contains(&full) {
            found.push(full);
        }
    }
    Ok(found)
}
