//! Groups a piece's meshlets into a tree of boxes, for rays.

use fixel::Precision;
use fixel::asset::Mesh;
use fixel::asset::level::Cell;
use glam::DVec3;

use crate::model::Aabb;

/// A ray tests so few meshlets as quickly without cells.
const FEW_MESHLETS: usize = 2;

/// The cells of a smooth and a painted mesh, depth first. There are none if the meshes are tiny, or too large for them.
pub(super) fn cells<P: Precision>(meshes: [Mesh<'_>; 2]) -> Vec<Cell> {
    let mut leaves = Option::<Vec<_>>::from_iter(Cell::of_meshlets::<P>(meshes)).unwrap_or_default();
    let mut cells = Vec::new();
    if leaves.len() > FEW_MESHLETS {
        let area = hull(&leaves).area();
        add(&mut leaves, area, &mut cells);
    }
    cells
}

/// Appends `leaves`, which a ray tests whenever it meets a box of `outer_area`. The odds of that go by the area.
fn add(leaves: &mut [Cell], outer_area: f64, cells: &mut Vec<Cell>) {
    if leaves.len() <= FEW_MESHLETS {
        return cells.extend_from_slice(leaves);
    }
    let (bounds, start) = (hull(leaves), cells.len());
    // A group takes a test of its own, so it must spare a ray its cells more often than not.
    let is_group = 2.0 * bounds.area() < outer_area && leaves.len() < i16::MAX as usize / 2;
    for part in split(leaves) {
        add(part, if is_group { bounds.area() } else { outer_area }, cells);
    }
    if is_group {
        let [low, high] = [bounds.low, bounds.high].map(|corner| corner.as_ivec3().to_array());
        cells.insert(start, Cell::around(low, high, -((cells.len() - start) as i16)));
    }
}

/// Splits at least two leaves where the areas of the two parts, times their numbers of leaves, add up to the least.
fn split(leaves: &mut [Cell]) -> [&mut [Cell]; 2] {
    // The fourth order sets large meshlets apart, such as the ground under a forest.
    let sort = |leaves: &mut [Cell], order: usize| {
        leaves.sort_by_key(|cell| {
            (cell.center.get(order).map_or(bounds(cell).area() as i32, |&at| at.into()), cell.holds)
        });
    };
    let mut best = (f64::INFINITY, 0, 1);
    for order in 0..4 {
        sort(leaves, order);
        let (before, after) = (growing_costs(leaves.iter()), growing_costs(leaves.iter().rev()));
        // No part is tiny, so that the tree stays shallow even if all boxes are alike.
        let least = leaves.len() / 16 + 1;
        for at in least..=leaves.len() - least {
            let cost = before[at - 1] + after[leaves.len() - at - 1];
            if cost < best.0 {
                best = (cost, order, at);
            }
        }
    }
    sort(leaves, best.1);
    leaves.split_at_mut(best.2).into()
}

/// For the first leaf, the first two and so on: their number times the area of their box.
fn growing_costs<'a>(leaves: impl Iterator<Item = &'a Cell>) -> Vec<f64> {
    let mut so_far = Aabb::EMPTY;
    let cost = |(leaf, count): (&Cell, u32)| {
        so_far = so_far.union(bounds(leaf));
        so_far.area() * f64::from(count)
    };
    leaves.zip(1..).map(cost).collect()
}

fn bounds(cell: &Cell) -> Aabb {
    let (center, half) = (DVec3::from(cell.center.map(f64::from)), DVec3::from(cell.half.map(f64::from)));
    Aabb { low: center - half, high: center + half }
}

fn hull(cells: &[Cell]) -> Aabb {
    cells.iter().map(bounds).fold(Aabb::EMPTY, Aabb::union)
}
