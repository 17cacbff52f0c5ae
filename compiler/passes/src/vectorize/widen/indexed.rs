//! Emits accesses whose lanes are at constant distances from a scalar address, following the
//! [`Pattern`] of each packet.

use std::rc::Rc;

use gantry_ir::{Binary, Cast, Compare, Mem, Op, Space, Type, Unary, Value};
use smallvec::{SmallVec, smallvec};

use super::access::{LINE_BYTES, Pattern, Wants, locate, row_step};
use super::memory::Accesses;
use super::route::{route, shuffle};
use super::unshuffled::Routed;
use super::{Packets, Widener};
use crate::launch::ARENA_PADDING_BYTES;

/// How far past a masked access the cache is filled.
const AHEAD_BYTES: i64 = 1024;

/// One packet's part in some accesses.
#[derive(Clone, Copy)]
struct Part<'a> {
    accesses: &'a Accesses,
    base: Value,
    packet: usize,
    lanes: &'a [i64],
    mask: Value,
    /// Whether loads may ignore the mask.
    is_readable: bool,
    /// Whether all that is near the lanes is the arena or its padding.
    is_padded: bool,
}

impl Widener<'_, '_> {
    pub(super) fn indexed(
        &mut self,
        accesses: &Accesses,
        base: Value,
        offsets: &[i64],
    ) -> Vec<Packets> {
        // Some lane is on and has an address in the arena, so all the others are in its padding.
        // A tally's copy is private, but elsewhere.
        let is_padded = matches!(accesses.mem.space, Space::Local | Space::Private)
            && self.aliasing.origin(accesses.address, Space::Generic).space != Space::Global
            && offsets.iter().all(|offset| offset.unsigned_abs() < ARENA_PADDING_BYTES as u64 / 4);
        let is_readable = self.mask.full || is_padded;
        let one_packet = |this: &mut Self, accesses: &Accesses, packet: usize| {
            let lanes = &offsets[packet * this.lanes()..][..this.lanes()];
            let part = Part {
                accesses,
                base,
                packet,
                lanes,
                mask: this.mask.packets[packet],
                is_readable,
                is_padded,
            };
            let pattern = Pattern::new(lanes, &accesses.offsets, accesses.size());
            if is_readable
                && let Some(loaded) = this.indexed_pieces(accesses, base, lanes, &pattern, packet)
            {
                return loaded;
            }
            this.fetch_ahead(part, &pattern);
            let result = match &pattern {
                Pattern::Uniform => Some(this.one_element(part)),
                Pattern::Runs(runs) => Some(this.runs(part, runs)),
                Pattern::Windows(windows) if accesses.is_store() => {
                    this.store_windows(part, windows)
                }
                Pattern::Windows(windows) => this.load_windows(part, windows),
                Pattern::Scattered => None,
            };
            if packet == 0 {
                let how = pattern.describe(lanes, accesses.size());
                this.remark_access(accesses, how.filter(|_| result.is_some()));
            }
            result.unwrap_or_else(|| {
                let is_narrow = lanes.iter().all(|&lane| i32::try_from(lane).is_ok());
                let ty = this.packet_type(if is_narrow { Type::I32 } else { Type::I64 });
                let lanes: SmallVec<[u64; 16]> = lanes.iter().map(|&lane| lane as u64).collect();
                let lanes = this.b.func.constant_lanes(ty, &lanes);
                this.scatter(accesses, base, lanes, packet)
            })
        };
        let is_whole = self.mask.full || (is_padded && !accesses.is_store());
        let step = row_step(self.gang, offsets, &accesses.offsets, accesses.size());
        let Some(step) = step.filter(|_| is_whole && !accesses.mem.volatile) else {
            return self.by_packet(accesses, |this, packet| one_packet(this, accesses, packet));
        };
        // The packets below one of the first row become further members of its accesses.
        let [columns, rows] = self.gang.packets.map(|count| count as usize);
        let below = |data: &Packets, row: usize| Packets::from_slice(&data[row * columns..]);
        let joined = Accesses {
            offsets: (0..rows as i64)
                .flat_map(|row| accesses.offsets.iter().map(move |it| it + row * step))
                .collect(),
            data: (0..rows)
                .flat_map(|row| accesses.data.iter().map(move |it| below(it, row)))
                .collect(),
            members: SmallVec::new(),
            ..*accesses
        };
        let loaded: Vec<_> = (0..columns).map(|column| one_packet(self, &joined, column)).collect();
        self.by_packet(accesses, |_, packet| {
            let mut rows = loaded[packet % columns].chunks(accesses.offsets.len());
            rows.nth(packet / columns).unwrap_or_default().to_vec()
        })
    }

