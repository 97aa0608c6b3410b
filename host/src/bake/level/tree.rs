//! A balanced tree of boxes.

use glam::{DAffine3, DVec3};

use crate::model::Part;

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aabb {
    pub low: DVec3,
    pub high: DVec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };

    pub fn of(part: &Part) -> Self {
        Self::around(part.positions.iter().copied())
    }

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().map(|point| Self { low: point, high: point }).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { low: self.low - by, high: self.high + by }
    }

    /// The box around this one, once `transform` has moved it.
    pub fn moved(self, transform: &DAffine3) -> Self {
        let (center, half) =
            (transform.transform_point3(self.center()), transform.matrix3.abs() * self.size() / 2.0);
        Self { low: center - half, high: center + half }
    }

    pub fn center(self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    pub fn size(self) -> DVec3 {
        self.high - self.low
    }

    pub fn is_empty(self) -> bool {
        self.low.cmpgt(self.high).any()
    }

    pub fn holds(self, point: DVec3) -> bool {
        self.low.cmple(point).all() && point.cmple(self.high).all()
    }

    /// Half of it.
    fn area(self) -> f64 {
        let size = self.size();
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

/// Items in the order of the leaves, and the nodes depth first. A node's first half has half of its items, rounded
/// down, so the tree needs no links.
pub(super) struct Tree<T> {
    pub items: Vec<(Aabb, T)>,
    pub nodes: Vec<Aabb>,
}

impl<T> Tree<T> {
    pub fn new(mut items: Vec<(Aabb, T)>) -> Self {
        let mut nodes = Vec::new();
        if !items.is_empty() {
            add_nodes(&mut items, &mut nodes);
        }
        Self { items, nodes }
    }

    /// The items whose boxes meet `bounds`.
    pub fn meeting(&self, bounds: Aabb) -> impl Iterator<Item = &(Aabb, T)> {
        let mut waiting = vec![(0, &self.items[..])];
        std::iter::from_fn(move || {
            loop {
                let (node, items) = waiting.pop()?;
                match items {
                    _ if self.nodes.get(node)?.intersection(bounds).is_empty() => (),
                    [item] => return Some(item),
                    _ => {
                        let (first, second) = items.split_at(items.len() / 2);
                        waiting.extend([(node + 2 * first.len(), second), (node + 1, first)]);
                    }
                }
            }
        })
    }
}

fn hull<T>(items: &[(Aabb, T)]) -> Aabb {
    items.iter().map(|item| item.0).fold(Aabb::EMPTY, Aabb::union)
}

fn add_nodes<T>(items: &mut [(Aabb, T)], nodes: &mut Vec<Aabb>) {
    nodes.push(hull(items));
    if items.len() > 1 {
        let (first, second) = halve(items);
        add_nodes(first, nodes);
        add_nodes(second, nodes);
    }
}

/// Splits at least two items into halves, across the axis that gives those the smallest boxes.
pub(super) fn halve<T>(items: &mut [(Aabb, T)]) -> (&mut [(Aabb, T)], &mut [(Aabb, T)]) {
    let half = items.len() / 2;
    // Ties go by the next axis, so that a row of tiles is cut once.
    let mut cost_along = |axis: usize| {
        let key = |bounds: &Aabb| [0, 2, 1].map(|step| bounds.center()[(axis + step) % 3]);
        items.sort_by(|a, b| key(&a.0).partial_cmp(&key(&b.0)).unwrap_or(std::cmp::Ordering::Equal));
        hull(&items[..half]).area() + hull(&items[half..]).area()
    };
    let costs = [0, 1, 2].map(&mut cost_along);
    cost_along((0..3).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0));
    items.split_at_mut(half)
}
