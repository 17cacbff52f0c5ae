//! Emits the operations of sub-groups, each of which is a run of the gang's lanes.
//!
//! Packets may hold several sub-groups, or a part of one. Moves are written for the whole gang, and
//! the optimiser drops those that leave a packet as it is. Where the shape analysis found a result
//! uniform, it is taken from lane 0, and the work for the other packets is dead.

use gantry_ir::{Binary, Compare, Op, SubGroupOp, Type, Value};
use smallvec::smallvec;

use super::access::Wants;
use super::route::{route, shuffle};
use super::{Packets, Widener};

impl Widener<'_, '_> {
    pub(super) fn emit_sub_group(&mut self, value: Value, op: SubGroupOp) {
        let (ty, args) = (self.func.ty(value), &self.func[value].args);
        let is_uniform = self.shapes.of(self.func, value).is_uniform();
        let packets = match op {
            // The lanes run in lock step.
            SubGroupOp::Barrier | SubGroupOp::Muster | SubGroupOp::Never => return,
            SubGroupOp::Yield => {
                self.b.push(Op::SubGroup(op), ty, &[]);
                return;
            }
            SubGroupOp::Ballot => self.ballot(args[0]),
            SubGroupOp::Shuffle => self
                .load_again(args[0], args[1])
                .unwrap_or_else(|| self.shuffle_by(args[0], args[1])),
            SubGroupOp::Reduce(op) => self.reduce(op, args[0], args[1]),
            SubGroupOp::Scan(op) => self.scan_sub_groups(op, args[0]),
            SubGroupOp::ExclusiveScan(op) => {
                let inclusive = self.scan_sub_groups(op, args[0]);
                self.shift_up(op, &inclusive, 1)
            }
        };
        self.remark(|| format!("{op} {}", if is_uniform { "uniform" } else { "in lanes" }));
        let parts = if is_uniform {
            smallvec![self.b.push(Op::Extract(0), ty, &[packets[0]])]
        } else {
            packets
        };
        self.define(value, parts);
    }

    pub(super) fn sub_group_size(&self) -> usize {
        self.shapes.sub_group_size as usize
    }

    /// Gives each lane of the gang the lane that `source` names, counting through `packets`.
    fn rearrange(&mut self, packets: &[Value], source: impl Fn(usize) -> usize) -> Packets {
        let width = self.lanes();
        let wants = |packet: usize| -> Wants {
            let sources = (packet * width..).take(width).map(&source);
            sources.map(|from| Some((from / width, from % width))).collect()
        };
        let outputs: Vec<Wants> = (0..self.gang.packet_count()).map(wants).collect();
        route(&mut self.b, packets, &outputs).into()
    }

    /// For each lane of a packet, the lane of that packet at which its sub-group starts.
    fn sub_group_starts(&mut self) -> Value {
        let size = self.sub_group_size();
        let starts: Vec<u64> = (0..self.lanes()).map(|lane| (lane - lane % size) as u64).collect();
        self.b.func.constant_lanes(self.packet_type(Type::I32), &starts)
    }

    fn packets_per_sub_group(&self) -> usize {
        self.sub_group_size().div_ceil(self.lanes())
    }

    fn ballot(&mut self, condition: Value) -> Packets {
        let (holds, starts) = (self.active_or(condition, 0), self.sub_group_starts());
        let mut ballots = Packets::new();
        for packets in holds.chunks(self.packets_per_sub_group()) {
            let word = self.mask_word(packets);
            let word = self.b.resize(Type::I32, false, word);
            let mut ballot = self.splat(word);
            if self.sub_group_size() < self.lanes() {
                let own = self.b.binary(Binary::ShrU, ballot, starts);
                ballot = self.b.binary_imm(Binary::And, own, (1 << self.sub_group_size()) - 1);
            }
            ballots.extend(packets.iter().map(|_| ballot));
        }
        ballots
    }

    fn shuffle_by(&mut self, value: Value, index: Value) -> Packets {
        let (sources, size, shape) =
            (self.active_or(value, 0), self.sub_group_size(), self.shape(index));
        if let Some(offsets) = shape.offsets().filter(|_| shape.base().count >= size.ilog2()) {
            self.remark(|| "shuffle constant".into());
            let table = &self.shapes.table;
            let within = |lane| table.lane(offsets, shape.base().value, lane) as usize % size;
            return self.rearrange(&sources, |lane| lane - lane % size + within(lane));
        }
        self.remark(|| {
            format!("shuffle {}", if shape.is_uniform() { "broadcast" } else { "by index" })
        });
        let (indices, starts) = (self.packets(index), self.sub_group_starts());
        let count = self.packets_per_sub_group();
        self.each_packet(|this, at| {
            let mut index = indices[at];
            if size < this.lanes() {
                let within = this.b.binary_imm(Binary::And, index, size as i64 - 1);
                index = this.b.binary(Binary::Or, within, starts);
            }
            this.pick_among(&sources[at - at % count..][..count], index)
        })
    }

