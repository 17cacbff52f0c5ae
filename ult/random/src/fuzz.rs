//! Runs a fuzzer for some minutes, under a cap on memory and on the time of a case.

use std::collections::HashSet;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, panic};

use anyhow::{Result, anyhow, ensure};
use gantry_ult::fixture::cap_memory;
use gantry_ult::fuzz::{Fuzzer, Subject};

const SECONDS_PER_CASE: u32 = 60;

pub fn run(subject: Subject, minutes: f64, seed: u64) -> Result<()> {
    let path = |name: &str| -> PathBuf {
        env::temp_dir().join(format!("gantry-fuzz-{subject}-{seed}-{name}"))
    };
    println!("A case that kills this process will be in {}", path("last").display());
    let last = File::create(path("last"))?;
    cap_memory();
    // A caught panic is reported with its case.
    panic::set_hook(Box::new(|_| {}));

    let end = Instant::now() + Duration::try_from_secs_f64(60.0 * minutes)?;
    let (mut fuzzer, mut faults, mut cases) = (Fuzzer::new(subject, seed), HashSet::new(), 0);
    while Instant::now() < end {
        let case = fuzzer.next_case();
        last.write_all_at(&case.bytes, 0)?;
        last.set_len(case.bytes.len() as u64)?;
        // SAFETY: the signal only ends this process.
        unsafe { libc::alarm(SECONDS_PER_CASE) };
        if let Err(why) = fuzzer.try_case(case)
            && faults
                .insert(why.chars().filter(char::is_ascii_alphabetic).take(60).collect::<String>())
        {
            let saved = path(&cases.to_string());
            fs::copy(path("last"), &saved)?;
            println!("{}: {why}", saved.display());
        }
        cases += 1;
    }
    fs::remove_file(path("last"))?;
    let (accepted, behaviours) = (fuzzer.accepted, fuzzer.behaviours());
    println!("{cases} cases, {accepted} accepted, {behaviours} kinds of message and instruction");
    ensure!(faults.is_empty(), "`gantry-random fuzz {subject} --replay FILE` repeats a finding");
    Ok(())
}

pub fn replay(subject: Subject, path: &Path) -> Result<()> {
    let response = subject.examine(&fs::read(path)?).map_err(|why| anyhow!(why))?;
    println!("the case is {}", if response.accepted { "accepted" } else { "refused" });
    Ok(())
}
