//! Computes what a group of stores writes in the order of memory, so that nothing is shuffled.
//!
//!     c[i] = a[i] + b[i];    // on float4
//!
//! Widening gives each component its own packet, which takes a transposition after the loads and
//! another before the stores. But where all components go through the same operations, any
//! arrangement of them over the lanes will do, and the registers can be used just as they were
//! loaded. The usual code is emitted as well, and is removed if nothing else uses it.

use std::rc::Rc;

use gantry_ir::{Inst, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Widener;
use super::access::Wants;
use super::route::route;

/// The most operations that the components may go through.
const MAX_STEPS: usize = 200;

/// How one packet of a load was made: from these lanes of these registers.
#[derive(Clone)]
pub struct Routed {
    pub sources: Rc<[Value]>,
    pub wants: Wants,
}

/// A value for each member of a group of stores.
type Bundle = SmallVec<[Value; 4]>;

impl Widener<'_, '_> {
    /// For each window, the register of what its `owners` store, from their `values` in item code.
    pub(super) fn unshuffled(
        &mut self,
        values: &[Value],
        owners: &[Wants],
        packet: usize,
    ) -> Option<Vec<Value>> {
        let steps = self.steps(values.into(), packet)?;
        let mut made = FxHashMap::<Bundle, Vec<Value>>::default();
        for bundle in &steps {
            let first = &self.func[bundle[0]];
            let windows = if self.is_alike(bundle) {
                let operands: Vec<Bundle> = self.operand_bundles(bundle).collect();
                let window = |window: usize| {
                    let args = operands.iter().map(|bundle| made[bundle][window]).collect();
                    let inst = Inst::new(first.op, self.packet_type(first.ty), &[]);
                    self.b.func.append(self.b.block, Inst { args, pos: first.pos, ..inst })
                };
                (0..owners.len()).map(window).collect()
            } else if let Some(loads) = self.as_loaded(bundle, packet) {
                let find = |owner: &Option<(usize, usize)>| {
                    owner.and_then(|(member, lane)| loads[member].wants[lane])
                };
                let wants: Vec<Wants> =
                    owners.iter().map(|it| it.iter().map(find).collect()).collect();
                let windows = route(&mut self.b, &loads[0].sources, &wants);
                let ty = self.packet_type(first.ty);
                windows
                    .into_iter()
                    .map(|it| self.b.cast(gantry_ir::Cast::Bitcast, ty, it))
                    .collect()
            } else {
                let sources: Vec<Value> =
                    bundle.iter().map(|&it| self.packets(it)[packet]).collect();
                let first_of = |member: usize| bundle.iter().position(|&it| it == bundle[member]);
                let merge = |owner: &Option<(usize, usize)>| {
                    owner.and_then(|(member, lane)| Some((first_of(member)?, lane)))
                };
                let wants: Vec<Wants> =
                    owners.iter().map(|it| it.iter().map(merge).collect()).collect();
                route(&mut self.b, &sources, &wants)
            };
            made.insert(bundle.clone(), windows);
        }
        made.remove(values)
    }

    /// The bundles that `root` is computed from, operands first, if few of them need shuffles.
    fn steps(&self, root: Bundle, packet: usize) -> Option<Vec<Bundle>> {
        let (mut steps, mut seen) = (Vec::new(), FxHashSet::default());
        let (mut loads, mut spread) = (0, 0);
        let mut pending = vec![(root, false)];
        while let Some((bundle, is_ready)) = pending.pop() {
            if is_ready {
                steps.push(bundle);
            } else if seen.insert(bundle.clone()) {
                pending.push((bundle.clone(), true));
                if self.is_alike(&bundle) {
                    pending.extend(self.operand_bundles(&bundle).map(|operands| (operands, false)));
                } else if self.as_loaded(&bundle, packet).is_some() {
                    loads += 1;
                } else if !bundle.iter().all(|&value| self.shape(value).is_uniform()) {
                    // One value for all the components takes a shuffle for each window.
                    bundle.iter().all(|&value| value == bundle[0]).then_some(())?;
                    spread += 1;
                }
                (seen.len() <= MAX_STEPS).then_some(())?;
            }
        }
        // Whatever else uses an operation's result keeps its usual code alive.
        let alike = || steps.iter().filter(|bundle| self.is_alike(bundle));
        let mut uses_left: FxHashMap<Value, u32> =
            alike().map(|bundle| (bundle[0], self.flow.use_count(bundle[0]))).collect();
        for operand in alike().flat_map(|bundle| &self.func[bundle[0]].args) {
            uses_left.entry(*operand).and_modify(|left| *left = left.saturating_sub(1));
        }
        let is_shared = uses_left.values().sum::<u32>() > 1;
        let repeated = if is_shared { alike().count() } else { 0 };
        let transposition = steps[0].len().next_power_of_two().ilog2() as usize;
        (loads > 0 && spread + repeated <= transposition * if is_shared { 1 } else { 1 + loads })
            .then_some(steps)
    }

    /// Whether the members are distinct results of one lane-wise operation.
    fn is_alike(&self, bundle: &[Value]) -> bool {
        let first = &self.func[bundle[0]];
        let kind = |value: Value| {
            let inst = &self.func[value];
            (inst.op, inst.ty, inst.args.first().map(|&arg| self.func.ty(arg)))
        };
        let is_here =
            |value| self.flow.home(value) == Some(self.block) && self.shape(value).is_varying();
        first.op.is_lanewise()
            && bundle.iter().any(|&value| value != bundle[0])
            && bundle.iter().all(|&value| kind(value) == kind(bundle[0]) && is_here(value))
    }

    fn operand_bundles(&self, bundle: &[Value]) -> impl Iterator<Item = Bundle> {
        let func = self.func;
        (0..func[bundle[0]].args.len())
            .map(move |index| bundle.iter().map(|&value| func[value].args[index]).collect())
    }

    /// How the members were loaded, if that was from the same registers.
    fn as_loaded(&self, bundle: &[Value], packet: usize) -> Option<Vec<Routed>> {
        let routed = |&value: &Value| {
            self.routed.get(&(value, packet)).filter(|_| self.flow.home(value) == Some(self.block))
        };
        let loads: Vec<Routed> =
            bundle.iter().map(|it| routed(it).cloned()).collect::<Option<_>>()?;
        let ty = self.func.ty(bundle[0]);
        (loads.iter().all(|load| Rc::ptr_eq(&load.sources, &loads[0].sources))
            && bundle.iter().all(|&value| self.func.ty(value) == ty))
        .then_some(loads)
    }
}