    fn one_element(&mut self, part: Part) -> Vec<Value> {
        let Part { accesses, base, mask, .. } = part;
        let lane = accesses.ty.lane();
        let unmasked = part.is_readable && !accesses.is_store();
        let wanted = if unmasked { self.b.int(Type::BOOL, 1) } else { self.any(&[mask]) };
        let member = |(member, &offset): (usize, &i64)| {
            let mem = accesses.at(offset + part.lanes[0]);
            let Some(data) = accesses.data.get(member) else {
                let element = self.b.push(Op::Load(mem), lane, &[base, wanted]);
                return self.splat(element);
            };
            // The lanes race, so any active one may win.
            let bits = self.b.push(Op::MaskBits, Type::I32, &[mask]);
            let winner = self.b.unary(Unary::Ctz, bits);
            let winner = self.splat(winner);
            let picked = self.b.push(Op::Permute, accesses.ty, &[data[part.packet], winner]);
            let element = self.b.push(Op::Extract(0), lane, &[picked]);
            self.b.push(Op::Store(mem), Type::VOID, &[base, element, wanted])
        };
        accesses.offsets.iter().enumerate().map(member).collect()
    }

    pub(super) fn constant_mask(&mut self, is_on: impl Fn(usize) -> bool) -> Value {
        let lanes: SmallVec<[u64; 16]> = (0..self.lanes()).map(|lane| is_on(lane).into()).collect();
        self.b.func.constant_lanes(self.packet_type(Type::BOOL), &lanes)
    }

    fn runs(&mut self, part: Part, runs: &[(i64, u32)]) -> Vec<Value> {
        let Part { accesses, base, .. } = part;
        let mut merged: Vec<Value> = Vec::new();
        for &(start, bits) in runs {
            let own = self.constant_mask(|lane| bits >> lane & 1 != 0);
            let active =
                if self.mask.full { own } else { self.b.binary(Binary::And, part.mask, own) };
            for (member, &offset) in accesses.offsets.iter().enumerate() {
                let mem = accesses.at(start + offset);
                if let Some(data) = accesses.data.get(member) {
                    self.store_lanes(part, start + offset, data[part.packet], active);
                    continue;
                }
                let mask = if part.is_padded { self.constant_mask(|_| true) } else { active };
                let piece = self.b.push(Op::Load(mem), accesses.ty, &[base, mask]);
                match merged.get_mut(member) {
                    Some(earlier) => *earlier = self.b.select(own, piece, *earlier),
                    None => merged.push(piece),
                }
            }
        }
        merged
    }

    /// Masked accesses that miss the caches overlap poorly, so they ask for what later gangs will want.
    fn fetch_ahead(&mut self, part: Part, pattern: &Pattern) {
        let accesses = part.accesses;
        let is_far = self.context.outgrows_caches && accesses.mem.space == Space::Global;
        if !is_far || part.is_readable || self.flow.loops.depth(self.block) > 0 {
            return;
        }
        let starts = match pattern {
            Pattern::Runs(runs) if runs.len() == 1 => &[runs[0].0 + accesses.offsets[0]][..],
            Pattern::Windows(windows) => windows,
            _ => return,
        };
        if part.packet == 0 {
            self.remark(|| "prefetch".into());
        }
        for start in starts {
            for line in (0..accesses.size() * self.lanes() as i64).step_by(LINE_BYTES as usize) {
                let offset = (start + line + AHEAD_BYTES) as i32;
                self.b.push(Op::Prefetch { offset, writes: false }, Type::VOID, &[part.base]);
            }
        }
    }

