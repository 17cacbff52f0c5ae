//! What is fuzzed, and what must hold of its response to any input.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::discriminant;
use std::panic::catch_unwind;

use fastrand::Rng;
use gantry_clc::{Config, EmbeddedHeader, Unit};
use gantry_compiler::{ArgKind, BinaryError, Options, Outcome, Program, ProgramKind, Stage};

use super::mutate::{corrupt, mutate};
use crate::fixture::{Engine, Grid, KernelFixture};

/// The magic number and the format version. The checksum follows.
const BINARY_START: &[u8] = b"GANTRYCL\x01\0\0\0";
pub(super) const BINARY_HEADER_BYTES: usize = BINARY_START.len() + 4;

/// Uses each macro that the samples of options define.
const OPTIONS_SOURCE: &[u8] = b"
#ifndef T
#define T int
#endif
kernel void k(global T *p) {
#if defined(N) && N > 1
    *p = N + 0.1;
#endif
#ifdef F
    *p += F(1, 2);
#endif
#ifdef S
    printf(S(a + b));
#endif
#ifdef TEXT
    printf(TEXT);
#endif
}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Subject {
    /// Its output must read back as it was written, since binaries hold it.
    Preprocessor,
    /// What builds goes on to machine code, and must open again as a binary.
    Language,
    Options,
    /// A case is what follows the checksum, which is made right.
    Binary,
}

#[derive(Default)]
pub struct Response {
    pub accepted: bool,
    /// Hashes of the kinds of diagnostic and instruction that came of the case.
    pub behaviours: Vec<u64>,
}

impl Subject {
    pub(super) fn damage(self, parent: &[u8], donor: &[u8], rng: &mut Rng) -> Vec<u8> {
        if self != Self::Binary {
            return mutate(parent, donor, rng);
        }
        let mut bytes = parent.to_vec();
        match rng.u32(..16) {
            0 => bytes.truncate(rng.usize(..=parent.len())),
            1..9 => corrupt(&mut bytes, rng),
            _ => {
                // The lengths in the container stay true.
                bytes = mutate(parent, donor, rng);
                bytes.resize(parent.len(), b' ');
            }
        }
        bytes
    }

