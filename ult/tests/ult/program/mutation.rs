//! Damaged input gets an answer that says why, and never an internal error.

use fastrand::Rng;
use gantry_compiler::{BinaryError, Options, Outcome, Program, Stage};
use gantry_ult::mutate::mutate;

use super::binary::VERSION_1;

const SOURCE: &[u8] = br#"
#define PAIR(T, ...) typedef struct { T __VA_ARGS__; } T##_pair
#if defined(N) && N > 1
PAIR(float, a, b[N]);
#endif
constant char text[] = "a\n";
enum { ONE = 1 };
inline int4 twice(int4 x) { return x.wzyx * (int4)(2, ONE, (int2)3); }
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(global int4 *out, local float *tile) {
    float_pair pair = {.b = {1.5f}};
    for (int i = 0; i < 4; i++) switch (text[i & 1]) {
        case 'a': out[i] = twice(out[i]); break;
        default: *tile += sqrt(pair.b[i % N]); goto done;
    }
done:
    barrier(CLK_LOCAL_MEM_FENCE);
}
"#;
const OPTIONS: &[u8] = b"-D N=2 -I \"a b\" -cl-std=CL3.0 -DS(x)=#x -w -cl-fast-relaxed-math";

/// Whether the build succeeds.
#[track_caller]
fn builds(source: &[u8], options: &Options) -> bool {
    let Outcome { log, program } = gantry_compiler::build(source, options);
    let is_explained = program.is_some() || log.contains("error: ");
    assert!(
        is_explained && !log.contains("internal compiler error"),
        "{log}\n{}",
        source.escape_ascii()
    );
    program.is_some()
}

#[test]
fn GivenDamagedSourcesWhenBuildingThenEachBuildsOrHasAnError() {
    let options = Options::parse(OPTIONS, Stage::Build).unwrap();
    assert!(builds(SOURCE, &options));

    let built =
        (0..400).filter(|&seed| builds(&mutate(SOURCE, &mut Rng::with_seed(seed)), &options));

    assert!((5..200).contains(&built.count()));
}

#[test]
fn GivenDamagedOptionsWhenBuildingThenTheyAreRefusedOrTheBuildIsExplained() {
    let parsed = (0..500).filter_map(|seed| {
        Options::parse(&mutate(OPTIONS, &mut Rng::with_seed(seed)), Stage::Build).ok()
    });

    assert!(parsed.filter(|options| builds(SOURCE, options)).count() > 5);
}

#[test]
fn GivenDamagedBinariesWithRightChecksumsWhenLoadingThenNoneGivesAnInternalError() {
    let (header, body) = (&VERSION_1[..12], &VERSION_1[16..]);
    let mut reached_the_front_end = 0;
    for seed in 0..400 {
        let mut damaged = mutate(body, &mut Rng::with_seed(seed));
        damaged.resize(body.len(), b' ');
        let binary = [header, &crc32fast::hash(&damaged).to_le_bytes(), &damaged].concat();

        if let Err(BinaryError::Build(log)) = Program::from_binary(&binary) {
            assert!(!log.contains("internal compiler error"), "seed {seed}: {log}");
            reached_the_front_end += 1;
        }
    }
    assert!(reached_the_front_end > 20);
}
