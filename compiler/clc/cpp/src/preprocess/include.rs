//! Finding and opening headers.
//!
//! A name is tried among the embedded headers, then beside the including file if it is in quotes,
//! then in each `-I` directory, and last in the working directory.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::Preprocessor;
use super::directive::Failure;
use crate::source::Text;
use crate::{Kind, Loc, Token, limits, spell};

pub enum Found {
    /// An index into the embedded headers.
    Embedded(usize),
    /// The file's size.
    File(u64),
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// Resolves `.` and `..` without looking at the file system.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components().filter(|&component| component != Component::CurDir) {
        if component == Component::ParentDir && tidied.file_name().is_some() {
            tidied.pop();
        } else {
            tidied.push(component);
        }
    }
    tidied
}

impl Preprocessor {
    pub(super) fn include(&mut self, directive: Loc, line: &[Token]) -> Result<(), Failure> {
        let loc = line.first().map_or(directive, |first| first.loc);
        let (name, quoted) = self.header_name(loc, line)?;
        let Some((path, found)) = self.find_header(&name, quoted) else {
            self.fatal(loc, format!("'{}' file not found", String::from_utf8_lossy(&name)));
            return Ok(());
        };
        if !self.included_once.is_empty() && self.included_once.contains(&identity(&path)) {
            return Ok(());
        }
        if self.files.len() > limits::INCLUDE_DEPTH {
            self.fatal(loc, format!("#include is nested more than {} deep", limits::INCLUDE_DEPTH));
        } else if self.sources.file_count() > limits::INCLUSIONS {
            self.fatal(loc, format!("more than {} files are included", limits::INCLUSIONS));
        } else if let Some(text) = self.load(&path, found, loc) {
            self.push_file(path.clone().as_os_str().as_bytes(), text, Some(path), Some(loc));
        }
        Ok(())
    }

    /// The name, and whether it is in quotes.
    pub(super) fn header_name(
        &mut self,
        loc: Loc,
        line: &[Token],
    ) -> Result<(Vec<u8>, bool), Failure> {
        let is_literal =
            line.first().is_some_and(|it| matches!(it.kind, Kind::String | Kind::Less));
        let line = if is_literal { line.to_vec() } else { self.expand_all(line) };
        let close = line.iter().position(|token| token.kind == Kind::Greater);
        match (line.first(), close) {
            (Some(string), _) if string.kind == Kind::String => {
                let text = &self.symbols[string.symbol];
                Ok((text[1..text.len() - 1].to_vec(), true))
            }
            (Some(open), Some(close)) if open.kind == Kind::Less => {
                Ok((spell(&line[1..close], &self.symbols), false))
            }
            _ => Err((loc, "expected \"FILENAME\" or <FILENAME>".into())),
        }
    }

    pub(super) fn find_header(&self, name: &[u8], quoted: bool) -> Option<(PathBuf, Found)> {
        let (config, name) = (self.config.as_ref()?, as_path(name));
        let embedded = |path: &Path| {
            let wanted = tidy(path);
            let index = config.headers.iter().position(|it| tidy(as_path(&it.name)) == wanted)?;
            Some((wanted, Found::Embedded(index)))
        };
        let on_disk = |path: PathBuf| {
            let is_text =
                |metadata: &Metadata| metadata.is_file() || metadata.file_type().is_fifo();
            let size = path.metadata().ok().filter(is_text)?.len();
            Some((path, Found::File(size)))
        };
        let includer = self.files.last().and_then(|file| file.path.as_deref()?.parent());
        let beside = includer.filter(|_| quoted).map(|directory| directory.join(name));
        (beside.as_deref().and_then(embedded))
            .or_else(|| embedded(name))
            .or_else(|| on_disk(beside?))
            .or_else(|| config.include_dirs.iter().find_map(|dir| on_disk(dir.join(name))))
            .or_else(|| on_disk(name.into()))
    }

    fn load(&mut self, path: &Path, found: Found, loc: Loc) -> Option<Arc<Text>> {
        let size = match found {
            Found::Embedded(index) => self.config.as_ref()?.headers[index].text.len() as u64,
            Found::File(size) => size,
        };
        if !self.has_room_for(size, loc) {
            return None;
        }
        if let Some(text) = self.loaded.get(path) {
            return Some(text.clone());
        }
        let text = match found {
            Found::Embedded(index) => Ok(Text::new(&self.config.as_ref()?.headers[index].text)),
            Found::File(_) => match read_bounded(path) {
                Ok(bytes) if !self.has_room_for(bytes.len() as u64, loc) => return None,
                bytes => bytes.map(|bytes| Text::new(&bytes)),
            },
        };
        let failed = |error| self.fatal(loc, format!("cannot read '{}': {error}", path.display()));
        let text = Arc::new(text.map_err(failed).ok()?);
        self.loaded.insert(path.into(), text.clone());
        Some(text)
    }

    pub(super) fn include_only_once(&mut self) {
        let path = self.files.last().and_then(|file| file.path.as_deref());
        self.included_once.extend(path.map(identity));
    }
}

/// Stops just past the limit on source, because a pipe has no size and could be endless.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// One path for all the ways to name a file.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
