//! What is known of a kernel before any launch.

use std::collections::BTreeSet;

use gantry_ir::cfg::Cfg;
use gantry_ir::dominators::Dominators;
use gantry_ir::loops::Loops;
use gantry_ir::{ArgKind, Binary, Cast, Function, KernelInfo, Module, Op, Query, Space, Value};
use gantry_passes::check::{self, Checks};
use gantry_passes::{Facts, scalar, sees_sub_groups};
use rustc_hash::{FxHashMap, FxHashSet};

use super::LaunchError;
use super::executable::Loaded;
use super::workload::Workload;

/// The bytes at the start of an image descriptor that say where the pixels are.
const IMAGE_STORAGE_BYTES: u32 = 16;

/// The memory that a kernel and its callees declare.
pub struct Footprint {
    pub local_bytes: usize,
    pub private_bytes: usize,
}

impl Footprint {
    pub fn new(module: &Module, info: &KernelInfo) -> Self {
        let (mut pending, mut seen) = (vec![info.entry], FxHashSet::default());
        let (mut local_bytes, mut private_bytes) = (0u64, 0u64);
        while let Some(id) = pending.pop() {
            let func = &module.functions[id];
            private_bytes =
                func.slots.values().fold(private_bytes, |sum, slot| sum.saturating_add(slot.size));
            for inst in func.insts.values() {
                match inst.op {
                    Op::Call(callee) if seen.insert(inst.op) => pending.push(callee),
                    Op::GlobalAddr(id)
                        if module.globals[id].space == Space::Local && seen.insert(inst.op) =>
                    {
                        local_bytes = local_bytes.saturating_add(module.globals[id].size);
                    }
                    _ => {}
                }
            }
        }
        Self { local_bytes: local_bytes as usize, private_bytes: private_bytes as usize }
    }
}

/// The code that all variants of a kernel start from.
pub struct Outline {
    pub func: Function,
    /// Present in checked mode.
    pub checks: Option<Checks>,
    /// Whether the local size makes any difference to the kernel.
    pub sees_groups: bool,
    /// The offsets of the argument words that code gains from knowing.
    pub words: Vec<u32>,
    /// A guess at the instructions of specialised code.
    pub size: f64,
    pub has_loops: bool,
    pub has_images: bool,
    pub sees_sub_groups: bool,
    pub workload: Workload,
}

impl Outline {
    pub(super) fn new(program: &Loaded, info: &KernelInfo) -> Result<Self, LaunchError> {
        let module = program.module();
        let facts = Facts { args: &info.args, ..Facts::none(module) };
        let flat = match program.settings.check {
            Some(allowed) => check::instrument(&facts, info.entry, allowed)
                .map(|(func, checks)| (func, Some(checks))),
            None => {
                scalar::flatten(module, info.entry, &program.flattened).map(|func| (func, None))
            }
        };
        let (mut func, checks) = flat.map_err(LaunchError::new)?;
        scalar::clean_up(&mut func, &facts);

        let cfg = Cfg::new(&func);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let insts = || func.insts_in(cfg.order());
        let sees_groups = info.args.iter().any(|arg| arg.kind == ArgKind::Local)
            || insts().any(|value| match func[value].op {
                Op::Query(query) => !matches!(
                    query,
                    Query::WorkDim
                        | Query::GlobalId(_)
                        | Query::GlobalOffset(_)
                        | Query::GlobalSize(_)
                ),
                Op::GlobalAddr(id) => module.globals[id].space == Space::Local,
                op => op == Op::Barrier || op.is_sub_group(),
            });
        let workload = Workload::new(&func, &cfg, &loops);
        let (words, size) =
            (paying_words(&func, &cfg, info, &facts), insts().count() as f64 + workload.growth());
        let has_loops = !loops.is_empty() || !loops.is_reducible();
        let has_images = info.args.iter().any(|arg| matches!(arg.kind, ArgKind::Image(..)));
        let sees_sub_groups = sees_sub_groups(&func);
        Ok(Self {
            func,
            checks,
            sees_groups,
            sees_sub_groups,
            words,
            size,
            has_loops,
            has_images,
            workload,
        })
    }
}

/// The words that describe images and samplers; the integers that decide a branch, a loop's length,
/// a stride or a divisor; and the sizes of buffers that may be tables or tallies.
fn paying_words(func: &Function, cfg: &Cfg, info: &KernelInfo, facts: &Facts) -> Vec<u32> {
    let mut words = BTreeSet::new();
    for arg in &info.args {
        match arg.kind {
            ArgKind::Image(..) => words.extend(
                (arg.offset + IMAGE_STORAGE_BYTES..arg.offset + arg.kind.block_bytes()).step_by(4),
            ),
            ArgKind::Sampler => words.extend([arg.offset]),
            _ => {}
        }
    }
    let sizes = scalar::indexed_by_data(func, cfg, facts).into_iter().map(|buffer| buffer + 8);
    words.extend(sizes.flat_map(|size| [size, size + 4]));
    let mut pending: Vec<Value> = Vec::new();
    let mut inputs = FxHashMap::<Value, Vec<Value>>::default();
    for &block in cfg.order() {
        pending.extend(func[block].term.operand());
        for edge in func[block].term.edges() {
            std::iter::zip(&func[edge.block].params, &edge.args)
                .for_each(|(&param, &arg)| inputs.entry(param).or_default().push(arg));
        }
        for inst in func[block].insts.iter().map(|&value| &func[value]) {
            match inst.op {
                Op::PtrAdd
                | Op::Binary(Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU) => {
                    pending.push(inst.args[1])
                }
                Op::Select => pending.push(inst.args[0]),
                _ => {}
            }
        }
    }
    let is_value = |offset: u32| {
        let owner = info.args.iter().rfind(|arg| arg.offset <= offset);
        offset < info.arg_block_bytes
            && owner.is_some_and(|arg| matches!(arg.kind, ArgKind::Value { .. }))
    };
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        let inst = &func[value];
        match inst.op {
            _ if inst.ty.is_float() || !seen.insert(value) => {}
            Op::Arg(offset) if is_value(offset) => {
                words.extend((offset / 4 * 4..offset + inst.ty.bytes()).step_by(4))
            }
            Op::Param => pending.extend(inputs.get(&value).into_iter().flatten()),
            Op::Binary(Binary::Xor) if inst.args.iter().any(|&arg| is_id(func, arg)) => {
                pending.extend(&inst.args);
            }
            // These scramble their operands, as a seed is scrambled, so knowing one gains nothing.
            Op::Binary(Binary::Xor | Binary::Rotl) if inst.ty.is_int() => {}
            Op::Cast(Cast::Bitcast) | Op::Load(_) => {}
            _ => pending.extend(&inst.args),
        }
    }
    words.into_iter().collect()
}

fn is_id(func: &Function, value: Value) -> bool {
    let inst = &func[value];
    let uncast = if matches!(inst.op, Op::Cast(_)) { &func[inst.args[0]] } else { inst };
    matches!(uncast.op, Op::Query(Query::GlobalId(_) | Query::LocalId(_)))
}
