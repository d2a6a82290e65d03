//! From recorded keys to a macro or a script.

mod lua;
mod takes;

use std::io::Write;
use std::sync::Arc;

use sessmux_core::{Error, Tape};
use sessmux_inventory::{Config, Step};

use takes::Take;

pub(crate) async fn save(tape: Tape, name: String, config: Arc<Config>) -> Result<String, Error> {
    let saved = tokio::task::spawn_blocking(move || {
        let strokes = tape.strokes().ok_or("the recording is over 16 MiB; record less")?;
        let takes = takes::cut(strokes);
        let note = match takes.iter().filter(|take| take.text.is_none()).count() {
            0 => String::new(),
            1 => "\n1 hidden answer was left out, and will be asked for".into(),
            count => format!("\n{count} hidden answers were left out, and will be asked for"),
        };
        let place = if name.ends_with(".lua") {
            as_script(&takes, &name, &config)?
        } else {
            as_macro(&takes, &name, &config)?
        };
        Ok(format!("Saved {place}{note}\n"))
    });
    saved.await.unwrap_or_else(|_| Err("stopped by a bug in sessmux".into())).map_err(Error::Failed)
}

fn as_macro(takes: &[Take], name: &str, config: &Config) -> Result<String, String> {
    // The user chooses the moment to start, so only a secret waits then.
    let step = |(index, take): (usize, &Take)| {
        let wait = take.wait.clone().filter(|_| index > 0 || take.text.is_none());
        Step::recorded(wait, take.timeout, take.text.as_deref())
    };
    let steps: Vec<_> = takes.iter().enumerate().map(step).collect();
    let path = config.add_macro(name, &steps).map_err(|error| error.to_string())?;
    Ok(format!("the macro {name} in {}", path.display()))
}

fn as_script(takes: &[Take], name: &str, config: &Config) -> Result<String, String> {
    let path = config.environment().locate(name);
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(lua::script(takes).as_bytes())?;
        file.persist_noclobber(&path).map_err(std::io::Error::from)
    };
    write().map_err(|cause| {
        format!("cannot write {}: {cause}; choose another name", path.display())
    })?;
    Ok(path.display().to_string())
}
