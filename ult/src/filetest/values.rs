//! Lists of numbers, as file tests write them.

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use gantry_ir::Type;
use gantry_ir::eval::{float, float_bits};

/// The type of the numbers in a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element {
    pub ty: Type,
    pub signed: bool,
}

/// The bits of each number, or `None` where any will do.
pub type Pattern = Vec<Option<u64>>;

impl Element {
    /// The lanes of an OpenCL C type, or of what it points to.
    pub fn of(type_name: &str) -> Option<Self> {
        let name = type_name.trim_end_matches(|c: char| c == '*' || c.is_ascii_digit());
        let name = name.trim_start_matches("atomic_");
        let ty = match name.trim_start_matches('u') {
            "char" | "bool" => Type::I8,
            "short" | "half" => Type::I16,
            "int" | "sampler_t" => Type::I32,
            "long" => Type::I64,
            "float" => Type::F32,
            "double" => Type::F64,
            _ => return None,
        };
        Some(Self { ty, signed: !name.starts_with('u') })
    }

    /// Reads one item, or a list of them in square brackets.
    pub fn parse(self, text: &str, random: &mut Rng) -> Result<Pattern> {
        let mut pattern = Vec::new();
        for word in text.trim_start_matches('[').trim_end_matches(']').split_whitespace() {
            let (item, count) = word.split_once('*').unwrap_or((word, "1"));
            for _ in 0..count.parse::<usize>().with_context(|| format!("in `{word}`"))? {
                self.push_item(item, random, &mut pattern)
                    .with_context(|| format!("in `{word}`"))?;
            }
        }
        Ok(pattern)
    }

    fn push_item(self, item: &str, random: &mut Rng, pattern: &mut Pattern) -> Result<()> {
        if let Some((start, rest)) = item.split_once("..") {
            let (end, step) = rest.split_once(':').unwrap_or((rest, "1"));
            let (start, end, step): (i64, i64, i64) = (start.parse()?, end.parse()?, step.parse()?);
            let numbers = (0..).map(|index| start + index * step);
            let numbers = numbers.take_while(|number| (end - number) * step > 0);
            pattern.extend(numbers.map(|number| Some(self.whole(number))));
        } else {
            pattern.push(match item {
                "_" => None,
                "?" => Some(self.random(random)),
                _ => Some(self.number(item)?),
            });
        }
        Ok(())
    }

    fn number(self, text: &str) -> Result<u64> {
        let bits = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16)?,
            None if self.ty == Type::F32 => text.parse::<f32>()?.to_bits().into(),
            None if self.ty == Type::F64 => text.parse::<f64>()?.to_bits(),
            None if text.starts_with('-') => self.whole(text.parse()?),
            None => text.parse()?,
        };
        if bits > self.ty.ones() {
            bail!("the number does not fit {}", self.ty);
        }
        Ok(bits)
    }

    fn whole(self, number: i64) -> u64 {
        if self.ty.is_float() {
            float_bits(self.ty, number as f64)
        } else {
            number as u64 & self.ty.ones()
        }
    }

    /// Mostly ordinary numbers, with enough extreme ones to reach rare paths.
    fn random(self, random: &mut Rng) -> u64 {
        let (ones, sign) = (self.ty.ones(), 1 << (self.ty.bits() - 1));
        match random.u32(..32) {
            0 => [sign, sign - 1, ones, 1][random.usize(..4)],
            1 if self.ty.is_float() => float_bits(self.ty, f64::INFINITY) | random.u64(..) & sign,
            1..8 => self.whole(random.i64(-8..16)),
            8..30 if self.ty.is_float() => float_bits(self.ty, (random.f64() - 0.4) * 300.0),
            _ => random.u64(..) & ones,
        }
    }

    pub fn encode(self, pattern: &Pattern) -> Vec<u8> {
        let bytes = |bits: &Option<u64>| bits.unwrap_or(0).to_le_bytes();
        pattern
            .iter()
            .flat_map(|bits| bytes(bits).into_iter().take(self.ty.bytes() as usize))
            .collect()
    }

    pub fn decode(self, bytes: &[u8]) -> Pattern {
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        bytes.chunks(self.ty.bytes() as usize).map(|bytes| Some(bits(bytes))).collect()
    }

    /// Says how `found` differs from `wanted`. Any NaN is as good as another.
    pub fn compare(self, found: &Pattern, wanted: &Pattern) -> Result<()> {
        if found.len() != wanted.len() {
            bail!("there are {} numbers, not {}", found.len(), wanted.len());
        }
        let is_nan = |bits| self.ty.is_float() && float(self.ty, bits).is_nan();
        let differs = |&index: &usize| {
            found[index]
                .zip(wanted[index])
                .is_some_and(|(x, y)| x != y && !(is_nan(x) && is_nan(y)))
        };
        let wrong: Vec<usize> = (0..found.len()).filter(differs).collect();
        let Some(&first) = wrong.first() else { return Ok(()) };
        let shown = first..found.len().min(first + 8);
        bail!(
            "{} of {} numbers differ, at {:?}\n  from index {first}: [{}]\n  instead of: [{}]",
            wrong.len(),
            found.len(),
            &wrong[..wrong.len().min(12)],
            self.show(&found[shown.clone()]),
            self.show(&wanted[shown]),
        )
    }

    fn show(self, numbers: &[Option<u64>]) -> String {
        let show = |number: &Option<u64>| match *number {
            None => "_".into(),
            Some(bits) if self.ty == Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Some(bits) if self.ty == Type::F64 => format!("{:?}", f64::from_bits(bits)),
            Some(bits) if self.signed => self.ty.signed(bits).to_string(),
            Some(bits) => bits.to_string(),
        };
        numbers.iter().map(show).collect::<Vec<_>>().join(" ")
    }
}
