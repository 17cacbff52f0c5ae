//! Reads the text of a function.
//!
//! A first pass declares the blocks and values, so that the second, which reads the instructions,
//! knows the type of whatever they name.

use cranelift_entity::{EntityRef, EntitySet};

use super::lexer::{Line, Parsed};
use super::{FLAGS, LINKAGES, PLAIN_OPS, implied_type};
use crate::{
    Args, Block, Edge, Function, Inst, Linkage, Mem, Op, Pos, Query, Scalar, Slot, SlotData,
    Terminator, Type, Unroll, Value,
};

/// `header` has been read up to the name.
pub fn parse_function(header: &mut Line<'_>, body: Vec<Line<'_>>) -> Parsed<Function> {
    let mut func = Function::new(header.string()?, &[], Type::VOID);
    func.linkage = header.eat_from(&LINKAGES).unwrap_or(Linkage::Internal);
    if header.eat("->") {
        func.result = header.ty()?;
    }
    header.expect("{")?;

    let mut parser = Parser { func, values: EntitySet::new(), blocks: EntitySet::new() };
    for line in &body {
        parser.declare(&mut line.clone())?;
    }
    let mut open = None;
    for mut line in body {
        if line.eat("slot") {
            continue;
        }
        open = match (open, line.eat_entity('b')) {
            (None, Some(block)) => Some(block),
            (Some(block), None) => parser.statement(&mut line, block)?,
            (None, None) => return Err(line.expected("a block")),
            (Some(block), Some(_)) => return Err(line.error(format!("{block} has no terminator"))),
        };
    }
    match open {
        Some(block) => Err(header.error(format!("{block} has no terminator"))),
        None => Ok(parser.func),
    }
}

struct Parser {
    func: Function,
    values: EntitySet<Value>,
    blocks: EntitySet<Block>,
}

impl Parser {
    fn declare(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        if line.eat("slot") {
            let slot: Slot = line.entity('s')?;
            let data = SlotData { size: line.field("size")?, align: line.field("align")? };
            if self.func.slots.push(data) != slot {
                return Err(line.error("slots are numbered in order"));
            }
            line.end()
        } else if let Some(block) = line.eat_entity('b') {
            self.declare_block(line, block)
        } else if let Some(value) = line.eat_entity('v') {
            self.declare_value(line, value)
        } else {
            Ok(())
        }
    }

    fn declare_block(&mut self, line: &mut Line<'_>, block: Block) -> Parsed<()> {
        if !self.blocks.insert(block) {
            return Err(line.error(format!("{block} is defined twice")));
        }
        while self.func.blocks.len() <= block.index() {
            self.func.add_block();
        }
        line.parenthesised(|line| {
            let param = line.entity('v')?;
            self.func[block].params.push(param);
            self.declare_value(line, param)
        })?;
        line.expect(":")?;
        self.func[block].cold = line.eat("cold");
        if line.eat("unroll") {
            self.func[block].unroll = line.eat_parsed().map_or(Unroll::Full, Unroll::By);
        }
        line.end()
    }

    fn declare_value(&mut self, line: &mut Line<'_>, value: Value) -> Parsed<()> {
        if !self.values.insert(value) {
            return Err(line.error(format!("{value} is defined twice")));
        }
        while self.func.insts.len() <= value.index() {
            self.func.insts.push(Inst::new(Op::Param, Type::VOID, &[]));
        }
        line.expect(":")?;
        self.func[value].ty = line.ty()?;
        Ok(())
    }

    /// Reads a line of `block`, and gives the block back unless the line ends it.
    fn statement(&mut self, line: &mut Line<'_>, block: Block) -> Parsed<Option<Block>> {
        let terminator = self.terminator(line)?;
        let open = terminator.is_none().then_some(block);
        if let Some(terminator) = terminator {
            self.func[block].term = terminator;
        } else if let Some(value) = line.eat_entity('v') {
            line.expect(":")?;
            let ty = line.ty()?;
            line.expect("=")?;
            self.func[value] = self.inst(line, ty)?;
            self.func[block].insts.push(value);
        } else {
            let inst = self.inst(line, Type::VOID)?;
            self.func.append(block, inst);
        }
        line.end().map(|()| open)
    }

    fn terminator(&mut self, line: &mut Line<'_>) -> Parsed<Option<Terminator>> {
        Ok(if line.eat("jump") {
            Some(Terminator::Jump(self.edge(line)?))
        } else if line.eat("branch") {
            let condition = self.operand(line, Some(Type::BOOL))?;
            line.expect(",")?;
            let yes = self.edge(line)?;
            line.expect(",")?;
            Some(Terminator::Branch(condition, [yes, self.edge(line)?]))
        } else if line.eat("return") {
            let result = Some(self.func.result).filter(|ty| !ty.is_void());
            let value = (!line.peek().is_empty()).then(|| self.operand(line, result));
            Some(Terminator::Return(value.transpose()?))
        } else {
            None
        })
    }

    fn edge(&mut self, line: &mut Line<'_>) -> Parsed<Edge> {
        let mut edge = Edge::from(line.entity::<Block>('b')?);
        if !self.blocks.contains(edge.block) {
            return Err(line.error(format!("{} is not defined", edge.block)));
        }
        line.parenthesised(|line| {
            let param = self.func[edge.block].params.get(edge.args.len());
            edge.args.push(self.operand(line, param.map(|&param| self.func.ty(param)))?);
            Ok(())
        })?;
        Ok(edge)
    }

