//! Small tools for asking which triangles touch, in linear time.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};
use glam::DVec3;

/// A triangle's front direction, as long as twice its area.
pub fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// For each position, the index of the first one that equals it.
pub fn first_at_each_position(positions: impl Iterator<Item = DVec3>) -> Vec<u32> {
    // Adding zero turns -0 into 0.
    let bits = positions.map(|position| (position + 0.0).to_array().map(f64::to_bits));
    first_equal(bits.map(|[x, y, z]| (x, y, z)))
}

/// For each key, the index of the first one that equals it.
pub fn first_equal(keys: impl Iterator<Item = impl Hash + Eq>) -> Vec<u32> {
    let mut first = HashMap::with_capacity(keys.size_hint().0);
    keys.zip(0..).map(|(key, index)| *first.entry(key).or_insert(index)).collect()
}

/// Numbers grouped by a small key, all in one allocation.
pub struct Buckets {
    /// Where each key's values start, and then where the last ones end.
    starts: Vec<u32>,
    values: Vec<u32>,
}

impl Buckets {
    /// Sorts `(key, value)` pairs, with keys below `keys`, keeping their order within a key.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        // Counts sit two slots late, so that filling moves each start into its place.
        let mut starts = vec![0; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        for key in 1..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut values = vec![0; starts[keys + 1] as usize];
        pairs.for_each(|(key, value)| {
            let next = &mut starts[key as usize + 1];
            values[*next as usize] = value;
            *next += 1;
        });
        Self { starts, values }
    }

    pub fn get(&self, key: u32) -> &[u32] {
        &self.values[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

/// Union-find over the numbers from 0.
#[derive(Default)]
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    /// Makes `count` sets of one.
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    /// The lowest member of `item`'s set.
    pub fn root(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            let grandparent = self.parents[self.parents[item as usize] as usize];
            self.parents[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}
