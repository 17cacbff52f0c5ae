//! Decides when a kernel deserves new code, and what that code may rely on.
//!
//! Code is generated only once the launches that would gain have taken a good part of the time that
//! generating it will. So however sizes and arguments change, compiling keeps in step with running.

use std::sync::Arc;

use super::CodegenSettings;
use super::outline::Outline;
use super::signature::{Key, Signature};
use super::variant::Variant;

/// The most variants that a kernel keeps. The oldest makes way.
const MAX_VARIANTS: usize = 16;
/// How many signatures before the last are remembered. Each may earn a variant and its rival.
const MAX_EARLIER: usize = 5;
/// A property that has changed more often than this is expected to change again.
const MAX_STABLE_CHANGES: u8 = 1;
/// Exact code replaces code for the stable properties after running this many compile times.
const EXACT_PAYBACK: f64 = 20.0;
/// A rival gets its trial after this many.
const RIVAL_PAYBACK: f64 = 3.0;

/// A kernel that has been launched again and again is expected to go on for this many times as long.
const EXPECTED_REPEATS: f64 = 8.0;

/// Guesses for a kernel that has not been timed.
const COMPILE_NANOS: f64 = 400_000.0;
const COMPILE_NANOS_PER_INST: f64 = 10_000.0;
const GENERAL_NANOS_PER_INST: f64 = 0.1;

/// From the least to the most specialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Quickly made, for any launch.
    General,
    /// Relies on the properties that have hardly changed between launches.
    Stable,
    /// Relies on every property.
    Exact,
    /// As `Exact`, with this many packets, to be timed against the cost model's choice.
    Rival(u8),
}

#[derive(Default)]
pub struct History {
    variants: Vec<Arc<Variant>>,
    last: Signature,
    /// How often each property has differed from the launch before.
    changes: Vec<u8>,
    /// The time in general code since the last compile.
    general_nanos: f64,
    /// The time in the launches of the last signature.
    streak_nanos: f64,
    /// The same for the signatures before it, the latest last, since passes often take turns.
    earlier: Vec<(Signature, f64)>,
}

impl History {
    /// The variant to run, or the tier of the one to generate.
    pub fn choose(
        &self,
        settings: &CodegenSettings,
        outline: &Outline,
        signature: &Signature,
        items: f64,
    ) -> Result<&Arc<Variant>, Tier> {
        let admitted = self.variants.iter().filter(|variant| variant.key.admits(signature));
        let rank = |variant: &&Arc<Variant>| {
            (variant.tier == Tier::General, variant.openness, variant.record())
        };
        let best = admitted.clone().min_by_key(rank);
        if settings.general {
            return best.ok_or(Tier::General);
        }
        let streak_nanos = match *signature == self.last {
            true => self.streak_nanos,
            false => self.position(signature).map_or(0.0, |index| self.earlier[index].1),
        };
        if let Some(exact) = best.filter(|variant| variant.openness == 0) {
            let is_due = |_: &u8| {
                streak_nanos > RIVAL_PAYBACK * exact.compile_nanos
                    && admitted.filter(|variant| variant.openness == 0).count() == 1
            };
            return exact
                .layout
                .rival
                .filter(is_due)
                .map_or(Ok(exact), |packets| Err(Tier::Rival(packets)));
        }
        let guessed_nanos = || {
            items
                * outline
                    .workload
                    .insts(signature.global(), |offset| signature.word(outline, offset))
                * GENERAL_NANOS_PER_INST
        };
        let nanos = match best {
            // The launch that was timed may have had much shorter loops.
            Some(general) if general.tier == Tier::General => {
                general.estimate_nanos(items).max(guessed_nanos())
            }
            Some(variant) => variant.estimate_nanos(items),
            None => guessed_nanos(),
        };
        let timed = self.variants.iter().rfind(|variant| variant.tier != Tier::General);
        let guess = COMPILE_NANOS + COMPILE_NANOS_PER_INST * outline.size;
        let compile_nanos = timed.map_or(guess, |variant| variant.compile_nanos);
        if EXPECTED_REPEATS * streak_nanos + nanos > EXACT_PAYBACK * compile_nanos {
            return Err(Tier::Exact);
        }
        // Code for one image format is quicker to generate than code for all.
        let is_cheaper = outline.has_images && self.variants.is_empty();
        match best {
            Some(variant) if variant.tier != Tier::General => Ok(variant),
            _ if settings.target.is_some()
                || is_cheaper
                || EXPECTED_REPEATS * self.general_nanos + nanos > compile_nanos =>
            {
                Err(Tier::Stable)
            }
            _ => best.ok_or(Tier::General),
        }
    }

    pub fn variants(&self) -> impl Iterator<Item = &Variant> {
        self.variants.iter().map(Arc::as_ref)
    }

    fn position(&self, signature: &Signature) -> Option<usize> {
        self.earlier.iter().position(|(earlier, _)| earlier == signature)
    }

    fn has_changed(&self, signature: &Signature, index: usize) -> bool {
        self.last.0.get(index).is_some_and(|&last| last != signature.0[index])
    }

    pub fn key(&self, tier: Tier, signature: &Signature) -> Key {
        let changes = |index: usize| {
            self.changes
                .get(index)
                .unwrap_or(&0)
                .saturating_add(self.has_changed(signature, index).into())
        };
        signature.key(|index| match tier {
            Tier::General => false,
            Tier::Stable => Signature::is_flag(index) || changes(index) <= MAX_STABLE_CHANGES,
            Tier::Exact | Tier::Rival(_) => true,
        })
    }

    pub fn add(&mut self, variant: Arc<Variant>) {
        if self.variants.len() == MAX_VARIANTS {
            // Exact variants go first, since the others stand in for them.
            let oldest = self.variants.iter().position(|variant| variant.openness == 0);
            self.variants.remove(oldest.unwrap_or(0));
        }
        self.variants.push(variant);
        self.general_nanos = 0.0;
    }

    pub fn record(&mut self, signature: &Signature, variant: &Variant, items: f64) {
        if *signature != self.last {
            self.changes.resize(signature.0.len(), 0);
            for index in 0..signature.0.len() {
                self.changes[index] =
                    self.changes[index].saturating_add(self.has_changed(signature, index).into());
            }
            let known = self.position(signature).map(|index| self.earlier.remove(index).1);
            if self.earlier.len() == MAX_EARLIER {
                self.earlier.remove(0);
            }
            let last = std::mem::replace(&mut self.last, signature.clone());
            self.earlier
                .push((last, std::mem::replace(&mut self.streak_nanos, known.unwrap_or(0.0))));
        }
        let nanos = variant.estimate_nanos(items);
        self.streak_nanos += nanos;
        if variant.tier == Tier::General {
            self.general_nanos += nanos;
        }
    }
}
