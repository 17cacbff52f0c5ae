//! File tests in IR, which run passes on their last function.

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use gantry_ir::interpret::{Interpreter, Memory, Settings};
use gantry_ir::{FuncId, Function, Module, Type, verify, verify_module};
use gantry_passes::scalar::{self, Effort, FlattenCache};
use gantry_passes::{Facts, legalize};

use super::values::{Element, Pattern};
use super::{Directive, matches, split_directives, with_key, words};

const KEYS: &[&str] = &["passes", "check", "check-not", "check-count", "call", "invalid"];

pub fn run(text: &str) -> Result<()> {
    let (text, directives) = split_directives(text, KEYS)?;
    ensure!(
        directives.iter().any(|directive| directive.key != "passes"),
        "the test checks nothing"
    );
    let before: Module = text.parse()?;
    if let Some(invalid) = with_key(&directives, "invalid").next() {
        let error = verify_module(&before).err().context("the verifier accepts the code")?;
        ensure!(error.to_string().contains(invalid.value), "the verifier says: {error}");
        return Ok(());
    }
    verify_module(&before)?;

    let id = before.functions.keys().next_back().context("there is no function")?;
    let mut after = before.clone();
    let func = &mut after.functions[id];
    for pass in with_key(&directives, "passes").flat_map(|passes| words(passes.value)) {
        run_pass(pass, func, &before, id)?;
        verify(func).with_context(|| format!("after `{pass}`:\n{func}"))?;
    }
    let output = func.to_string();
    let checked = check_text(&output, &directives).and_then(|()| {
        with_key(&directives, "call").try_for_each(|call| {
            check_call(call.value, [&before, &after], id)
                .with_context(|| format!("line {}", call.line))
        })
    });
    checked.with_context(|| format!("the output is:\n{output}"))
}

/// `module` holds the function as the test gives it, under `id`.
fn run_pass(pass: &str, func: &mut Function, module: &Module, id: FuncId) -> Result<()> {
    let args = module.kernels.first().map_or(&[][..], |kernel| &kernel.args);
    let mut facts = Facts { args, ..Facts::none(module) };
    let (name, parameter) = pass.split_once('=').unwrap_or((pass, ""));
    facts.disjoint_buffers = parameter == "disjoint";
    let effort = if parameter == "quick" { Effort::Quick } else { Effort::Full };
    match name {
        "flatten" => *func = scalar::flatten(module, id, &FlattenCache::new(module))?,
        "simplify" => scalar::simplify(func, &facts),
        "canonicalize_loops" => scalar::canonicalize_loops(func),
        "optimize_item" => scalar::optimize_item(func, &facts, effort),
        "optimize_packets" => scalar::optimize_packets(func, &facts, effort),
        "pack_narrow_values" => scalar::pack_narrow_values(func, &facts),
        "legalize" => *func = legalize(func, parameter.parse()?),
        _ => bail!("there is no pass `{name}`"),
    }
    Ok(())
}

fn check_text(output: &str, directives: &[Directive<'_>]) -> Result<()> {
    // The first line holds the function's name, which could match anything.
    let body = || output.lines().skip(1);
    let mut unread = body();
    for &Directive { line, key, value, .. } in directives {
        let count = |pattern| body().filter(|text| matches(text, pattern)).count();
        let holds = match key {
            "check" => unread.any(|text| matches(text, value)),
            "check-not" => count(value) == 0,
            "check-count" => {
                let (wanted, pattern) = value.split_once(' ').context("give a count and a text")?;
                count(pattern) == wanted.parse::<usize>()?
            }
            _ => true,
        };
        ensure!(holds, "line {line}: `{key}: {value}` does not hold");
    }
    Ok(())
}

/// Checks `ARGUMENTS` or `ARGUMENTS -> RESULT`, before and after the passes.
fn check_call(text: &str, modules: [&Module; 2], id: FuncId) -> Result<()> {
    let (args, result) = text.split_once("->").unwrap_or((text, ""));
    let element = Element { ty: modules[0].functions[id].result.lane(), signed: true };
    let wanted = element.parse(result.trim(), &mut Rng::with_seed(0))?;
    let (result_before, memory_before) = call(args, modules[0], id).context("before the passes")?;
    let (result_after, memory_after) = call(args, modules[1], id).context("after the passes")?;
    if !wanted.is_empty() {
        element.compare(&result_before, &wanted).context("in the result before the passes")?;
    }
    element.compare(&result_after, &result_before).context("in the result after the passes")?;
    ensure!(memory_after == memory_before, "memory is {memory_after:?}, not {memory_before:?}");
    Ok(())
}

/// Gives the result, and the contents of each buffer.
fn call(args: &str, module: &Module, id: FuncId) -> Result<(Pattern, Vec<Vec<u8>>)> {
    let func = &module.functions[id];
    ensure!(words(args).count() == func.params().len(), "give each parameter an argument");
    let (mut memory, mut random) = (Memory::new(module), Rng::with_seed(0));
    let (mut lanes, mut buffers) = (Vec::new(), Vec::new());
    for (word, &param) in words(args).zip(func.params()) {
        let ty: Type = func.ty(param);
        let buffer = word.split_once('[').and_then(|(name, list)| Some((Element::of(name)?, list)));
        let given: Vec<u64> = if let Some((element, list)) = buffer {
            buffers.push(memory.allocate(element.encode(&element.parse(list, &mut random)?)));
            buffers.last().copied().into_iter().collect()
        } else {
            let element = Element { ty: ty.lane(), signed: true };
            element.parse(word, &mut random)?.into_iter().flatten().collect()
        };
        ensure!(given.len() == usize::from(ty.lanes), "`{word}` is no {ty}");
        lanes.push(given);
    }
    let result =
        Interpreter::new(module, Settings::default()).call(&mut memory, id, &lanes, &[])?;
    let buffers = buffers.into_iter().map(|address| memory.release(address));
    Ok((result.into_iter().map(Some).collect(), buffers.collect()))
}
