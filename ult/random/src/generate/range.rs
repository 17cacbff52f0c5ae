//! The shape of a random launch.

use std::fmt;

use fastrand::Rng;

pub struct Range {
    pub dimensions: usize,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

impl Range {
    /// With `with_groups`, the launch gives a local size.
    pub fn random(rng: &mut Rng, with_groups: bool, non_uniform: bool) -> Self {
        let dimensions = [1, 1, 1, 2, 2, 2, 3][rng.usize(..7)];
        let is_large = rng.u32(..40) == 0;
        let widths: &[usize] = match dimensions {
            1 if is_large => &[512, 1000, 1024, 2048],
            1 => &[1, 2, 3, 7, 8, 16, 21, 32, 33, 64, 64, 100, 125, 128, 128, 192, 256, 256, 300],
            _ => &[1, 2, 3, 4, 4, 5, 8, 8, 10, 16, 16, 16, 24, 32, 32, 64, 70, 128],
        };
        let mut range = Self { dimensions, offset: [0; 3], global: [1; 3], local: None };
        let mut local = [1; 3];
        let mut room = if is_large { 4096 } else { [200, 400, 700, 1300][rng.usize(..4)] };
        for (d, size) in local.iter_mut().enumerate().take(dimensions) {
            let sizes = [widths, &[1, 2, 3, 4, 4, 7, 8, 8, 16, 16], &[1, 1, 2, 3]][d];
            *size = sizes[rng.usize(..sizes.len())];
            if d > 0 {
                *size = (*size).min(room.max(1));
            }
            room /= *size;
        }
        for (d, &size) in local.iter().enumerate().take(dimensions) {
            let most = if d + 1 == dimensions && d < 2 { room } else { room.isqrt() };
            let groups = rng.usize(1..=most.max(if d == 0 { 2 } else { 1 }));
            room /= groups;
            let is_ragged = (non_uniform || !with_groups) && rng.bool();
            range.global[d] = groups * size - if is_ragged { rng.usize(..size) } else { 0 };
        }
        if rng.u32(..4) == 0 {
            for offset in &mut range.offset[..dimensions] {
                // The large ones make narrow copies of the ids wrap within the launch.
                *offset = [1, 3, 16, 64, 200, 65500, (1 << 31) - 40, (1 << 32) - 40, 0, 5]
                    [rng.usize(..10)];
            }
        }
        Self { local: with_groups.then_some(local), ..range }
    }

    pub fn items(&self) -> usize {
        self.global.iter().product()
    }

    /// Where a work-item is in a dimension, counted from the offset.
    pub fn position(&self, item: usize, d: usize) -> usize {
        item / self.global[..d].iter().product::<usize>() % self.global[d]
    }

    /// The answer of a work-item function, such as `get_local_id`.
    pub fn query(&self, name: &str, item: usize, d: usize) -> usize {
        let (position, local) = (self.position(item, d), self.local.map_or(1, |local| local[d]));
        match name {
            "get_global_id" => self.offset[d] + position,
            "get_global_offset" => self.offset[d],
            "get_global_size" => self.global[d],
            "get_local_id" => position % local,
            "get_group_id" => position / local,
            "get_local_size" => local.min(self.global[d] - position / local * local),
            _ => unreachable!("{name} is no work-item function"),
        }
    }

    /// The number of a work-item's group.
    pub fn group(&self, item: usize) -> usize {
        (0..3).fold(0, |number, d| number * self.global[d] + self.query("get_group_id", item, d))
    }
}

/// As a `run:` line gives it.
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |sizes: [usize; 3]| sizes.map(|size| size.to_string())[..self.dimensions].join(",");
        write!(f, "global={}", list(self.global))?;
        if let Some(local) = self.local {
            write!(f, " local={}", list(local))?;
        }
        if self.offset == [0; 3] { Ok(()) } else { write!(f, " offset={}", list(self.offset)) }
    }
}
