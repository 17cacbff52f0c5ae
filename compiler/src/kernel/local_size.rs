//! Chooses a local size when a launch gives none.

/// Enough work-items to fill the widest gang twice, and few enough for kernels written for GPUs.
const PREFERRED_ITEMS: usize = 256;
/// A group is not made smaller than a register for the sake of more groups.
const REGISTER_ITEMS: usize = 16;
const GROUPS_PER_THREAD: usize = 4;

/// A size that divides `global`, is wide in dimension 0, and leaves each thread several groups.
pub fn choose(global: [usize; 3], threads: usize) -> [usize; 3] {
    let items = global.iter().fold(1usize, |items, &size| items.saturating_mul(size));
    let mut budget =
        (items / (threads.max(1) * GROUPS_PER_THREAD)).clamp(REGISTER_ITEMS, PREFERRED_ITEMS);
    global.map(|size| {
        let chosen = divisor(size, budget);
        budget /= chosen;
        chosen
    })
}

/// A large divisor of `size` that is at most `limit`: a power of two if that fills a register.
fn divisor(size: usize, limit: usize) -> usize {
    let power = 1 << size.trailing_zeros().min(limit.ilog2());
    if power >= REGISTER_ITEMS {
        return power;
    }
    (1..=limit.min(size)).rfind(|&divisor| size.is_multiple_of(divisor)).unwrap_or(1)
}
