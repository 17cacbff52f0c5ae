//! A short spell of each fuzzer. Damaged input gets an answer that says why, and never an internal
//! error.

use gantry_ult::fixture::isolated;
use gantry_ult::fuzz::{Fuzzer, Subject};

const CASES: usize = 1000;

#[track_caller]
fn assert_survives(subject: Subject) {
    isolated(|| {
        let mut fuzzer = Fuzzer::new(subject, 0);
        for _ in 0..CASES {
            let case = fuzzer.next_case();
            let text = case.bytes.escape_ascii().to_string();
            assert_eq!(fuzzer.try_case(case), Ok(()), "{text}");
        }
        // Otherwise the cases are too badly damaged to get far, or hardly at all.
        assert!((CASES / 20..CASES * 3 / 4).contains(&fuzzer.accepted), "{}", fuzzer.accepted);
    });
}

#[test]
fn GivenDamagedDirectivesWhenPreprocessingThenEachReadsBackOrHasAnError() {
    assert_survives(Subject::Preprocessor);
}

#[test]
fn GivenDamagedSourcesWhenBuildingThenEachGivesValidCodeOrAnError() {
    assert_survives(Subject::Language);
}

#[test]
fn GivenDamagedOptionsWhenBuildingThenTheyAreRefusedOrTheBuildIsExplained() {
    assert_survives(Subject::Options);
}

#[test]
fn GivenDamagedBinariesWithRightChecksumsWhenLoadingThenNoneGivesAnInternalError() {
    assert_survives(Subject::Binary);
}
