//! Building a program for `gantry build`, with no context and no launch.

use std::sync::Arc;

use gantry_compiler::{
    self as compiler, CodegenSettings, Executable, Il, Kernel, MAX_GROUP_ITEMS, NdRange, Options,
    Outcome, Program, ProgramKind, Stage,
};
use gantry_protocol::{Findings, Inquiry, KernelFindings, Rehearsal, Remark};
use parking_lot::Mutex;

use crate::settings::SETTINGS;

/// The global and local size of a usual launch of one, two and three dimensions.
const USUAL_SIZES: [[[usize; 3]; 2]; 3] =
    [[[1 << 20, 1, 1], [256, 1, 1]], [[1024, 1024, 1], [16, 16, 1]], [[128, 128, 128], [16, 4, 4]]];

/// Answers an [`Inquiry`] with a `Result<Findings, String>`, both as JSON.
pub fn inspect(inquiry: &[u8]) -> Vec<u8> {
    let inquiry = serde_json::from_slice(inquiry)
        .map_err(|error| format!("the driver is of another version than the command: {error}"));
    let answer = inquiry.and_then(|inquiry| crate::contain_panic(|| answer(&inquiry))?);
    serde_json::to_vec(&answer).expect("findings are plain data")
}

fn answer(inquiry: &Inquiry) -> Result<Findings, String> {
    let options = Options::parse(&inquiry.options, Stage::Build).map_err(|why| why.to_string())?;
    let Outcome { log, program } = match inquiry.is_spirv {
        true => Il::parse(&inquiry.source)?.translate(&options, ProgramKind::Executable),
        false => compiler::build(&inquiry.source, &options),
    };
    let kernels = program.map(|program| match &inquiry.rehearsal {
        Some(rehearsal) => rehearse_all(program, rehearsal),
        None => Ok(Vec::new()),
    });
    Ok(Findings { log, kernels: kernels.transpose()? })
}

fn rehearse_all(program: Program, rehearsal: &Rehearsal) -> Result<Vec<KernelFindings>, String> {
    let dumped = Arc::new(Mutex::default());
    let (dump, dump_into) = (rehearsal.stages.clone(), Some(Arc::clone(&dumped)));
    let settings = CodegenSettings { dump, dump_into, ..SETTINGS.codegen.clone() };
    let executable = Executable::new(program.clone(), settings).map_err(|why| why.to_string())?;
    let is_wanted = |kernel: &&Arc<Kernel>| {
        rehearsal.kernel.as_ref().is_none_or(|it| *it == kernel.info().name)
    };
    let kernels: Vec<_> = executable.kernels().iter().filter(is_wanted).collect();
    if let Some(name) = rehearsal.kernel.as_ref().filter(|_| kernels.is_empty()) {
        return Err(format!("the program has no kernel named {name:?}"));
    }
    let parameters = || kernels.iter().flat_map(|kernel| &kernel.info().args);
    let mut names = rehearsal.arguments.iter().map(|(name, _)| name);
    if let Some(name) = names.find(|&name| parameters().all(|arg| arg.name != *name)) {
        return Err(format!("no kernel has an argument named {name:?}"));
    }
    let findings = |kernel: &Arc<Kernel>| {
        rehearse(kernel, &program, rehearsal, &dumped)
            .map_err(|why| format!("kernel {:?}: {why}", kernel.info().name))
    };
    kernels.iter().copied().map(findings).collect()
}

fn rehearse(
    kernel: &Kernel,
    program: &Program,
    rehearsal: &Rehearsal,
    dumped: &Mutex<String>,
) -> Result<KernelFindings, String> {
    let (info, range) = (kernel.info(), range(kernel, rehearsal)?);
    let known = |index: usize| {
        let given = rehearsal.arguments.iter().rfind(|(name, _)| *name == info.args[index].name);
        given.map(|&(_, value)| value as u64)
    };
    let (target, remarks) = kernel.rehearse(&range, known).map_err(|why| why.to_string())?;
    let (general, mut placed): (Vec<_>, Vec<_>) =
        remarks.into_iter().partition(|it| it.pos.line == 0);
    placed.sort();
    let place = |remark: compiler::Remark| Remark {
        file: program.module().files[usize::from(remark.pos.file)].clone(),
        line: remark.pos.line,
        text: remark.text,
    };

    Ok(KernelFindings {
        name: info.name.clone(),
        target: target.to_string(),
        global: range.used(range.global),
        local: range.local.map(|local| range.used(local)).unwrap_or_default(),
        notes: general.into_iter().map(|remark| remark.text).collect(),
        remarks: placed.into_iter().map(place).collect(),
        stages: std::mem::take(&mut dumped.lock()),
    })
}

fn range(kernel: &Kernel, rehearsal: &Rehearsal) -> Result<NdRange, String> {
    let Rehearsal { global, local, .. } = rehearsal;
    let required = kernel.info().implied_local_size();
    let dimensions = match global.len().max(local.len()) {
        0 => {
            let own = kernel.dimensions().map_err(|why| why.to_string())? as usize;
            let last = required.and_then(|sizes| sizes.iter().rposition(|&size| size > 1));
            own.max(last.unwrap_or(0) + 1)
        }
        given => given,
    };
    let [usual_global, usual_local] =
        *USUAL_SIZES.get(dimensions - 1).ok_or("a launch has at most 3 dimensions")?;
    let given = |sizes: &[usize]| {
        (!sizes.is_empty()).then(|| [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1)))
    };
    if global.iter().chain(local).any(|&size| size == 0) {
        return Err("no size may be 0".into());
    }
    let local = match (given(local), required, given(global)) {
        (Some(local), Some(required), _) if local != required => {
            return Err(format!("it requires the local size {required:?}, not {local:?}"));
        }
        (Some(local), ..) | (_, Some(local), _) => local,
        (.., Some(global)) => kernel.choose_local_size(global, 1),
        _ => usual_local,
    };
    if local.iter().fold(1, |items: usize, &size| items.saturating_mul(size)) > MAX_GROUP_ITEMS {
        return Err(format!("the local size {local:?} has more than {MAX_GROUP_ITEMS} items"));
    }
    let whole_groups = [0, 1, 2].map(|axis| usual_global[axis].next_multiple_of(local[axis]));
    let global = given(global).unwrap_or(whole_groups);
    Ok(NdRange { dimensions: dimensions as u32, offset: [0; 3], global, local: Some(local) })
}
