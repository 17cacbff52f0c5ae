//! `gantry build --explain`: a kernel's source, with the vectoriser's remarks under their lines.

use std::fs;
use std::io::{self, Write};

use gantry_protocol::{KernelFindings, Remark};

use crate::{by, printable};

/// Up to this many lines without a remark are shown between two that have one.
const MAX_GAP: u32 = 4;

pub fn write(out: &mut impl Write, kernel: &KernelFindings) -> io::Result<()> {
    let KernelFindings { name, target, global, local, notes, remarks, .. } = kernel;
    let (name, global, local) = (printable(name), by(global), by(local));
    writeln!(out, "kernel {name}, on {target}, for {global} work-items in groups of {local}")?;
    let is_gang = |note: &&String| note.starts_with("runs ");
    let gangs: Vec<&String> = notes.iter().filter(is_gang).collect();
    for (number, gang) in (1..).zip(&gangs) {
        let region = if gangs.len() > 1 { format!("region {number} ") } else { String::new() };
        writeln!(out, "  {region}{gang}")?;
    }
    // Code with no source position, as SPIR-V often is.
    let others = distinct(notes.iter().filter(|note| !is_gang(note)));
    if remarks.is_empty() && !others.is_empty() {
        writeln!(out, "  {others}")?;
    }
    for in_file in remarks.chunk_by(|a, b| a.file == b.file) {
        write_file(out, in_file)?;
    }
    writeln!(out)
}

fn write_file(out: &mut impl Write, remarks: &[Remark]) -> io::Result<()> {
    writeln!(out, "    --> {}", printable(&remarks[0].file))?;
    // A `#line` directive may name a file that is not there. The remarks then stand alone.
    let is_file = fs::metadata(&remarks[0].file).is_ok_and(|it| it.is_file());
    let bytes = if is_file { fs::read(&remarks[0].file)? } else { Vec::new() };
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let source = |number: u32| printable(lines.get(number as usize - 1).unwrap_or(&""));

    let mut next = remarks[0].line;
    for on_line in remarks.chunk_by(|a, b| a.line == b.line) {
        let line = on_line[0].line;
        if line - next > MAX_GAP {
            writeln!(out, "  ...")?;
            next = line;
        }
        for number in next..=line {
            writeln!(out, "{}", format!("{number:>5} | {}", source(number)).trim_end())?;
        }
        let indent: String = source(line).chars().take_while(|it| it.is_whitespace()).collect();
        writeln!(out, "      | {indent}^ {}", distinct(on_line.iter().map(|remark| &remark.text)))?;
        next = line.saturating_add(1);
    }
    Ok(())
}

/// The texts in order, without the repeats that unrolling makes.
fn distinct<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for text in texts {
        if !kept.contains(&text.as_str()) {
            kept.push(text);
        }
    }
    kept.join(", ")
}
