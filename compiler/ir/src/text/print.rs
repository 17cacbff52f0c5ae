//! Writes the text form. It copes with invalid code, which is what one most wants to see.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::EntitySet;

use super::{FLAGS, LINKAGES, PLAIN_OPS, QUALIFIERS, implied_type};
use crate::{
    ArgInfo, ArgKind, Block, Edge, FuncId, Function, Global, Inst, KernelInfo, Mem, Module, Op,
    Scalar, SlotData, Terminator, Type, Unroll, Value,
};

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(name(self.scalar))?;
        if self.lanes == 1 { Ok(()) } else { write!(f, "x{}", self.lanes) }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_function(f, self, None)
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, global) in &self.globals {
            write!(f, "global {id} ")?;
            write_global(f, global)?;
        }
        for kernel in &self.kernels {
            write_kernel(f, kernel)?;
        }
        for (id, func) in &self.functions {
            writeln!(f)?;
            write_function(f, func, Some(id))?;
        }
        Ok(())
    }
}

/// One instruction, as it stands in the text of its function.
pub struct InstText<'f>(&'f Function, Value);

impl Function {
    pub fn display(&self, value: Value) -> InstText<'_> {
        InstText(self, value)
    }
}

impl Display for InstText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(func, value) = *self;
        let inst = &func[value];
        if !inst.ty.is_void() {
            write!(f, "{value}: {} = ", inst.ty)?;
        }
        write_op(f, func, value)?;
        for (word, _) in FLAGS.iter().filter(|(_, flag)| inst.flags.contains(*flag)) {
            write!(f, " {word}")?;
        }
        write_operands(f, func, inst)?;
        if f.alternate() && inst.pos.line != 0 {
            write!(f, " @{}:{}", inst.pos.line, inst.pos.column)?;
        }
        Ok(())
    }
}

