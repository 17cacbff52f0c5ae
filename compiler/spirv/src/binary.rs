//! The physical layout of a module: its words, instructions and decorations.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spirv::{Decoration, FunctionParameterAttribute, MAGIC_NUMBER, Op};

use crate::{Id, MINOR_VERSIONS, Result};

const HEADER_WORDS: usize = 5;

/// A module whose instructions are whole and known.
pub struct Binary {
    bytes: Box<[u8]>,
    words: Vec<u32>,
    instructions: Vec<(Op, Range<usize>)>,
    /// At most one of each kind for an id, with the place of its operands.
    decorations: FxHashMap<Id, Vec<(Mark, Range<usize>)>>,
    constant_sizes: FxHashMap<u32, usize>,
}

/// A kind of decoration.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Plain(Decoration),
    Attribute(FunctionParameterAttribute),
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'m> {
    pub op: Op,
    pub operands: Operands<'m>,
    /// Where it starts, in words.
    pub position: usize,
}

impl Instruction<'_> {
    /// Adds the instruction's name and place to an error.
    pub fn blame<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|why| format!("Op{:?} at word {}: {why}", self.op, self.position))
    }
}

/// The operands that have not been read yet.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'m>(pub &'m [u32]);

impl Operands<'_> {
    pub fn optional(&mut self) -> Option<u32> {
        self.0.split_off_first().copied()
    }

    pub fn word(&mut self) -> Result<u32> {
        self.optional().ok_or_else(|| "an operand is missing".into())
    }

    pub fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let mut words = [0; N];
        for word in &mut words {
            *word = self.word()?;
        }
        Ok(words)
    }

    /// A number of this many bits.
    pub fn literal(&mut self, bits: u32) -> Result<u64> {
        let (low, high) = (self.word()?, if bits > 32 { self.word()? } else { 0 });
        Ok(u64::from(high) << 32 | u64::from(low))
    }

    pub fn named<T>(&mut self, decode: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word()?;
        decode(word).ok_or_else(|| format!("{word} is no {}", std::any::type_name::<T>()))
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes = self.0.iter().flat_map(|word| word.to_le_bytes());
        let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        self.0 = self.0.get(text.len() / 4 + 1..).ok_or("a string has no end")?;
        Ok(String::from_utf8_lossy(&text).into())
    }
}

impl Binary {
    /// Reads a module in either byte order, or says why the bytes are not one.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (chunks, rest) = bytes.as_chunks();
        let swapped = bytes.starts_with(&MAGIC_NUMBER.to_be_bytes());
        let decode = if swapped { u32::from_be_bytes } else { u32::from_le_bytes };
        let words: Vec<u32> = chunks.iter().copied().map(decode).collect();
        ensure!(words.first() == Some(&MAGIC_NUMBER), "the bytes are not a SPIR-V module");
        ensure!(rest.is_empty() && words.len() > HEADER_WORDS, "the SPIR-V module is truncated");
        let (major, minor) = (words[1] >> 16, words[1] >> 8 & 0xff);
        ensure!(
            major == 1 && MINOR_VERSIONS.contains(&minor),
            "the module is SPIR-V {major}.{minor}, and the device reads 1.0 to 1.{}",
            MINOR_VERSIONS.end()
        );
        let mut binary = Self {
            bytes: bytes.into(),
            instructions: split(&words)?,
            words,
            decorations: FxHashMap::default(),
            constant_sizes: FxHashMap::default(),
        };
        binary.collect_decorations()?;
        binary.constant_sizes = binary.measure_constants();
        Ok(binary)
    }

    /// The module as it was given.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The size in bytes of the specialisation constant with this `SpecId`, if there is one.
    pub fn constant_size(&self, spec_id: u32) -> Option<usize> {
        self.constant_sizes.get(&spec_id).copied()
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.instructions.iter().map(|(op, range)| Instruction {
            op: *op,
            operands: Operands(&self.words[range.clone()]),
            position: range.start - 1,
        })
    }

    pub(crate) fn decoration(&self, id: Id, kind: Decoration) -> Option<Operands<'_>> {
        self.find(id, Mark::Plain(kind))
    }

    pub(crate) fn is_decorated(&self, id: Id, kind: Decoration) -> bool {
        self.decoration(id, kind).is_some()
    }

    pub(crate) fn has_attribute(&self, id: Id, attribute: FunctionParameterAttribute) -> bool {
        self.find(id, Mark::Attribute(attribute)).is_some()
    }

    pub(crate) fn spec_id(&self, id: Id) -> Option<u32> {
        self.decoration(id, Decoration::SpecId)?.optional()
    }

    fn find(&self, id: Id, mark: Mark) -> Option<Operands<'_>> {
        let (_, range) = self.decorations.get(&id)?.iter().find(|known| known.0 == mark)?;
        Some(Operands(&self.words[range.clone()]))
    }

    fn collect_decorations(&mut self) -> Result {
        for (op, range) in &self.instructions {
            let mut operands = Operands(&self.words[range.clone()]);
            let (targets, marks) = match op {
                Op::Decorate => {
                    let (target, kind) = (operands.word()?, operands.named(Decoration::from_u32)?);
                    let mark = match kind {
                        Decoration::FuncParamAttr => {
                            Mark::Attribute(operands.named(FunctionParameterAttribute::from_u32)?)
                        }
                        _ => Mark::Plain(kind),
                    };
                    (vec![target], vec![(mark, range.start + 2..range.end)])
                }
                Op::GroupDecorate => {
                    let group = self.decorations.get(&operands.word()?);
                    (operands.0.to_vec(), group.cloned().unwrap_or_default())
                }
                _ => continue,
            };
            for target in targets {
                let known = self.decorations.entry(target).or_default();
                for mark in &marks {
                    if known.iter().all(|other| other.0 != mark.0) {
                        known.push(mark.clone());
                    }
                }
            }
        }
        Ok(())
    }

    fn measure_constants(&self) -> FxHashMap<u32, usize> {
        let (mut type_sizes, mut sizes) = (FxHashMap::default(), FxHashMap::default());
        for Instruction { op, operands, .. } in self.instructions() {
            match (op, operands.0) {
                (Op::TypeBool, &[id]) => _ = type_sizes.insert(id, 1),
                (Op::TypeInt | Op::TypeFloat, &[id, bits, ..]) => {
                    type_sizes.insert(id, bits.min(64) as usize / 8);
                }
                (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, [ty, id, ..]) => {
                    sizes.extend(self.spec_id(*id).zip(type_sizes.get(ty).copied()));
                }
                _ => {}
            }
        }
        sizes
    }
}

/// Each instruction, with the place of its operands.
fn split(words: &[u32]) -> Result<Vec<(Op, Range<usize>)>> {
    let (mut instructions, mut start) = (Vec::new(), HEADER_WORDS);
    while let Some(&first) = words.get(start) {
        let (end, opcode) = (start + (first >> 16) as usize, first & 0xffff);
        ensure!(start < end && end <= words.len(), "the instruction at word {start} is truncated");
        let Some(op) = Op::from_u32(opcode) else {
            bail!("unknown opcode {opcode} at word {start}")
        };
        instructions.push((op, start + 1..end));
        start = end;
    }
    Ok(instructions)
}