    fn inst(&mut self, line: &mut Line<'_>, ty: Type) -> Parsed<Inst> {
        let mut op = self.op(line)?;
        let flags = std::iter::from_fn(|| line.eat_from(&FLAGS)).collect();
        let mut args = Args::new();
        let mut more = !matches!(line.peek(), "" | "@");
        while more {
            let first = args.first().map(|&first| self.func.ty(first));
            args.push(self.operand(line, implied_type(op, ty, args.len(), first))?);
            if let Some(mem) = op.mem_mut().filter(|_| args.len() == 1) {
                mem.offset = line.eat_parsed().unwrap_or(0);
            }
            more = line.eat(",");
        }
        if op.mem().is_some() {
            let stored = args.last().filter(|_| ty.is_void());
            let mask = stored.map_or(ty, |&value| self.func.ty(value)).mask();
            args.push(match line.eat("if") {
                true => self.operand(line, Some(mask))?,
                false => self.func.constant(mask, 1),
            });
        }
        let mut pos = Pos::NONE;
        if line.eat("@") {
            pos.line = line.parsed("a line")?;
            pos.column = line.field(":")?;
        }
        Ok(Inst { op, ty, args, flags, pos })
    }

    fn op(&mut self, line: &mut Line<'_>) -> Parsed<Op> {
        let plain = (line.eat_from(&PLAIN_OPS))
            .or_else(|| line.eat_parsed().map(Op::Unary))
            .or_else(|| line.eat_parsed().map(Op::Binary))
            .or_else(|| line.eat_parsed().map(Op::Compare))
            .or_else(|| line.eat_parsed().map(Op::Cast))
            .or_else(|| line.eat_parsed().map(Op::SubGroup));
        if let Some(op) = plain {
            return Ok(op);
        }
        if let Some(mut query) = line.eat_parsed::<Query>() {
            if let Some(dimension) = query.dimension_mut() {
                *dimension = line.parsed("a dimension")?;
            }
            return Ok(Op::Query(query));
        }
        Ok(match line.eat_with(Some).unwrap_or_default() {
            "slot_addr" => Op::SlotAddr(line.entity('s')?),
            "global_addr" => Op::GlobalAddr(line.entity('g')?),
            "call" => Op::Call(line.entity('f')?),
            "arg" => Op::Arg(line.parsed("an offset")?),
            "extract" => Op::Extract(line.parsed("a lane")?),
            "load" => Op::Load(access(line)?),
            "store" => Op::Store(access(line)?),
            "gather" => Op::Gather(access(line)?),
            "load_pieces" => Op::LoadPieces(access(line)?.at(line.parsed("an offset")?)),
            "check" => Op::Check(line.parsed("a number")?),
            word @ ("prefetch" | "prefetchw") => {
                Op::Prefetch { offset: line.parsed("an offset")?, writes: word == "prefetchw" }
            }
            "scatter" => Op::Scatter(access(line)?),
            "parts" => Op::Parts(line.parsed("an operation")?, line.parsed("a type")?),
            "atomic" => Op::Atomic(line.parsed("an operation")?, line.parsed("an address space")?),
            "shuffle" => {
                let lane = |word: &str| word.parse().ok().or((word == "_").then_some(Op::ANY_LANE));
                let lanes: Option<Vec<_>> = line.bracketed()?.into_iter().map(lane).collect();
                let lanes = lanes.ok_or_else(|| line.error("expected lane numbers or `_`"))?;
                Op::Shuffle(self.func.lane_list(&lanes))
            }
            unknown => return Err(line.error(format!("unknown operation `{unknown}`"))),
        })
    }

    fn operand(&mut self, line: &mut Line<'_>, implied: Option<Type>) -> Parsed<Value> {
        if let Some(value) = line.eat_entity('v') {
            let defined = self.values.contains(value).then_some(value);
            return defined.ok_or_else(|| line.error(format!("{value} is not defined")));
        }
        let words = match line.peek() {
            "[" => line.bracketed()?,
            _ => line.eat_with(Some).into_iter().collect(),
        };
        let text = words.join(" ");
        let ty = if line.eat(":") { Some(line.ty()?) } else { implied };
        let ty = ty.ok_or_else(|| line.error(format!("`{text}` needs a type, as in `7:i32`")))?;
        if text == "undef" {
            return Ok(self.func.undef(ty));
        }
        let lanes: Option<Vec<_>> = words.iter().map(|word| lane_bits(word, ty)).collect();
        match lanes {
            Some(lanes) if lanes.len() == 1 || lanes.len() == usize::from(ty.lanes) => {
                Ok(self.func.constant_lanes(ty, &lanes))
            }
            _ => Err(line.error(format!("`{text}` is not a constant of type {ty}"))),
        }
    }
}

fn access(line: &mut Line<'_>) -> Parsed<Mem> {
    let space = line.parsed("an address space")?;
    let [unaligned, volatile, streaming] =
        ["unaligned", "volatile", "streaming"].map(|it| line.eat(it));
    Ok(Mem { offset: 0, space, aligned: !unaligned, volatile, streaming })
}

fn lane_bits(word: &str, ty: Type) -> Option<u64> {
    if let Some(digits) = word.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok();
    }
    match (ty.scalar, word) {
        (Scalar::Bool, "true" | "1") => Some(1),
        (Scalar::Bool, "false" | "0") => Some(0),
        (Scalar::Bool | Scalar::Void, _) => None,
        (Scalar::F32, _) => word.parse().ok().map(|x: f32| x.to_bits().into()),
        (Scalar::F64, _) => word.parse().ok().map(f64::to_bits),
        _ => word.parse().ok().map(|x: i128| x as u64),
    }
}