    /// Only this thread sees the arena, so where masked stores are slow it blends instead.
    fn store_lanes(&mut self, part: Part, offset: i64, value: Value, mask: Value) {
        let mem = part.accesses.at(offset);
        if self.b.func.as_const(mask) == Some(1) {
            self.b.store(Mem { streaming: self.streams(part, offset), ..mem }, part.base, value);
        } else if part.is_padded && !self.context.target.has_mask_registers() {
            // The packet may reach into other variables, which alias analysis cannot know.
            let mem = Mem { volatile: true, ..mem };
            let old = self.b.load(part.accesses.ty, mem, part.base);
            let blended = self.b.select(mask, value, old);
            self.b.store(mem, part.base, blended);
        } else {
            self.b.push(Op::Store(mem), Type::VOID, &[part.base, value, mask]);
        }
    }

    /// Whether a whole packet at `offset` is an aligned part of a buffer that is streamed, in a
    /// gang that fills whole cache lines.
    fn streams(&self, part: Part, offset: i64) -> bool {
        let (address, size) = (&self.func[part.accesses.address], part.accesses.size());
        let is_streamed =
            |op| matches!(op, Op::Arg(buffer) if self.context.streamed.contains(&buffer));
        if address.op != Op::PtrNear || !is_streamed(self.func[address.args[0]].op) || size < 4 {
            return false;
        }
        let (start, bytes) =
            (self.shape(address.args[1]).base(), (size * self.lanes() as i64).min(LINE_BYTES));
        start.count >= LINE_BYTES.ilog2() && (start.value as i64 + offset) % bytes == 0
    }

    /// For each lane of each window, the member and lane that it is for. There is none if two
    /// lanes share an element and may not both be on.
    fn window_owners(&self, part: Part, windows: &[i64]) -> Option<Vec<Wants>> {
        let mut owners: Vec<Wants> = vec![smallvec![None; self.lanes()]; windows.len()];
        for (member, offset) in part.accesses.offsets.iter().enumerate() {
            for (lane, own) in part.lanes.iter().enumerate() {
                let (window, place) =
                    locate(windows, offset + own, part.accesses.size(), self.lanes())?;
                let earlier = owners[window][place].replace((member, lane));
                if !self.mask.full && earlier.is_some_and(|(_, other)| other != lane) {
                    return None;
                }
            }
        }
        Some(owners)
    }

    /// The lanes of a window whose owners are on.
    fn window_mask(&mut self, part: Part, owners: &Wants) -> Value {
        let owned = self.constant_mask(|place| owners[place].is_some());
        if self.mask.full {
            return owned;
        }
        let lanes = owners.iter().map(|owner| owner.map(|(_, lane)| lane));
        let active = shuffle(&mut self.b, [part.mask; 2], lanes);
        self.b.binary(Binary::And, active, owned)
    }

