//! File tests: OpenCL C or IR whose comments say what must hold of it.
//!
//! `ult/filetests/README.md` gives the syntax.

mod diagnostics;
mod ir;
mod launch;
mod source;
mod values;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};

pub use launch::{Launch, Results};

/// The `.cl` and `.ir` files under a folder, in order.
pub fn discover(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(discover(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "cl" || extension == "ir") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// The `Given…When…Then…` on a test's first line.
pub fn title(text: &str) -> Option<&str> {
    let title = text.lines().next()?.strip_prefix("//")?.trim();
    let (_, outcome) = title.strip_prefix("Given")?.split_once("When")?;
    outcome.contains("Then").then_some(title)
}

pub fn run(path: &Path) -> Result<()> {
    let text = fs::read_to_string(path)?;
    title(&text).context("the first line must be `// Given…When…Then…`")?;
    if path.extension().is_some_and(|extension| extension == "ir") {
        ir::run(&text)
    } else {
        source::run(&text, path.parent().context("a file is in a folder")?)
    }
}

/// A comment of the form `// key: value`, where the key is one lower-case word.
#[derive(Clone, Copy)]
struct Directive<'t> {
    line: u32,
    /// Whether code stands before it on its line.
    trails_code: bool,
    key: &'t str,
    value: &'t str,
}

/// Cuts a line into its code and its directives, each of which starts with `// `.
fn split_line(text: &str, line: u32) -> (&str, Vec<Directive<'_>>) {
    let (mut code, mut directives) = (text, Vec::new());
    while let Some((before, comment)) = code.rsplit_once("// ") {
        let is_key = |key: &str| key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        let Some((key, value)) = comment.split_once(':').filter(|(key, _)| is_key(key)) else {
            break;
        };
        directives.insert(0, Directive { line, trails_code: false, key, value: value.trim() });
        code = before;
    }
    directives.iter_mut().for_each(|directive| directive.trails_code = !code.trim().is_empty());
    (code, directives)
}

/// The text without its directives, which a build log would quote, and the directives.
fn split_directives<'t>(text: &'t str, known: &[&str]) -> Result<(String, Vec<Directive<'t>>)> {
    let (code, directives): (Vec<_>, Vec<_>) =
        text.lines().zip(1..).map(|(text, line)| split_line(text, line)).unzip();
    let directives = directives.concat();
    if let Some(Directive { line, key, .. }) = directives.iter().find(|d| !known.contains(&d.key)) {
        bail!("line {line}: `{key}:` is none of {known:?}");
    }
    Ok((code.join("\n") + "\n", directives))
}

fn with_key<'t>(all: &[Directive<'t>], key: &str) -> impl Iterator<Item = Directive<'t>> {
    all.iter().copied().filter(move |directive| directive.key == key)
}

/// Whether `pattern`, in which `*` stands for any text, matches within a line.
fn matches(line: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

/// Cuts at white space outside square brackets.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut in_list = false;
    let separates = move |character: char| {
        in_list = character == '[' || in_list && character != ']';
        character.is_whitespace() && !in_list
    };
    text.split(separates).filter(|word| !word.is_empty())
}
