//! Makes a failing file test small, by cutting its text for as long as it fails alike.
//!
//! The cuts know no C beyond brackets, so most give nonsense. The front end refuses some of that,
//! and the strict interpreter the rest: a cut stands only if the kernel is still defined.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, bail};
use gantry_ult::fixture::Engine;

use crate::check::{Verdict, in_child};

/// Ways to cut a test. Each gives the texts to try, from the start of the test to its end.
const CUTS: [fn(&str) -> Vec<String>; 5] = [
    without_statements,
    without_names,
    with_smaller_launch,
    without_nesting,
    with_simpler_expressions,
];

pub fn shrink(mut text: String, engines: &[Engine]) -> Result<String> {
    let verdict = in_child(&text, engines, true)?;
    let Verdict::Failed { step, message } = &verdict else { bail!("{verdict}") };
    let engine =
        [engines.iter().copied().find(|e| e.to_string() == *step).unwrap_or(Engine::Interpreter)];
    let fails_alike = |text: &str| -> Result<bool> {
        let Verdict::Failed { message: new, .. } = in_child(text, &engine, false)? else {
            return Ok(false);
        };
        let is_valid = || {
            in_child(text, &[Engine::Interpreter], true).map(|v| !matches!(v, Verdict::Invalid(_)))
        };
        Ok(symptom(&new) == symptom(message) && is_valid()?)
    };
    loop {
        let before = text.clone();
        for cut in CUTS {
            // Going backwards removes uses before what they use, and leaves earlier cuts in place.
            let mut candidates = cut(&text);
            while let Some(candidate) = candidates.pop() {
                if candidate.len() <= text.len() && candidate != text && fails_alike(&candidate)? {
                    text = candidate;
                    let untried = candidates.len();
                    candidates = cut(&text);
                    candidates.truncate(untried);
                }
            }
        }
        if text == before {
            eprintln!("{}", in_child(&text, &engine, false)?);
            return Ok(text);
        }
    }
}

/// The start of a message, which tells faults apart. All wrong results are alike.
fn symptom(message: &str) -> &str {
    if message.contains("numbers differ") {
        ""
    } else {
        &message[..message.floor_char_boundary(60)]
    }
}

/// The lines of the statement that starts at each line, with any `else`.
fn statements(lines: &[&str]) -> Vec<Range<usize>> {
    let statement = |start: usize| {
        let mut depth = 0;
        let length = lines[start..].iter().position(|line| {
            depth += i32::from(line.ends_with('{')) - i32::from(line.trim_start().starts_with('}'));
            depth <= 0
        });
        let is_code = !matches!(lines[start].trim_start().as_bytes(), [] | [b'}' | b'/', ..]);
        length.filter(|_| is_code).map(|length| start..start + length + 1)
    };
    (0..lines.len()).filter_map(statement).collect()
}

fn keeping(lines: &[&str], keep: impl Fn(usize) -> bool) -> String {
    (0..lines.len())
        .filter(|&index| keep(index))
        .map(|index| format!("{}\n", lines[index]))
        .collect()
}

fn without_statements(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().collect();
    let mut statements = statements(&lines);
    // A block is tried before what is in it.
    statements.sort_by_key(|statement| statement.end);
    statements.iter().map(|cut| keeping(&lines, |index| !cut.contains(&index))).collect()
}

/// Puts the statements of a block in its place.
fn without_nesting(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().collect();
    let blocks = statements(&lines).into_iter().filter(|statement| statement.len() > 1);
    let unwrap = |block: Range<usize>| {
        let indent = lines[block.start].len() - lines[block.start].trim_start().len();
        let is_brace =
            |index: usize| lines[index].get(indent..).is_some_and(|rest| rest.starts_with('}'));
        keeping(&lines, |index| {
            index != block.start && !(block.contains(&index) && is_brace(index))
        })
    };
    blocks.map(unwrap).collect()
}

fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Drops an argument from the `run:` line, with every statement that names it.
fn without_names(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().collect();
    let (statements, fields) = (statements(&lines), launch_fields(text));
    let without = |field: &&str| {
        let name = field.split(|character| !is_name_part(character)).next();
        let names_it = |line: &str| {
            line.split(|character| !is_name_part(character)).any(|word| Some(word) == name)
        };
        let cut = statements.iter().filter(|statement| names_it(lines[statement.start]));
        let cut: BTreeSet<_> = cut.flat_map(Range::clone).collect();
        keeping(&lines, |index| !cut.contains(&index)).replace(&format!(" {field}"), "")
    };
    fields.iter().map(without).collect()
}

fn launch_fields(text: &str) -> Vec<&str> {
    text.lines()
        .filter_map(|line| line.strip_prefix("// run:"))
        .flat_map(str::split_whitespace)
        .collect()
}

fn with_smaller_launch(text: &str) -> Vec<String> {
    let sizes = |key| launch_fields(text).into_iter().find_map(|field| field.strip_prefix(key));
    let Some(global) = sizes("global=") else { return Vec::new() };
    let parse =
        |sizes: &str| sizes.split(',').filter_map(|size| size.parse().ok()).collect::<Vec<usize>>();
    let (whole, local) = (parse(global), parse(sizes("local=").unwrap_or("1,1,1")));
    let halved = |d: usize| {
        let mut sizes = whole.clone();
        sizes[d] = (sizes[d] / 2).next_multiple_of(local[d]).clamp(1, sizes[d]);
        let sizes: Vec<_> = sizes.iter().map(usize::to_string).collect();
        text.replace(&format!("global={global}"), &format!("global={}", sizes.join(",")))
    };
    (0..whole.len()).map(halved).collect()
}

/// Replaces a call, an element or a parenthesised expression by a constant or by one inside it.
fn with_simpler_expressions(text: &str) -> Vec<String> {
    let mut candidates = Vec::new();
    // For each open bracket: where its expression starts, and the expressions directly inside.
    let mut open: Vec<(usize, Vec<Range<usize>>)> = Vec::new();
    let code = &text[..text.find("// run:").unwrap_or(text.len())];
    for (at, character) in code.char_indices() {
        if matches!(character, '(' | '[') {
            open.push((code[..at].trim_end_matches(is_name_part).len(), Vec::new()));
        } else if let Some((start, inner)) = open.pop_if(|_| matches!(character, ')' | ']')) {
            let is_cast = |range: &Range<usize>| {
                code[range.clone()].starts_with('(')
                    && code[range.start + 1..range.end - 1].chars().all(is_name_part)
            };
            let whole = start..at + 1;
            if !is_cast(&whole) {
                let parts = inner.iter().map(|part| &code[part.clone()]).chain(["(1)"]);
                candidates.extend(
                    parts.map(|part| format!("{}{part}{}", &text[..start], &text[at + 1..])),
                );
                open.last_mut().into_iter().for_each(|outer| outer.1.push(whole.clone()));
            }
        }
    }
    candidates
}
