//! The language's file tests, cut up and rejoined at random. Whatever comes of it, the front end
//! gives valid code or an error. `GANTRY_MUTATIONS` sets how many are tried.

use std::fs;
use std::path::Path;

use gantry_clc::{Config, Version};

use super::build_with;

/// Each sample, as words and single other bytes.
fn samples() -> Vec<Vec<Vec<u8>>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests");
    let entries =
        ["language", "diagnostics"].into_iter().flat_map(|it| fs::read_dir(root.join(it)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let pieces = |text: String| {
        let code: String =
            text.lines().flat_map(|line| [line.split("//").next().unwrap().trim(), "\n"]).collect();
        code.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).map(Vec::from).collect()
    };
    paths.iter().map(|path| pieces(fs::read_to_string(path).unwrap())).collect()
}

fn mutant(samples: &[Vec<Vec<u8>>], seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    let original = random.choice(samples).unwrap();
    let mut pieces = original.clone();
    for _ in 0..random.usize(1..4) {
        let donor = if random.bool() { original } else { random.choice(samples).unwrap() };
        let (at, from) = (random.usize(..pieces.len()), random.usize(..donor.len()));
        let (mut cut, mut pasted) = (random.usize(..3), random.usize(1..6));
        if random.bool() {
            (cut, pasted) = (1, 1);
        }
        let is_alike = |piece: &&Vec<u8>| {
            piece[0].is_ascii_punctuation() == pieces[at][0].is_ascii_punctuation()
        };
        let new: Vec<_> =
            donor[from..].iter().skip_while(|it| !is_alike(it)).take(pasted).cloned().collect();
        pieces.splice(at..pieces.len().min(at + cut), new);
    }
    pieces.concat()
}

#[test]
fn GivenMutatedProgramsWhenBuildingThenEachGivesValidCodeOrAnError() {
    let count = std::env::var("GANTRY_MUTATIONS").map_or(2000, |it| it.parse().unwrap());
    let samples = samples();
    for seed in 0..count {
        let source = mutant(&samples, seed);
        let version = if seed % 2 == 0 { Version::V1_2 } else { Version::V3_0 };
        let outcome = std::panic::catch_unwind(|| {
            build_with(&source, &Config { version, ..Config::default() })
        });
        let (log, module) = outcome
            .unwrap_or_else(|_| panic!("seed {seed}:\n{}", String::from_utf8_lossy(&source)));
        assert!(module.is_some() || log.contains("error: "), "seed {seed} fails silently");
        assert!(!log.contains("internal compiler error"), "seed {seed}: {log}");
    }
}
