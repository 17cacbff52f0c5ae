//! Feeds damaged input to the parts of Gantry that read what applications give it.
//!
//! A [`Fuzzer`] starts from valid samples. A case that draws a diagnostic or an instruction not
//! seen before becomes a sample too, and so does some of what is accepted. So the cases drift ever
//! further from the originals, and no instrumented build is needed.

mod mutate;
mod samples;
mod subject;

use std::collections::HashSet;

use fastrand::Rng;

pub use self::mutate::mutate;
pub use self::subject::Subject;

/// A larger case is tried but not kept, so that cases stay quick.
const MAX_KEPT_BYTES: usize = 8 << 10;

pub struct Fuzzer {
    subject: Subject,
    rng: Rng,
    originals: Vec<Vec<u8>>,
    /// For each original, the latest accepted case that descends from it.
    descendants: Vec<Vec<u8>>,
    /// The cases that showed something new.
    novelties: Vec<Vec<u8>>,
    seen: HashSet<u64>,
    /// The cases that the subject took without an error.
    pub accepted: usize,
}

pub struct Case {
    pub bytes: Vec<u8>,
    family: Option<usize>,
}

impl Fuzzer {
    pub fn new(subject: Subject, seed: u64) -> Self {
        let originals = samples::of(subject);
        Self {
            subject,
            rng: Rng::with_seed(seed),
            descendants: originals.clone(),
            originals,
            novelties: Vec::new(),
            seen: HashSet::new(),
            accepted: 0,
        }
    }

    /// How many different diagnostics and instructions the cases have drawn.
    pub fn behaviours(&self) -> usize {
        self.seen.len()
    }

    pub fn next_case(&mut self) -> Case {
        let rng = &mut self.rng;
        let [family, other] = [(); 2].map(|()| rng.usize(..self.originals.len()));
        if rng.u32(..2000) == 0 {
            // Deletions win in the long run, so each family starts afresh now and then.
            self.descendants[family].clone_from(&self.originals[family]);
        }
        let (parent, family) = match (rng.u32(..8), rng.choice(&self.novelties)) {
            (0..2, Some(novelty)) => (novelty, None),
            (2, _) => (&self.originals[family], None),
            _ => (&self.descendants[family], Some(family)),
        };
        Case { bytes: self.subject.damage(parent, &self.originals[other], rng), family }
    }

    /// Fails, saying how, if the subject mishandles the case.
    pub fn try_case(&mut self, Case { bytes, family }: Case) -> Result<(), String> {
        let response = self.subject.examine(&bytes)?;
        let known = self.seen.len();
        self.seen.extend(response.behaviours);
        self.accepted += usize::from(response.accepted);
        if bytes.len() > MAX_KEPT_BYTES {
            return Ok(());
        }
        if self.seen.len() > known {
            self.novelties.push(bytes.clone());
        }
        if let Some(family) = family.filter(|_| response.accepted) {
            self.descendants[family] = bytes;
        }
        Ok(())
    }
}
