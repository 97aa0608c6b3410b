//! Linear-time helpers for mesh adjacency: welding, buckets and union-find.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use glam::{DMat3, DVec3};
use hashbrown::HashTable;

/// A triangle's normal, with a length of twice its area.
#[inline]
pub fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The length of a matrix's longest column.
pub fn longest_axis(matrix: DMat3) -> f64 {
    matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length())
}

/// For each position, the index of the first one that equals it.
pub fn first_at_each_position(positions: &[DVec3]) -> Vec<u32> {
    first_equal(positions.len(), |index| {
        // Adding zero turns -0 into 0.
        let DVec3 { x, y, z } = positions[index] + 0.0;
        (x.to_bits(), y.to_bits(), z.to_bits())
    })
}

/// For each index below `count`, the first one with an equal key.
pub fn first_equal<K: Hash + Eq>(count: usize, key_of: impl Fn(usize) -> K) -> Vec<u32> {
    // A table of bare indices is small enough to stay in the cache.
    let (mut firsts, hasher) = (HashTable::with_capacity(count), RandomState::default());
    let first = |index| {
        let key = key_of(index);
        let is_equal = |&other: &u32| key_of(other as usize) == key;
        let entry =
            firsts.entry(hasher.hash_one(&key), is_equal, |&other| hasher.hash_one(key_of(other as usize)));
        *entry.or_insert(index as u32).get()
    };
    (0..count).map(first).collect()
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
        // A counting sort. Counts are stored two slots ahead, so the fill leaves each start at its key.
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
