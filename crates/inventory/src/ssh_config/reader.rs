//! Reads the files, following `Include`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glob::Pattern;

use super::condition::{self, Condition};
use super::line::Line;
use super::{SshConfig, Tokens, keywords};
use crate::{Environment, Error, Origin, file, names, nearest};

/// The same as OpenSSH's.
const DEPTH_LIMIT: usize = 16;
/// Files that include each other many times could grow without end within the depth limit.
const FILE_LIMIT: usize = 20_000;
const TOTAL_SIZE_LIMIT: usize = 64 << 20;
const WARNING_LIMIT: usize = 100;

pub(super) fn read(environment: &Environment) -> Result<SshConfig, Error> {
    let mut reader = Reader {
        config: SshConfig::default(),
        environment,
        base: PathBuf::new(),
        is_users: true,
        ignored: Vec::new(),
        files: 0,
        bytes: 0,
    };
    if let Some(home) = environment.home() {
        reader.base = environment.folder().join(home).join(".ssh");
        reader.read_file(&reader.base.join("config"), None, 0)?;
    }
    let named = environment.get_os("SESSMUX_SYSTEM_SSH_CONFIG").filter(|path| !path.is_empty());
    let system = environment.folder().join(named.unwrap_or("/etc/ssh/ssh_config".as_ref()));
    reader.base = system.parent().unwrap_or(&system).into();
    reader.is_users = false;
    reader.read_file(&system, None, 0)?;
    reader.config.warnings.truncate(WARNING_LIMIT);
    Ok(reader.config)
}

struct Reader<'a> {
    config: SshConfig,
    environment: &'a Environment,
    /// Where a relative `Include` starts, whichever file it is in.
    base: PathBuf,
    is_users: bool,
    /// The lists of `IgnoreUnknown`.
    ignored: Vec<String>,
    files: usize,
    bytes: usize,
}