    /// Permutes a power of two of packets, as if they were one.
    fn pick_among(&mut self, sources: &[Value], index: Value) -> Value {
        if let &[only] = sources {
            return self.b.push(Op::Permute, self.b.ty(only), &[only, index]);
        }
        let (low, high) = sources.split_at(sources.len() / 2);
        let bit = self.b.binary_imm(Binary::And, index, (low.len() * self.lanes()) as i64);
        let is_low = self.b.compare_imm(Compare::Eq, bit, 0);
        let [low, high] = [low, high].map(|half| self.pick_among(half, index));
        self.b.select(is_low, low, high)
    }

    fn operands(&mut self, op: Binary, value: Value) -> Packets {
        self.active_or(value, identity(op, self.func.ty(value)))
    }

    fn reduce(&mut self, op: Binary, value: Value, cluster: Value) -> Packets {
        let (operands, size) = (self.operands(op, value), self.sub_group_size());
        let shape = self.shape(cluster);
        if let Some(cluster) = shape.constant_base(Type::I32).filter(|_| shape.is_uniform()) {
            return self.reduce_clusters(
                op,
                &operands,
                (cluster as usize).next_power_of_two().min(size),
            );
        }
        // The specification wants a constant, but an argument is one in only some variants.
        let (clusters, mut results) = (self.packets(cluster), operands.clone());
        for half in (0..size.ilog2()).map(|power| 1 << power) {
            let wider = self.reduce_clusters(op, &operands, 2 * half);
            results = self.each_packet(|this, at| {
                let fits = this.b.compare_imm(Compare::LeU, clusters[at], half as i64);
                this.b.select(fits, results[at], wider[at])
            });
        }
        results
    }

    /// Each step frees half the lanes, so it also packs two packets into one.
    fn reduce_clusters(&mut self, op: Binary, operands: &[Value], cluster: usize) -> Packets {
        let (width, span) = (self.lanes(), cluster.div_ceil(self.lanes()));
        let mut packets: Packets =
            operands.chunks(span).map(|parts| self.halve(op, parts)).collect();
        // For each lane of the gang, the packet and the lane that its cluster's result will be in.
        let place = |lane: usize| (lane / width / span, lane % width);
        let mut homes: Vec<(usize, usize)> = (0..self.gang.lanes()).map(place).collect();
        for step in (0..cluster.min(width).ilog2()).rev().map(|power| 1 << power) {
            for (packet, lane) in &mut homes {
                if *packet ^ 1 < packets.len() {
                    *lane = (*lane & !step) | ((*packet & 1) * step);
                }
                *packet /= 2;
            }
            packets = packets.chunks(2).map(|pair| self.meet_at(op, pair, step)).collect();
        }
        self.rearrange(&packets, |lane| homes[lane].0 * width + homes[lane].1)
    }

    /// Combines the first half of some packets with the second, until one is left.
    fn halve(&mut self, op: Binary, packets: &[Value]) -> Value {
        if let &[only] = packets {
            return only;
        }
        let (low, high) = packets.split_at(packets.len() / 2);
        let combined: Packets =
            low.iter().zip(high).map(|(&x, &y)| self.b.binary(op, x, y)).collect();
        self.halve(op, &combined)
    }

    /// Combines the lanes that are `step` apart, in one or two packets. The first packet's results
    /// go to the lower lane of each pair, and the last one's to the upper.
    fn meet_at(&mut self, op: Binary, packets: &[Value], step: usize) -> Value {
        let (width, inputs) = (self.lanes(), [packets[0], packets[packets.len() - 1]]);
        if packets.len() == 1 && op.is_commutative() {
            let others = shuffle(&mut self.b, inputs, (0..width).map(|lane| Some(lane ^ step)));
            return self.b.binary(op, packets[0], others);
        }
        let [lower, upper] = [0, step].map(|side| {
            let source =
                |lane: usize| Some(usize::from(lane & step != 0) * width + (lane & !step | side));
            shuffle(&mut self.b, inputs, (0..width).map(source))
        });
        self.b.binary(op, lower, upper)
    }

    fn scan_sub_groups(&mut self, op: Binary, value: Value) -> Packets {
        let mut values = self.operands(op, value);
        for step in (0..self.sub_group_size().ilog2()).map(|power| 1 << power) {
            let earlier = self.shift_up(op, &values, step);
            values = self.each_packet(|this, at| this.b.binary(op, earlier[at], values[at]));
        }
        values
    }

    /// Moves each sub-group's values `step` lanes up, and fills in the identity.
    fn shift_up(&mut self, op: Binary, values: &[Value], step: usize) -> Packets {
        let (ty, size, width) = (self.b.ty(values[0]), self.sub_group_size(), self.lanes());
        let filler = self.b.func.constant(ty, identity(op, ty));
        // The filler's lanes are those that a packet before this one would give.
        let filled = |lane: usize| values.len() * width + (lane + size * width - step) % width;
        self.rearrange(&[values, &[filler]].concat(), |lane| {
            if lane % size < step { filled(lane) } else { lane - step }
        })
    }
}

fn identity(op: Binary, ty: Type) -> u64 {
    op.identity(ty).expect("the verifier admits only operations with an identity")
}
