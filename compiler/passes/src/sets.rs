//! Disjoint sets of the numbers from 0, by union-find with path halving.

pub struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    /// Each number below `count`, in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    /// Gives the next number, in a set of its own.
    pub fn add(&mut self) -> usize {
        let next = self.parents.len();
        self.parents.push(next);
        next
    }

    /// The member that stands for the set of `member`.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Moves the set of `other` into that of `own`.
    pub fn join(&mut self, own: usize, other: usize) {
        let [own, other] = [own, other].map(|member| self.find(member));
        self.parents[other] = own;
    }
}
