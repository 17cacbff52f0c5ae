//! Plans how one packet reaches addresses whose distances from each other are known.
//!
//! This is the memory ladder: one element, consecutive runs, whole registers that are shuffled,
//! and a gather only if all else costs more.

use smallvec::SmallVec;

use crate::vectorize::Gang;

/// The size of a cache line.
pub const LINE_BYTES: i64 = 64;
/// The most masked pieces that are quicker than a shuffle.
const MAX_RUNS: usize = 4;

/// For each lane of an output, the source register and lane that it comes from, if any.
pub type Wants = SmallVec<[Option<(usize, usize)>; 16]>;

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// Every lane has the same address.
    Uniform,
    /// For each run, the offset that lane 0 would have in it, and the bits of its lanes.
    Runs(SmallVec<[(i64, u32); MAX_RUNS]>),
    /// The offsets of registers' worth of memory that hold every element.
    Windows(Vec<i64>),
    Scattered,
}

impl Pattern {
    /// The plan for accesses of `size` bytes at each of `members` from each lane's offset.
    pub fn new(lanes: &[i64], members: &[i64], size: i64) -> Self {
        if lanes.iter().any(|lane| lane.unsigned_abs() > 1 << 30) {
            return Self::Scattered;
        }
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return Self::Uniform;
        }
        let mut runs = SmallVec::<[(i64, u32); MAX_RUNS]>::new();
        for (lane, &offset) in lanes.iter().enumerate() {
            let start = offset - lane as i64 * size;
            match runs.iter_mut().find(|(known, _)| *known == start) {
                Some((_, bits)) => *bits |= 1 << lane,
                None => runs.push((start, 1 << lane)),
            }
        }
        if runs.len() == 1 {
            return Self::Runs(runs);
        }
        let windows = cover(lanes, members, size);
        if runs.len() <= MAX_RUNS.min(lanes.len() / 4)
            && runs.len() * members.len() <= 2 * windows.len()
        {
            Self::Runs(runs)
        } else if windows.len()
            <= (lanes.len() / 2).max(members.len() * 4).min(lanes.len() * members.len() / 2)
        {
            Self::Windows(windows)
        } else {
            Self::Scattered
        }
    }

    /// Whether accesses at nearby offsets gain nothing from being planned together.
    pub fn is_direct(&self) -> bool {
        matches!(self, Self::Uniform) || matches!(self, Self::Runs(runs) if runs.len() == 1)
    }

    /// Whether most of what would be loaded around the elements is not wanted.
    pub fn is_sparse(&self) -> bool {
        matches!(self, Self::Scattered)
            || matches!(self, Self::Windows(windows) if windows.len() > 2)
    }

    /// A word for remarks.
    pub fn describe(&self, lanes: &[i64], size: i64) -> Option<&'static str> {
        Some(match self {
            Self::Uniform => "uniform",
            Self::Runs(runs) if runs.len() == 1 => "contiguous",
            Self::Runs(_) => "in rows",
            Self::Windows(_) if lanes.windows(2).all(|pair| pair[0] - pair[1] == size) => {
                "reversed"
            }
            Self::Windows(_) => "interleaved",
            Self::Scattered => return None,
        })
    }
}

/// The distance between the rows of a gang, if it is so small that they are best reached together,
/// as in a transposition. `offsets` has an entry for each lane of the gang.
pub fn row_step(gang: Gang, offsets: &[i64], members: &[i64], size: i64) -> Option<i64> {
    let row = gang.packet_lanes() * gang.packets[0] as usize;
    let step = offsets.get(row)? - offsets[0];
    let (first, last) = (members.iter().min()?, members.iter().max()?);
    let is_regular = offsets[row..].iter().zip(offsets).all(|(below, own)| below - own == step);
    let is_sparse = || Pattern::new(&offsets[..gang.packet_lanes()], members, size).is_sparse();
    (step.unsigned_abs() == (last - first + size).unsigned_abs()
        && step.abs() <= 2 * size
        && is_regular
        && is_sparse())
    .then_some(step)
}

/// The fewest windows that hold every element. Where they can, they stay between the first and
/// the last element, so that a full gang needs no mask for them.
fn cover(lanes: &[i64], members: &[i64], size: i64) -> Vec<i64> {
    let reach = (lanes.len() as i64 - 1) * size;
    let mut elements: Vec<i64> =
        members.iter().flat_map(|member| lanes.iter().map(move |lane| lane + member)).collect();
    elements.sort_unstable();
    let (first, last) = (elements[0], elements[elements.len() - 1]);
    let mut windows = Vec::<i64>::new();
    for element in elements {
        if locate(&windows, element, size, lanes.len()).is_none() {
            let overhang =
                (element + reach - last).max(0).cast_unsigned().next_multiple_of(size as u64);
            let pulled_back = element - overhang.cast_signed();
            windows.push(if pulled_back >= first { pulled_back } else { element });
        }
    }
    windows
}

/// The first window that holds the element at `offset`, and its lane there.
pub fn locate(windows: &[i64], offset: i64, size: i64, lanes: usize) -> Option<(usize, usize)> {
    windows.iter().enumerate().find_map(|(window, start)| {
        let lane = usize::try_from((offset - start).div_euclid(size)).ok()?;
        (lane < lanes && (offset - start) % size == 0).then_some((window, lane))
    })
}
