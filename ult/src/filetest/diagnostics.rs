//! Checks a build log against `error:` and `warning:` directives.

use anyhow::{Result, bail};

use super::Directive;

const SEVERITIES: [&str; 2] = ["error", "warning"];

struct Diagnostic<'l> {
    severity: &'static str,
    line: Option<u32>,
    message: &'l str,
}

/// Each diagnostic must be expected, and each expected one must occur.
pub fn check(log: &str, directives: &[Directive<'_>]) -> Result<()> {
    let mut found = diagnostics(log);
    for wanted in directives.iter().filter(|directive| SEVERITIES.contains(&directive.key)) {
        let fits = |diagnostic: &Diagnostic<'_>| {
            diagnostic.severity == wanted.key
                && diagnostic.message.contains(wanted.value)
                && (!wanted.trails_code || diagnostic.line == Some(wanted.line))
        };
        match found.iter().position(fits) {
            Some(index) => _ = found.remove(index),
            None => {
                bail!("line {}: no {} says `{}`:\n{log}", wanted.line, wanted.key, wanted.value)
            }
        }
    }
    match found.first() {
        Some(spare) => bail!("unexpected {} `{}`:\n{log}", spare.severity, spare.message),
        None => Ok(()),
    }
}

/// Reads the lines of the form `file:line:column: severity: message`. The place is optional.
fn diagnostics(log: &str) -> Vec<Diagnostic<'_>> {
    let read = |text| {
        SEVERITIES.into_iter().find_map(|severity| {
            let (place, message) = str::split_once(text, &format!("{severity}: "))?;
            let line = place.rsplit(':').nth(2).and_then(|line| line.parse().ok());
            (place.is_empty() || line.is_some()).then_some(Diagnostic { severity, line, message })
        })
    };
    log.lines().filter_map(read).collect()
}
