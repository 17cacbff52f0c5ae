//! Places the blocks, joins them with the shortest jumps, and appends the constants.

use std::fmt::Write;

use iced_x86::{
    Code, Decoder, DecoderOptions, Encoder, Formatter, IcedError, Instruction, IntelFormatter,
};
use smallvec::SmallVec;

use super::LINE_BYTES;
use super::encode::Encoded;
use super::machine::{Condition, Exit, Machine};
use super::opcodes::conditional;

/// After so many rounds of growing jumps, all are made long, which bounds the time.
const SIZING_ROUNDS: usize = 8;
/// The longest chain of empty blocks that a jump skips. An endless loop may be such a chain.
const SKIPPED_BLOCKS: usize = 8;

pub struct Image {
    pub bytes: Vec<u8>,
    code_bytes: usize,
}

struct Jump {
    condition: Option<Condition>,
    target: usize,
    long: bool,
}

impl Jump {
    fn code(&self) -> Code {
        let codes = self.condition.map(conditional);
        codes.map_or([Code::Jmp_rel8_64, Code::Jmp_rel32_64], |[short, long, ..]| [short, long])
            [usize::from(self.long)]
    }

    fn bytes(&self) -> usize {
        if self.long { 5 + usize::from(self.condition.is_some()) } else { 2 }
    }
}

struct Placed {
    block: usize,
    alignment: usize,
    jumps: SmallVec<[Jump; 2]>,
}

pub fn link(machine: &Machine, encoded: &Encoded) -> Result<Image, IcedError> {
    let mut placed = place(machine, encoded);
    let mut starts = vec![0; machine.blocks.len()];
    let mut round = 0;
    let code_bytes = loop {
        round += 1;
        let end = placed.iter().fold(0, |end: usize, block| {
            starts[block.block] = end.next_multiple_of(block.alignment);
            let jumps: usize = block.jumps.iter().map(Jump::bytes).sum();
            starts[block.block] + encoded.bodies[block.block].bytes.len() + jumps
        });
        if !grow_jumps(&mut placed, encoded, &starts, round >= SIZING_ROUNDS) {
            break end;
        }
    };

    let pool = code_bytes.next_multiple_of(LINE_BYTES);
    let mut bytes = Vec::with_capacity(pool + machine.pool.bytes.len());
    let mut encoder = Encoder::new(64);
    for block in &placed {
        let (start, body) = (starts[block.block], &encoded.bodies[block.block]);
        pad(&mut bytes, start);
        bytes.extend(&encoded.bytes[body.bytes.clone()]);
        for pool_use in &encoded.pool_uses[body.pool_uses.clone()] {
            let [inst, at] =
                [pool_use.inst, pool_use.displacement].map(|at| at - body.bytes.start + start);
            let field = bytes[at..].first_chunk_mut().expect("a displacement has four bytes");
            *field = (i32::from_le_bytes(*field) + (pool - inst) as i32).to_le_bytes();
        }
        for jump in &block.jumps {
            let here = bytes.len() as u64;
            encoder.set_buffer(bytes);
            encoder.encode(
                &Instruction::with_branch(jump.code(), starts[jump.target] as u64)?,
                here,
            )?;
            bytes = encoder.take_buffer();
        }
    }
    pad(&mut bytes, pool);
    bytes.extend(&machine.pool.bytes);
    Ok(Image { bytes, code_bytes })
}

/// Orders the blocks that have work to do, cold ones last, and gives each its jumps.
fn place(machine: &Machine, encoded: &Encoded) -> Vec<Placed> {
    let skip_empty = |block: usize| {
        (0..SKIPPED_BLOCKS).fold(block, |block, _| match machine.blocks[block].exit {
            Exit::Jump(target, _) if encoded.bodies[block].bytes.is_empty() => target,
            _ => block,
        })
    };
    let mut entered = vec![false; machine.blocks.len()];
    entered[0] = true;
    for &successor in machine.blocks.iter().flat_map(|block| block.exit.successors()) {
        entered[skip_empty(successor)] = true;
    }
    let mut order: Vec<_> = (0..entered.len()).filter(|&block| entered[block]).collect();
    order[1..].sort_by_key(|&block| machine.blocks[block].cold);

    let mut alignments = vec![1; entered.len()];
    for blocks in machine.inner_loops.iter().filter(|blocks| !machine.blocks[blocks.start].cold) {
        alignments[blocks.start] = LINE_BYTES / 2;
    }
    let place = |(position, &block): (usize, &usize)| {
        let next = order.get(position + 1).copied();
        let (branch, last) = match machine.blocks[block].exit {
            Exit::Return => (None, None),
            Exit::Jump(target, _) => (None, Some(skip_empty(target))),
            Exit::Branch(condition, targets) => match targets.map(skip_empty) {
                [yes, no] if Some(yes) == next || (Some(no) != next && no <= block) => {
                    (Some((!condition, no)), Some(yes))
                }
                [yes, no] => (Some((condition, yes)), Some(no)),
            },
        };
        let branch = branch.map(|(condition, target)| (Some(condition), target));
        let jump = last.filter(|&target| Some(target) != next).map(|target| (None, target));
        let jumps = branch.into_iter().chain(jump);
        let jumps =
            jumps.map(|(condition, target)| Jump { condition, target, long: false }).collect();
        Placed { block, alignment: alignments[block], jumps }
    };
    order.iter().enumerate().map(place).collect()
}

/// Makes long the jumps that do not reach, or `all`. Gives whether any changed.
fn grow_jumps(placed: &mut [Placed], encoded: &Encoded, starts: &[usize], all: bool) -> bool {
    let mut grew = false;
    for block in placed {
        let mut end = starts[block.block] + encoded.bodies[block.block].bytes.len();
        for jump in &mut block.jumps {
            end += jump.bytes();
            let reaches = i8::try_from(starts[jump.target] as i64 - end as i64).is_ok();
            if !jump.long && (all || !reaches) {
                (jump.long, grew) = (true, true);
            }
        }
    }
    grew
}

/// Fills up to `end` with the multi-byte no-ops that Intel and AMD recommend.
fn pad(bytes: &mut Vec<u8>, end: usize) {
    const NOPS: [&[u8]; 8] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0x00],
        &[0x0f, 0x1f, 0x40, 0],
        &[0x0f, 0x1f, 0x44, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
        &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
        &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    ];
    while bytes.len() < end {
        bytes.extend(NOPS[(end - bytes.len()).min(NOPS.len()) - 1]);
    }
}

impl Image {
    pub fn disassemble(&self) -> String {
        let mut formatter = IntelFormatter::new();
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_branch_leading_zeros(false);
        options.set_show_branch_size(false);
        options.set_uppercase_hex(false);
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        let mut text = String::new();
        for instruction in Decoder::new(64, &self.bytes[..self.code_bytes], DecoderOptions::NONE) {
            write!(text, "{:6x}  ", instruction.ip()).expect("a string takes any text");
            formatter.format(&instruction, &mut text);
            text.push('\n');
        }
        text
    }
}
