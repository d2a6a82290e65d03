//! The text of a script.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, StdLib};
use sessmux_core::Error;
use sessmux_secrets::Environment;

use super::api::describe;

const SIZE_LIMIT: usize = 16 << 20;

/// A Lua script whose syntax is sound.
#[derive(Debug)]
pub struct Script {
    /// Its path as it was typed.
    pub(super) name: String,
    /// Where `require` looks.
    pub(super) folder: PathBuf,
    text: Vec<u8>,
}

impl Script {
    /// Reads and checks it. A relative path starts at the folder of `environment`. This blocks.
    pub fn load(path: &Path, environment: &Environment) -> Result<Self, Error> {
        Self::read(path, environment).map_err(Error::Usage)
    }

    fn read(path: &Path, environment: &Environment) -> Result<Self, String> {
        let (name, path) = (path.display().to_string(), environment.folder().join(path));
        let mut text = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut text))
            .map_err(|cause| format!("cannot read the script {name}: {cause}"))?;
        if text.len() > SIZE_LIMIT {
            return Err(format!("{name} is over {} MiB; is it a script?", SIZE_LIMIT >> 20));
        }
        if text.starts_with("\u{feff}".as_bytes()) {
            text.drain(..3);
        }
        if text.starts_with(b"#") {
            // Its line break stays, so that line numbers hold.
            text.drain(..memchr::memchr(b'\n', &text).unwrap_or(text.len()));
        }
        if text.starts_with(b"\x1b") {
            return Err(format!("{name} is compiled; run its source"));
        }
        let mut folder = path.canonicalize().unwrap_or(path);
        folder.pop();
        let script = Self { name, folder, text };
        Lua::new_with(StdLib::NONE, Default::default())
            .and_then(|lua| script.compile(&lua).map(drop))
            .map_err(|error| describe(&error))?;
        Ok(script)
    }

    pub(super) fn compile(&self, lua: &Lua) -> mlua::Result<Function> {
        let chunk = lua.load(&self.text[..]).set_name(format!("@{}", self.name));
        chunk.set_mode(ChunkMode::Text).into_function()
    }
}