    /// Fails, saying how, if the case is mishandled. The same case always takes the same course.
    pub fn examine(self, case: &[u8]) -> Result<Response, String> {
        let examine = || {
            let mut response = Response::default();
            response.accepted = match self {
                Self::Preprocessor => response.preprocess(case)?,
                Self::Language => response.build(case)?,
                Self::Options => response.parse_options(case)?,
                Self::Binary => response.open_binary(case)?,
            };
            Ok(response)
        };
        catch_unwind(examine)
            .unwrap_or_else(|panic| Err(gantry_compiler::panic_message(&*panic).into()))
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Response {
    fn preprocess(&mut self, case: &[u8]) -> Result<bool, String> {
        let header =
            |name: &str, text: &[u8]| EmbeddedHeader { name: name.into(), text: text.into() };
        let once = header("once.h", b"#pragma once\n#define ONCE(x) (x + __LINE__)\n");
        let config = Config { headers: vec![once, header("self.h", case)], ..Config::default() };
        let unit = gantry_clc::preprocess(case, &config);
        let (log, module) = gantry_clc::compile(&unit, &config);
        self.note_log(&log, module.is_some())?;
        let (log, again) = gantry_clc::compile(&Unit::from_text(&unit.to_text(), &config), &config);
        self.note_log(&log, again.is_some())?;
        let Some(module) = module else { return Ok(false) };
        if again.is_none_or(|again| again.to_string() != module.to_string()) {
            return Err(format!("the preprocessed text gives other code\n{log}"));
        }
        Ok(true)
    }

    fn build(&mut self, case: &[u8]) -> Result<bool, String> {
        let mut rng = Rng::with_seed(hash(case));
        let options = ["", "-cl-std=CL3.0", "-cl-std=CL3.0 -cl-fast-relaxed-math"][rng.usize(..3)];
        let Some(program) = self.note(KernelFixture::try_build(case, options))? else {
            return Ok(false);
        };
        // Each of these takes as long as many builds.
        match rng.u32(..8) {
            0 => reopen(&program)?,
            1 => self.generate_code(program, &mut rng)?,
            _ => {}
        }
        Ok(true)
    }

    /// Compiles one kernel for a launch, without running it.
    fn generate_code(&mut self, program: Program, rng: &mut Rng) -> Result<(), String> {
        let Some(info) = rng.choice(&program.module().kernels).cloned() else { return Ok(()) };
        let engine = rng.choice(Engine::variants()).expect("an engine");
        let mut args = vec![0; info.arg_block_bytes as usize];
        for arg in info.args.iter().filter(|arg| matches!(arg.kind, ArgKind::Value { .. })) {
            args[arg.offset as usize] = rng.u8(..);
        }
        let [x, y] = [[1, 1], [7, 1], [64, 1], [8, 8], [16, 16]][rng.usize(..5)];
        let local = info.required_local_size.unwrap_or([x, y, 1]);
        if local.iter().any(|&size| size > gantry_compiler::MAX_GROUP_ITEMS) {
            return Ok(());
        }
        let Grid(range) = Grid::new(local.map(|size| 4 * size)).local(local);
        let fixture = KernelFixture::of(program).on(engine);
        let prepared = fixture
            .kernel(&info.name)
            .and_then(|it| it.prepare(&range, &args, 2).map(drop).map_err(|why| why.to_string()));
        let Err(why) = prepared else { return Ok(()) };
        self.note_log(&format!("error: {why}"), false).map_err(|why| format!("{why} ({engine})"))
    }

    fn parse_options(&mut self, case: &[u8]) -> Result<bool, String> {
        let [build, compile, link] =
            [Stage::Build, Stage::Compile, Stage::Link].map(|stage| Options::parse(case, stage));
        for why in [&build, &compile, &link].into_iter().filter_map(|it| it.as_ref().err()) {
            self.note_log(&format!("error: {why}"), false)?;
        }
        let Ok(options) = build else { return Ok(link.is_ok()) };
        let program = self.note(gantry_compiler::build(OPTIONS_SOURCE, &options))?;
        program.as_ref().map_or(Ok(false), |program| reopen(program).map(|()| true))
    }

    fn open_binary(&mut self, case: &[u8]) -> Result<bool, String> {
        let binary = [BINARY_START, &crc32fast::hash(case).to_le_bytes(), case].concat();
        let outcome = match Program::from_binary(&binary) {
            Ok(program) => Outcome { log: String::new(), program: Some(program) },
            Err(BinaryError::Build(log)) => Outcome { log: format!("error: {log}"), program: None },
            Err(why) => Outcome { log: format!("error: {why}"), program: None },
        };
        let Some(program) = self.note(outcome)? else { return Ok(false) };
        reopen(&program)?;
        if program.kind() != ProgramKind::Executable {
            self.note(gantry_compiler::link(&[program], &Options::default()))?;
        }
        Ok(true)
    }

    fn note(&mut self, Outcome { log, program }: Outcome) -> Result<Option<Program>, String> {
        self.note_log(&log, program.is_some())?;
        for func in program.iter().flat_map(|program| program.module().functions.values()) {
            let insts = func.insts.values();
            self.behaviours.extend(insts.map(|inst| hash((discriminant(&inst.op), inst.ty))));
            self.behaviours.dedup();
        }
        Ok(program)
    }

    fn note_log(&mut self, log: &str, succeeded: bool) -> Result<(), String> {
        if let Some(line) = log.lines().find(|line| line.contains("internal compiler error")) {
            return Err(line.into());
        }
        if !succeeded && !log.contains("error: ") {
            return Err("a failure has no error in its log".into());
        }
        let messages = log.lines().filter(|line| !line.contains(" | ")).filter_map(|line| {
            line.split_once("error: ").or_else(|| line.split_once("warning: ")).map(|it| it.1)
        });
        // What a message quotes, and its numbers, are the case's own.
        let kind = |message: &str| {
            let mut parts = message.split(['\'', '"', '`', '#']);
            let unquoted = [parts.next(), parts.nth(1).filter(|_| parts.next().is_none())];
            let unquoted = unquoted.into_iter().flatten().flat_map(str::chars);
            hash(unquoted.filter(|it| it.is_ascii_alphabetic()).take(24).collect::<String>())
        };
        self.behaviours.extend(messages.map(kind));
        Ok(())
    }
}

/// Checks that the program's binary opens, with the same code.
fn reopen(program: &Program) -> Result<(), String> {
    let again = Program::from_binary(&program.to_binary())
        .map_err(|why| format!("the binary does not open: {why}"))?;
    if again.module().to_string() != program.module().to_string() {
        return Err("the binary gives other code".into());
    }
    Ok(())
}
