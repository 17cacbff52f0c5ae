//! Writes the build log.
//!
//! Each entry starts with `file:line:column: severity: message`, which editors and hosts parse,
//! and shows the source line. Notes follow with the macros and includes that led there.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use gantry_cpp::{Diagnostic, Diagnostics, Loc, Position, Severity, Sources, Symbols, token_bytes};

/// The most bytes of a line that are shown on each side of a token.
const CONTEXT_BYTES: usize = 100;
/// The most steps of a macro or include trail that are shown.
const TRAIL_STEPS: usize = 6;
const MESSAGE_CHARACTERS: usize = 1000;

pub fn render(diagnostics: &Diagnostics, sources: &Sources, symbols: &Symbols) -> String {
    let mut log = Log { text: String::new(), sources, symbols };
    diagnostics.list().iter().for_each(|diagnostic| log.diagnostic(diagnostic));
    log.text
}

struct Log<'a> {
    text: String,
    sources: &'a Sources,
    symbols: &'a Symbols,
}

impl Log<'_> {
    fn diagnostic(&mut self, &Diagnostic { severity, loc, ref message }: &Diagnostic) {
        let (sources, root) = (self.sources, self.sources.root(loc));
        let label = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
            Severity::Help => "help",
        };
        self.entry(root, label, message);
        let calls = std::iter::successors(Some(loc), |&loc| Some(sources.expanded_from(loc)?.1));
        let bodies: Vec<_> =
            calls.filter_map(|loc| Some((loc, sources.expanded_from(loc)?.0))).collect();
        for (index, &(loc, name)) in bodies.iter().enumerate().rev() {
            if index < TRAIL_STEPS / 2 || bodies.len() - index <= TRAIL_STEPS / 2 {
                self.entry(
                    loc,
                    "note",
                    &format!("expanded from macro '{}'", self.symbols.text(name)),
                );
            }
        }
        if matches!(severity, Severity::Error | Severity::Warning) {
            let includes =
                std::iter::successors(Some(root), |&loc| sources.position(loc)?.included_at);
            for include in includes.skip(1).take(TRAIL_STEPS) {
                self.heading(sources.position(include), "note", "included from here");
            }
        }
    }

    fn heading(&mut self, position: Option<Position<'_>>, label: &str, message: &str) {
        let place = position.map_or("  ".into(), |it| {
            format!("{}:{}:{}: ", self.symbols.text(it.file), it.line, it.column + 1)
        });
        let line = format!("{place}{label}: {message}");
        let line = if label == "error" { line.trim_start() } else { &line };
        for character in line.chars().take(MESSAGE_CHARACTERS) {
            match character.is_control() {
                true => self.text.extend(character.escape_default()),
                false => self.text.push(character),
            }
        }
        self.text.push('\n');
    }

    fn entry(&mut self, loc: Loc, label: &str, message: &str) {
        let position = self.sources.position(loc);
        self.heading(position, label, message);
        let Some(Position { line, column, line_text, .. }) = position else { return };
        let (before, rest) = line_text.split_at(column.min(line_text.len()));
        let (token, after) = rest.split_at(token_bytes(rest).min(CONTEXT_BYTES));
        let pieces = [
            &before[before.len().saturating_sub(CONTEXT_BYTES)..],
            token,
            &after[..after.len().min(CONTEXT_BYTES)],
        ];
        let [before, token, after] = pieces.map(String::from_utf8_lossy);
        let marked = AnnotationKind::Primary.span(before.len()..before.len() + token.len());
        let snippet = Snippet::source(format!("{before}{token}{after}"))
            .line_start(line as usize)
            .annotation(marked);
        let drawn = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        for row in drawn.lines().filter(|row| row.trim() != "|") {
            _ = writeln!(self.text, " {row}");
        }
    }
}
