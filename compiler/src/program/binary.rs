//! Program binaries. One holds what rebuilds the program, and no machine code, so it opens in
//! later releases and on other CPUs.
//!
//! | Bytes | Contents |
//! |---|---|
//! | 8 | `GANTRYCL` |
//! | 4 | The format version, little-endian |
//! | 4 | The CRC-32 of the rest, little-endian |
//! | the rest | A [`Body`] in postcard's wire format |

use std::sync::{Arc, LazyLock};

use gantry_clc::{Config, Unit, Warnings};
use gantry_ir::Module;
use gantry_spirv::Specializations;
use serde::{Deserialize, Serialize};

use super::{Il, Options, Outcome, Program, ProgramKind, Source, Stage, assemble, isolated};

const MAGIC: &[u8; 8] = b"GANTRYCL";
const VERSION: u32 = 1;

/// The kinds, by their number in a binary.
const KINDS: [ProgramKind; 3] =
    [ProgramKind::Object, ProgramKind::Library, ProgramKind::Executable];

/// The order and types of the fields, here and in [`SavedUnit`], are the format.
#[derive(Serialize, Deserialize)]
struct Body<'b> {
    kind: u8,
    #[serde(borrow)]
    units: Vec<SavedUnit<'b>>,
}

#[derive(Serialize, Deserialize)]
enum SavedUnit<'b> {
    OpenClC { options: &'b [u8], whole_program: bool, preprocessed: &'b [u8] },
    SpirV { options: &'b [u8], module: &'b [u8], constants: Specializations },
}

#[derive(Debug, thiserror::Error)]
pub enum BinaryError {
    #[error("the bytes are not a Gantry program binary")]
    Foreign,
    #[error("the binary has format version {0}, and this release reads version {VERSION}")]
    Version(u32),
    #[error("the binary is truncated or damaged")]
    Damaged,
    #[error("the program in the binary does not build: {0}")]
    Build(String),
}

impl Program {
    pub fn to_binary(&self) -> Vec<u8> {
        let kind =
            KINDS.iter().position(|&kind| kind == self.kind()).expect("all kinds are listed");
        let units = self.0.sources.iter().map(|source| match &**source {
            Source::OpenClC { options, whole_program, text } => {
                SavedUnit::OpenClC { options, whole_program: *whole_program, preprocessed: text }
            }
            Source::SpirV { options, il } => SavedUnit::SpirV {
                options,
                module: il.binary.bytes(),
                constants: il.constants.clone(),
            },
        });
        let body = postcard::to_stdvec(&Body { kind: kind as u8, units: units.collect() })
            .expect("writing to a vector cannot fail");
        [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    pub fn from_binary(bytes: &[u8]) -> Result<Self, BinaryError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(BinaryError::Foreign)?;
        let (version, rest) = split_word(rest)?;
        if version != VERSION {
            return Err(BinaryError::Version(version));
        }
        let (checksum, body) = split_word(rest)?;
        if checksum != crc32fast::hash(body) {
            return Err(BinaryError::Damaged);
        }
        let body: Body<'_> = postcard::from_bytes(body).map_err(|_| BinaryError::Damaged)?;
        let kind = *KINDS.get(usize::from(body.kind)).ok_or(BinaryError::Damaged)?;
        let outcome = isolated(|| rebuild(kind, &body.units));
        outcome.program.ok_or(BinaryError::Build(outcome.log))
    }
}

fn split_word(bytes: &[u8]) -> Result<(u32, &[u8]), BinaryError> {
    let (word, rest) = bytes.split_first_chunk().ok_or(BinaryError::Damaged)?;
    Ok((u32::from_le_bytes(*word), rest))
}

fn rebuild(kind: ProgramKind, units: &[SavedUnit<'_>]) -> Outcome {
    let compiled = units.iter().map(|unit| unit.compile().map(|(module, it)| (module, it.into())));
    match compiled.collect::<Result<(Vec<_>, Vec<Arc<Source>>), _>>() {
        Ok((modules, sources)) => assemble(kind, modules, sources, String::new()),
        Err(log) => Outcome::failure(log),
    }
}

impl SavedUnit<'_> {
    /// Fails with the log.
    fn compile(&self) -> Result<(Module, Source), String> {
        let (Self::OpenClC { options, .. } | Self::SpirV { options, .. }) = self;
        let options = Options::parse(options, Stage::Compile).map_err(|why| why.to_string())?;
        match *self {
            Self::OpenClC { whole_program, preprocessed, .. } => {
                // A later release may warn of more, which must not fail what `-Werror` once let by.
                let config = Config { whole_program, warnings: Warnings::Hidden, ..options.config };
                let unit = Unit::from_text(preprocessed, &config);
                let (log, module) = gantry_clc::compile(&unit, &config);
                let text = preprocessed.to_vec();
                let text = LazyLock::new(Box::new(move || text) as _);
                Ok((
                    module.ok_or(log)?,
                    Source::OpenClC { options: options.text, whole_program, text },
                ))
            }
            Self::SpirV { module, ref constants, .. } => {
                Il { constants: constants.clone(), ..Il::parse(module)? }.read(&options)
            }
        }
    }
}