fn name(item: impl Into<&'static str>) -> &'static str {
    item.into()
}

/// Writes the word that `table` has for `item`, if any.
fn write_word<T: PartialEq>(f: &mut Formatter<'_>, table: &[(&str, T)], item: T) -> fmt::Result {
    table.iter().filter(|entry| entry.1 == item).try_for_each(|(word, _)| write!(f, " {word}"))
}

fn write_list<T>(
    f: &mut Formatter<'_>,
    [open, separator, close]: [&str; 3],
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    let mut is_empty = true;
    for item in items {
        f.write_str(if is_empty { open } else { separator })?;
        write_item(f, item)?;
        is_empty = false;
    }
    if is_empty { Ok(()) } else { f.write_str(close) }
}

fn write_global(f: &mut Formatter<'_>, global: &Global) -> fmt::Result {
    write!(f, "{:?}", global.name)?;
    write_word(f, &LINKAGES, global.linkage)?;
    write!(f, " {} size {} align {}", name(global.space), global.size, global.align)?;
    write_list(f, [" bytes \"", "", "\""], &global.init, |f, byte| write!(f, "{byte:02x}"))?;
    for relocation in &global.relocations {
        write!(f, " at {} {}{:+}", relocation.offset, relocation.target, relocation.addend)?;
    }
    writeln!(f)
}

fn write_kernel(f: &mut Formatter<'_>, kernel: &KernelInfo) -> fmt::Result {
    write!(f, "kernel {:?} {} bytes {}", kernel.name, kernel.entry, kernel.arg_block_bytes)?;
    if kernel.uniform_groups {
        f.write_str(" uniform")?;
    }
    if kernel.flushes_denormals {
        f.write_str(" flush")?;
    }
    if let Some([x, y, z]) = kernel.required_local_size {
        write!(f, " required {x} {y} {z}")?;
    }
    if let Some(size) = kernel.required_sub_group_size {
        write!(f, " sub_group_size {size}")?;
    }
    if let Some(count) = kernel.required_sub_groups {
        write!(f, " sub_groups {count}")?;
    }
    writeln!(f)?;
    kernel.args.iter().try_for_each(|arg| write_kernel_arg(f, arg))
}

fn write_kernel_arg(f: &mut Formatter<'_>, arg: &ArgInfo) -> fmt::Result {
    write!(f, "    arg {:?} at {} ", arg.name, arg.offset)?;
    match arg.kind {
        ArgKind::Value { size } => write!(f, "value {size}")?,
        ArgKind::Buffer(space) => f.write_str(name(space))?,
        ArgKind::Local => f.write_str("local")?,
        ArgKind::Sampler => f.write_str("sampler")?,
        ArgKind::Image(image, access) => {
            write!(f, "image {} {}", name(image.dim), name(access))?;
            write_word(f, &[("array", true)], image.array)?;
            write_word(f, &[("depth", true)], image.depth)?;
        }
    }
    for (word, _) in QUALIFIERS.iter().filter(|(_, flag)| arg.qualifiers.contains(*flag)) {
        write!(f, " {word}")?;
    }
    writeln!(f)
}

fn write_function(f: &mut Formatter<'_>, func: &Function, id: Option<FuncId>) -> fmt::Result {
    match id {
        Some(id) => write!(f, "function {id} {:?}", func.name)?,
        None => write!(f, "function {:?}", func.name)?,
    }
    write_word(f, &LINKAGES, func.linkage)?;
    if !func.result.is_void() {
        write!(f, " -> {}", func.result)?;
    }
    writeln!(f, " {{")?;
    for (slot, SlotData { size, align }) in &func.slots {
        writeln!(f, "    slot {slot} size {size} align {align}")?;
    }
    for block in reading_order(func) {
        write_block(f, func, block)?;
    }
    writeln!(f, "}}")
}

/// The reachable blocks in a reverse postorder that puts a branch's first edge first.
fn reading_order(func: &Function) -> Vec<Block> {
    let mut seen = EntitySet::new();
    let mut order = Vec::new();
    let mut stack = vec![(Function::ENTRY, false)];
    while let Some((block, finished)) = stack.pop() {
        if finished {
            order.push(block);
        } else if func.blocks.is_valid(block) && seen.insert(block) {
            stack.push((block, true));
            stack.extend(func[block].term.successors().map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}

fn write_block(f: &mut Formatter<'_>, func: &Function, block: Block) -> fmt::Result {
    let data = &func[block];
    write!(f, "{block}")?;
    write_list(f, ["(", ", ", ")"], &data.params, |f, &v| write!(f, "{v}: {}", func.ty(v)))?;
    f.write_str(if data.cold { ": cold" } else { ":" })?;
    match data.unroll {
        Unroll::Auto => writeln!(f)?,
        Unroll::Full => writeln!(f, " unroll")?,
        Unroll::By(factor) => writeln!(f, " unroll {factor}")?,
    }
    for &value in &data.insts {
        f.write_str("    ")?;
        func.display(value).fmt(f)?;
        writeln!(f)?;
    }
    match &data.term {
        Terminator::Jump(_) => f.write_str("    jump ")?,
        Terminator::Branch(condition, _) => {
            f.write_str("    branch ")?;
            write_operand(f, func, *condition, Some(Type::BOOL))?;
            f.write_str(", ")?;
        }
        Terminator::Return(None) => f.write_str("    return")?,
        Terminator::Return(Some(value)) => {
            f.write_str("    return ")?;
            write_operand(f, func, *value, Some(func.result))?;
        }
    }
    write_list(f, ["", ", ", ""], data.term.edges(), |f, edge| write_edge(f, func, edge))?;
    writeln!(f)
}

fn write_edge(f: &mut Formatter<'_>, func: &Function, edge: &Edge) -> fmt::Result {
    write!(f, "{}", edge.block)?;
    write_list(f, ["(", ", ", ")"], edge.args.iter().enumerate(), |f, (index, &arg)| {
        let param = func.blocks.get(edge.block).and_then(|target| target.params.get(index));
        write_operand(f, func, arg, param.map(|&param| func.ty(param)))
    })
}

fn write_op(f: &mut Formatter<'_>, func: &Function, value: Value) -> fmt::Result {
    match func[value].op {
        Op::Const(_) | Op::Lanes(_) | Op::Undef => write_operand(f, func, value, None),
        Op::Unary(op) => f.write_str(name(op)),
        Op::Binary(op) => f.write_str(name(op)),
        Op::Parts(op, part) => write!(f, "parts {} {}", name(op), name(part)),
        Op::Compare(op) => f.write_str(name(op)),
        Op::Cast(op) => f.write_str(name(op)),
        Op::SubGroup(op) => op.fmt(f),
        Op::SlotAddr(slot) => write!(f, "slot_addr {slot}"),
        Op::GlobalAddr(global) => write!(f, "global_addr {global}"),
        Op::Arg(offset) => write!(f, "arg {offset}"),
        Op::Query(mut query) => {
            f.write_str(name(query))?;
            query.dimension_mut().map_or(Ok(()), |dimension| write!(f, " {dimension}"))
        }
        Op::Load(mem) => write_access(f, "load", mem),
        Op::Store(mem) => write_access(f, "store", mem),
        Op::Gather(mem) => write_access(f, "gather", mem),
        Op::LoadPieces(mem) => {
            write_access(f, "load_pieces", mem)?;
            write!(f, " {}", mem.offset)
        }
        Op::Check(site) => write!(f, "check {site}"),
        Op::Prefetch { offset, writes } => {
            write!(f, "prefetch{} {offset}", if writes { "w" } else { "" })
        }
        Op::Scatter(mem) => write_access(f, "scatter", mem),
        Op::Atomic(op, space) => write!(f, "atomic {} {}", name(op), name(space)),
        Op::Call(callee) => write!(f, "call {callee}"),
        Op::Extract(lane) => write!(f, "extract {lane}"),
        Op::Shuffle(list) => write_list(f, ["shuffle [", " ", "]"], &func[list], |f, &lane| {
            if lane == Op::ANY_LANE { f.write_str("_") } else { write!(f, "{lane}") }
        }),
        op => match PLAIN_OPS.iter().find(|entry| entry.1 == op) {
            Some((word, _)) => f.write_str(word),
            None => write!(f, "{op:?}"),
        },
    }
}

fn write_access(f: &mut Formatter<'_>, verb: &str, mem: Mem) -> fmt::Result {
    write!(f, "{verb} {}", name(mem.space))?;
    write_word(f, &[("unaligned", false)], mem.aligned)?;
    write_word(f, &[("volatile", true)], mem.volatile)?;
    write_word(f, &[("streaming", true)], mem.streaming)
}

fn write_operands(f: &mut Formatter<'_>, func: &Function, inst: &Inst) -> fmt::Result {
    let mem = inst.op.mem();
    let (mask, args) = match inst.args.split_last() {
        Some((&mask, args)) if mem.is_some() => (Some(mask), args),
        _ => (None, &inst.args[..]),
    };
    write_list(f, [" ", ", ", ""], args.iter().enumerate(), |f, (index, &arg)| {
        let first = func.insts.get(args[0]).filter(|_| index > 0).map(|first| first.ty);
        write_operand(f, func, arg, implied_type(inst.op, inst.ty, index, first))?;
        match mem {
            Some(Mem { offset, .. }) if index == 0 && offset != 0 => write!(f, "{offset:+}"),
            _ => Ok(()),
        }
    })?;
    match mask {
        Some(mask) if func.insts.get(mask).is_none_or(|mask| mask.op != Op::Const(1)) => {
            f.write_str(" if ")?;
            write_operand(f, func, mask, None)
        }
        _ => Ok(()),
    }
}

fn write_operand(
    f: &mut Formatter<'_>,
    func: &Function,
    value: Value,
    implied: Option<Type>,
) -> fmt::Result {
    let Some(&Inst { op, ty, .. }) = func.insts.get(value) else { return write!(f, "{value}") };
    match op {
        Op::Const(bits) => write_lane(f, ty, bits)?,
        Op::Lanes(list) => {
            write_list(f, ["[", " ", "]"], &func[list], |f, &bits| write_lane(f, ty, bits))?;
        }
        Op::Undef => f.write_str("undef")?,
        _ => return write!(f, "{value}"),
    }
    if implied == Some(ty) { Ok(()) } else { write!(f, ":{ty}") }
}

fn write_lane(f: &mut Formatter<'_>, ty: Type, bits: u64) -> fmt::Result {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match ty.scalar {
        Scalar::Bool => write!(f, "{}", bits != 0),
        Scalar::F32 if single.is_finite() => write!(f, "{single:?}"),
        Scalar::F64 if double.is_finite() => write!(f, "{double:?}"),
        _ if ty.is_int() && ty.signed(bits).unsigned_abs() < 1 << 24 => {
            write!(f, "{}", ty.signed(bits))
        }
        _ => write!(f, "{bits:#x}"),
    }
}
