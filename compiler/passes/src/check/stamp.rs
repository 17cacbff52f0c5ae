//! What a cell of the shadow holds: who touched a granule last, and when.
//!
//! A word is `time | several | actor`. Two words *meet* if they have the same time and differ
//! otherwise, and the bit `several` then says that more than the one actor has been there.
//!
//! A stamp is one word, of a work-item and its count of barriers. In a kernel with sub-group
//! barriers that word counts those, and a high word has the sub-group and the group's barriers.

use gantry_ir::{Binary, Builder, Compare, Query, Type, Value};
use smallvec::SmallVec;

use super::Emitter;
use super::shadow::{Clock, Shadow, linear_id};

const SEVERAL: i64 = crate::MAX_GROUP_ITEMS as i64;
const TIME_SHIFT: u32 = SEVERAL.ilog2() + 1;

pub struct Stamp {
    pub ty: Type,
    own: Value,
    /// The bits of a word that may differ for it to meet. None, once a time outgrows its field.
    actor_bits: Value,
}

impl Stamp {
    pub fn new(emitter: &mut Emitter, shadow: &mut Shadow, ty: Type) -> Self {
        let item = linear_id(emitter);
        let mut words = SmallVec::<[_; 2]>::new();
        if ty == Type::I64 {
            let size = emitter.query(Query::SubGroupSize);
            words.push((Clock::Group, emitter.b.binary(Binary::DivU, item, size)));
        }
        words.push((if ty == Type::I64 { Clock::SubGroup } else { Clock::Group }, item));

        let none = emitter.b.int(ty, 0);
        let (mut own, mut actor_bits) = (none, emitter.b.int(ty, (1 << TIME_SHIFT) - 1));
        for (clock, actor) in words {
            let (time, b) = (shadow.time(emitter, clock), &mut emitter.b);
            let fits = b.compare_imm(Compare::LtU, time, 1 << (32 - TIME_SHIFT));
            let time = b.binary_imm(Binary::Shl, time, TIME_SHIFT.into());
            let word = b.binary(Binary::Add, time, actor);
            let (high, low) = (b.binary_imm(Binary::Shl, own, 32), b.resize(ty, false, word));
            (own, actor_bits) =
                (b.binary(Binary::Add, high, low), b.select(fits, actor_bits, none));
        }
        Self { ty, own, actor_bits }
    }

    /// For each word, its shift, and whether it meets that of `earlier` while higher ones agree.
    fn words(&self, b: &mut Builder, earlier: Value) -> SmallVec<[(u32, Value); 2]> {
        let difference = b.binary(Binary::Xor, earlier, self.own);
        let word = |shift: u32| {
            let difference = b.binary_imm(Binary::ShrU, difference, shift.into());
            let unless_equal = b.binary_imm(Binary::Sub, difference, 1);
            (shift, b.compare(Compare::LtU, unless_equal, self.actor_bits))
        };
        (0..self.ty.bits()).step_by(32).map(word).collect()
    }

    /// Whether nothing orders the access that left `earlier` before this one.
    pub fn meets(&self, b: &mut Builder, earlier: Value) -> Value {
        let never = b.int(Type::BOOL, 0);
        let words = self.words(b, earlier).into_iter();
        words.fold(never, |any, (_, meets)| b.binary(Binary::Or, any, meets))
    }

    /// What stands for both accesses.
    pub fn after(&self, b: &mut Builder, earlier: Value) -> Value {
        self.words(b, earlier).into_iter().fold(self.own, |otherwise, (shift, meets)| {
            let both = b.binary_imm(Binary::Or, earlier, SEVERAL << shift);
            b.select(meets, both, otherwise)
        })
    }

    /// The linear local id of a work-item that has left `stamp`.
    pub fn item(b: &mut Builder, stamp: Value) -> Value {
        b.binary_imm(Binary::And, stamp, SEVERAL - 1)
    }
}
