//! Finds two accesses to one byte, by different work-items, that no barrier orders.
//!
//! Two writes of the same value are taken to be harmless, as kernels that raise a flag expect.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Touch {
    Read,
    Write,
    Atomic,
}

/// A work-item between two barriers. `None` stands for several.
#[derive(Clone, Copy)]
pub struct Actor {
    pub group: Option<[usize; 3]>,
    pub barriers_passed: u64,
    /// Its number, and how many of its own barriers it has passed.
    pub sub_group: Option<(usize, u64)>,
    pub local_id: Option<[usize; 3]>,
}

impl Actor {
    fn is_concurrent(self, earlier: Self) -> bool {
        let sub_groups = self.sub_group.zip(earlier.sub_group);
        let is_ordered = self.barriers_passed != earlier.barriers_passed
            || sub_groups.is_some_and(|(own, theirs)| own.0 == theirs.0 && own.1 != theirs.1);
        self.group != earlier.group || !is_ordered && self.local_id != earlier.local_id
    }

    /// What stands for both, as far as later accesses are concerned.
    fn after(self, earlier: Self) -> Self {
        let number = |actor: Self| actor.sub_group.map(|(number, _)| number);
        let is_alone = !self.is_concurrent(earlier) || number(self) == number(earlier);
        Self {
            sub_group: self.sub_group.filter(|_| is_alone),
            group: self.group.filter(|_| self.group == earlier.group),
            local_id: self.local_id.filter(|_| !self.is_concurrent(earlier)),
            ..self
        }
    }
}

/// For each byte, who has touched it in each way.
#[derive(Default)]
pub struct History(FxHashMap<u64, [Option<Actor>; 3]>);

impl History {
    /// Notes an access, and says whether it races. `changes` is whether it alters the byte.
    pub fn record(&mut self, address: u64, actor: Actor, touch: Touch, changes: bool) -> bool {
        let earlier = self.0.entry(address).or_default();
        let races = earlier.iter().enumerate().any(|(kind, earlier)| {
            (kind != touch as usize || touch == Touch::Write && changes)
                && earlier.is_some_and(|earlier| actor.is_concurrent(earlier))
        });
        let own = &mut earlier[touch as usize];
        *own = Some(own.map_or(actor, |earlier| actor.after(earlier)));
        races
    }
}