    /// For lanes at even steps upwards: the least offset that an active one reads, and the bytes from
    /// there to just past the greatest, which are 0 if none is active.
    fn active_extent(&mut self, part: Part) -> Option<[Value; 2]> {
        let (lanes, members) = (part.lanes, &part.accesses.offsets);
        let step = lanes[1] - lanes[0];
        (step > 0 && lanes.windows(2).all(|pair| pair[1] - pair[0] == step)).then_some(())?;
        let bits = self.b.push(Op::MaskBits, Type::I32, &[part.mask]);
        let (first, above) = (self.b.unary(Unary::Ctz, bits), self.b.unary(Unary::Clz, bits));
        let skipped = self.b.binary_imm(Binary::Mul, first, step);
        let low = self.b.binary_imm(Binary::Add, skipped, lanes[0] + members.iter().min()?);
        let ends = self.b.binary(Binary::Add, first, above);
        let outside = self.b.binary_imm(Binary::Mul, ends, -step);
        let length = self.b.binary_imm(
            Binary::Add,
            outside,
            31 * step + members.iter().max()? - members.iter().min()? + 1,
        );
        let (is_any, zero) = (self.b.compare_imm(Compare::Ne, bits, 0), self.b.int(Type::I32, 0));
        let length = self.b.select(is_any, length, zero);
        Some([low, length].map(|scalar| self.splat(scalar)))
    }

    fn load_windows(&mut self, part: Part, windows: &[i64]) -> Option<Vec<Value>> {
        let (accesses, size, width) = (part.accesses, part.accesses.size(), self.lanes());
        let owners = (!part.is_readable).then(|| self.window_owners(part, windows)).flatten();
        let is_shared = !part.is_readable && owners.is_none();
        let between = if is_shared { Some(self.active_extent(part)?) } else { None };
        let last = part.lanes.iter().max()? + accesses.offsets.iter().max()?;
        let load = |(window, &start): (usize, &i64)| {
            let mask = match (&owners, between) {
                (Some(owners), _) => self.window_mask(part, &owners[window]),
                (_, Some([low, length])) => {
                    let places: SmallVec<[u64; 16]> =
                        (0..width as i64).map(|place| (start + place * size) as u64).collect();
                    let places = self.b.func.constant_lanes(self.b.ty(low), &places);
                    let past_low = self.b.binary(Binary::Sub, places, low);
                    self.b.compare(Compare::LtU, past_low, length)
                }
                _ => self
                    .constant_mask(|place| part.is_padded || start + place as i64 * size <= last),
            };
            self.b.push(Op::Load(accesses.at(start)), accesses.ty, &[part.base, mask])
        };
        let sources: Rc<[Value]> = windows.iter().enumerate().map(load).collect();
        // Members are routed in the order of their addresses, which keeps neighbours together.
        let mut order: Vec<i64> = accesses.offsets.to_vec();
        order.sort_unstable();
        let wants = |offset: &i64| {
            part.lanes.iter().map(|own| locate(windows, offset + own, size, width)).collect()
        };
        for (&member, offset) in accesses.members.iter().zip(&accesses.offsets) {
            let routed = Routed { sources: sources.clone(), wants: wants(offset) };
            self.routed.insert((member, part.packet), routed);
        }
        let routed = route(&mut self.b, &sources, &order.iter().map(wants).collect::<Vec<Wants>>());
        Some(
            accesses
                .offsets
                .iter()
                .map(|offset| routed[order.partition_point(|other| other < offset)])
                .collect(),
        )
    }

    fn store_windows(&mut self, part: Part, windows: &[i64]) -> Option<Vec<Value>> {
        let owners = self.window_owners(part, windows)?;
        let sources: Vec<Value> = part.accesses.data.iter().map(|data| data[part.packet]).collect();
        let values: Vec<Value> =
            part.accesses.members.iter().map(|&store| self.func.moved(store)).collect();
        let unshuffled =
            (values.len() > 1).then(|| self.unshuffled(&values, &owners, part.packet)).flatten();
        if unshuffled.is_some() && part.packet == 0 {
            self.remark(|| "computed in the order of memory".into());
        }
        let routed = unshuffled.unwrap_or_else(|| route(&mut self.b, &sources, &owners));
        for ((&start, owners), value) in windows.iter().zip(&owners).zip(routed) {
            let value = self.b.cast(Cast::Bitcast, part.accesses.ty, value);
            let mask = self.window_mask(part, owners);
            self.store_lanes(part, start, value, mask);
        }
        Some(Vec::new())
    }
}