impl Reader<'_> {
    fn read_file(&mut self, path: &Path, parent: Option<usize>, depth: usize) -> Result<(), Error> {
        let Some(metadata) = file::find(path)?.filter(|it| !it.is_dir()) else { return Ok(()) };
        if self.is_users {
            file::check_trust(path, &metadata, None)?;
        }
        let bytes = file::read(path)?;
        (self.files, self.bytes) = (self.files + 1, self.bytes + bytes.len());
        let path = Arc::<Path>::from(path);
        // `block` is the latest Host or Match. Its lines go to `open`, until an Include intervenes.
        let (mut block, mut open) = (parent, None);
        // A comment in another encoding is no reason to fail.
        for (text, line) in String::from_utf8_lossy(&bytes).lines().zip(1..) {
            let origin = Origin::File { path: path.clone(), line };
            let Some(line) = self.parse_line(text, origin)? else { continue };
            match line.keyword.as_str() {
                "Host" | "Match" => {
                    block = Some(self.start_block(&line, parent)?);
                    open = block;
                }
                "Include" if !Tokens::depend_on_host(&line.raw) => {
                    self.include(&line, block, depth + 1)?;
                    open = None;
                }
                _ => {
                    let index =
                        *open.get_or_insert_with(|| self.config.push(block, Condition::Always));
                    self.config.sections[index].lines.push(line);
                }
            }
        }
        Ok(())
    }

    fn parse_line(&mut self, text: &str, origin: Origin) -> Result<Option<Line>, Error> {
        let Some(mut line) = Line::parse(text, origin)? else { return Ok(None) };
        let Some(keyword) = keywords::recognise(&line.keyword) else {
            return self.unknown_keyword(&line).map(|()| None);
        };
        line.keyword = keyword.into();
        if line.words.is_empty() {
            return Err(line.error("it has no value; add one"));
        }
        if keyword == "IgnoreUnknown" {
            self.ignored.push(line.word()?.to_ascii_lowercase());
        }
        Ok(Some(line))
    }

    /// A newer OpenSSH may know it, so this only warns, unless skipping it could change the route.
    fn unknown_keyword(&mut self, Line { keyword, origin, .. }: &Line) -> Result<(), Error> {
        let lower = keyword.to_ascii_lowercase();
        if self.ignored.iter().any(|list| condition::matches(list.split(','), &lower)) {
            return Ok(());
        }
        // Text pasted from a web page has no-break spaces, which can hide any keyword.
        if !keyword.is_ascii() {
            return Err(
                origin.error(format!("the keyword {keyword:?} is not ASCII; type the line again"))
            );
        }
        if let Some(meant) = keywords::misspelt_routing(keyword) {
            return Err(
                origin.error(format!("unknown keyword {keyword:?}; did you mean {meant:?}?"))
            );
        }
        if self.config.warnings.len() < WARNING_LIMIT {
            let near = nearest(keyword, keywords::all());
            let advice = near.map(|near| format!("; did you mean {near:?}?")).unwrap_or_default();
            self.config
                .warnings
                .push(format!("{origin}: the unknown keyword {keyword:?} is ignored{advice}"));
        }
        Ok(())
    }

    fn start_block(&mut self, line: &Line, parent: Option<usize>) -> Result<usize, Error> {
        if line.keyword == "Match" {
            let condition = Condition::parse_match(line, &mut self.config.warnings)?;
            self.config.wants_final_pass |= condition.requests_final_pass();
            return Ok(self.config.push(parent, condition));
        }
        let index = self.config.push(parent, Condition::parse_host(line));
        let is_plain = self.config.sections[index].condition.only_names().is_some();
        for name in
            line.words.iter().filter(|name| self.is_users && names::check_host(name).is_ok())
        {
            // A name whose block can never apply would be dialled without its settings.
            if self.config.conditions(index).skip(is_plain.into()).all(|it| it.admits(name)) {
                self.config.definitions.entry(name.clone()).or_insert_with(|| line.origin.clone());
            }
        }
        Ok(index)
    }

    fn include(&mut self, line: &Line, parent: Option<usize>, depth: usize) -> Result<(), Error> {
        for word in &line.words {
            for path in self.glob(word).map_err(|message| line.error(message))? {
                if depth > DEPTH_LIMIT {
                    return Err(line.error(format!(
                        "files nest over {DEPTH_LIMIT} deep; check whether one includes itself"
                    )));
                }
                if self.files >= FILE_LIMIT || self.bytes > TOTAL_SIZE_LIMIT {
                    let size = TOTAL_SIZE_LIMIT >> 20;
                    return Err(line.error(format!(
                        "that makes over {FILE_LIMIT} files or {size} MiB; include fewer"
                    )));
                }
                self.read_file(&path, parent, depth)?;
            }
        }
        Ok(())
    }

    fn glob(&self, word: &str) -> Result<Vec<PathBuf>, String> {
        let (home, rest) = file::split_home(word, self.environment)?;
        let mut rest = Tokens::without_host(self.environment).expand_path(rest)?;
        // To ssh, two stars are no more than one.
        while rest.contains("**") {
            rest = rest.replace("**", "*");
        }
        let base = home.as_ref().unwrap_or(&self.base);
        if !rest.contains(['*', '?', '[']) {
            return Ok(vec![base.join(rest)]);
        }
        let base = base.to_str().ok_or("the folder's name is not UTF-8; name the files in full")?;
        let pattern = Path::new(&Pattern::escape(base)).join(rest);
        let found = glob::glob(&pattern.to_string_lossy())
            .map_err(|error| format!("{word:?} is not a valid glob ({}); correct it", error.msg))?;
        let mut paths = found
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| format!("{error}; check its permissions"))?;
        paths.retain(|path| !is_hidden_from(&pattern, path));
        paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        Ok(paths)
    }
}

/// Whether a wildcard stood for a leading dot. The glob crate's option for this also drops the
/// names whose dot the pattern spells out, and panics on names that are not UTF-8.
fn is_hidden_from(pattern: &Path, path: &Path) -> bool {
    let is_dotted = |part: &OsStr| part.as_encoded_bytes().starts_with(b".");
    path.iter()
        .rev()
        .zip(pattern.iter().rev())
        .any(|(name, part)| is_dotted(name) && !is_dotted(part))
}
