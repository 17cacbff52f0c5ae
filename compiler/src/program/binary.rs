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
use serde::{Deserialize, Serialize};

use super::{Options, Outcome, Program, ProgramKind, Source, Stage, assemble, isolated};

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
        let units = self.0.sources.iter().map(|source| SavedUnit::OpenClC {
            options: &source.options,
            whole_program: source.whole_program,
            preprocessed: &source.text,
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
    let (mut modules, mut sources) = (Vec::new(), Vec::new());
    for &SavedUnit::OpenClC { options, whole_program, preprocessed } in units {
        let options = match Options::parse(options, Stage::Compile) {
            Ok(options) => options,
            Err(error) => return Outcome::failure(error.to_string()),
        };
        // A later release may warn of more, which must not fail a program saved under `-Werror`.
        let config = Config { whole_program, warnings: Warnings::Hidden, ..options.config };
        match gantry_clc::compile(&Unit::from_text(preprocessed, &config), &config) {
            (_, Some(module)) => modules.push(module),
            (log, None) => return Outcome::failure(log),
        }
        let text = preprocessed.to_vec();
        let text = LazyLock::new(Box::new(move || text) as _);
        sources.push(Arc::new(Source { options: options.text, whole_program, text }));
    }
    assemble(kind, modules, sources, String::new())
}
