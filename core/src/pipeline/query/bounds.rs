//! The boxes of meshes, objects and scenes.

use super::cast::lineage;
use crate::asset::live::LiveData;
use crate::asset::{Mesh, Meshlet, widen};
use crate::math::scaled::{Affine, Matrix, Vector};
use crate::math::{Bounds, Vec3, each};
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::view::View;
use crate::scene::{Object, Scene};
use crate::{Fast, Fine, Precision};

impl Mesh<'_> {
    /// The smallest box that holds its vertices, in model space. A level's is up to 3% of its size larger.
    /// A live or a streamed mesh's is its stated range.
    pub fn bounds(&self) -> Bounds {
        let mut map = Affine::IDENTITY;
        map.linear.exponent += i32::from(self.exponent);
        mapped(grid_bounds(self), &map)
    }
}

impl<'a, Objects: AsRef<[Object<'a>]>, Lights> Scene<Objects, Lights> {
    /// A box in the world that holds all that is visible.
    pub fn bounds(&self) -> Bounds {
        let objects = self.objects.as_ref();
        (0..objects.len()).fold(Bounds::EMPTY, |all, index| all.union(own_bounds(objects, index)))
    }

    /// A box in the world that holds object number `index` and its descendants. It is empty if they are hidden,
    /// or there is no such object.
    ///
    /// It is the box around each mesh's own box, so it has room to spare if a mesh is turned off the axes.
    pub fn bounds_of(&self, index: usize) -> Bounds {
        let objects = self.objects.as_ref();
        let family = (index..objects.len()).filter(|&member| descends(objects, member, index));
        family.fold(Bounds::EMPTY, |all, member| all.union(own_bounds(objects, member)))
    }

    /// Whether object number `part` is object number `whole`, or one of its descendants.
    pub fn is_part_of(&self, part: usize, whole: usize) -> bool {
        descends(self.objects.as_ref(), part, whole)
    }
}

/// Whether object number `member` is `ancestor`, or has it above itself.
fn descends(objects: &[Object<'_>], member: usize, ancestor: usize) -> bool {
    lineage(objects, member).any(|(index, _)| index == ancestor)
}

/// In the world, without its children.
pub(super) fn own_bounds(objects: &[Object<'_>], index: usize) -> Bounds {
    match (objects.get(index), Pose::of(objects, index, &View::from_point(Vec3::ZERO))) {
        (Some(object), Ok(Some(pose))) => mapped(grid_bounds(&object.mesh), &pose.map),
        _ => Bounds::EMPTY,
    }
}

/// The box of a mesh's vertices. Its raw bits are steps of the grid.
fn grid_bounds(mesh: &Mesh<'_>) -> Bounds {
    fn of<P: Precision>(mesh: &Mesh<'_>) -> Option<Bounds> {
        let (arrays, mut low, mut high) = (mesh.arrays::<P>()?, [i32::MAX; 3], [i32::MIN; 3]);
        if let Some(live) = LiveData::of(mesh) {
            [low, high] = live.grid.corners::<P>();
        }
        for range in arrays.ranges() {
            let (center, radius) = (range.meshlet.center, range.meshlet.radius::<P>());
            let reaches_out = |axis: usize| {
                let half = range.meshlet.half_length(axis, radius);
                center[axis] - half < low[axis] || center[axis] + half > high[axis]
            };
            if (0..3).any(reaches_out) {
                for offset in arrays.slice(range).offsets.iter().map(widen) {
                    low = each!(|i| low[i].min(center[i] + offset[i]));
                    high = each!(|i| high[i].max(center[i] + offset[i]));
                }
            }
        }
        Some(Bounds { min: Vec3::from_bits(low), max: Vec3::from_bits(high) })
    }
    if let Some(level) = mesh.level() {
        return box_of(&level.bounds::<Fast>(level.root()));
    }
    of::<Fast>(mesh).or_else(|| of::<Fine>(mesh)).unwrap_or_default()
}

/// The box of a branch of a level, on its grid.
pub(super) fn box_of(branch: &Meshlet) -> Bounds {
    let halves = each!(|axis| branch.half_length(axis, branch.radius::<Fast>()));
    Bounds::around(Vec3::from_bits(branch.center), Vec3::from_bits(halves))
}

/// The box around a box on the grid, once `map` has moved it.
pub(super) fn mapped(grid: Bounds, map: &Affine) -> Bounds {
    if grid.is_empty() {
        return Bounds::EMPTY;
    }
    let part = |keep: fn(i32, i32) -> i32| Matrix {
        rows: map.linear.rows.map(|row| row.map(|entry| keep(entry, 0))),
        ..map.linear
    };
    let (rising, falling) = (Affine { linear: part(i32::max), ..*map }, part(i32::min));
    let [low, high] = [grid.min, grid.max].map(|corner| Vector::new(corner.to_bits(), 0));
    let [min, max] =
        [(low, high), (high, low)].map(|(a, b)| rising.apply(&a).plus(&falling.apply(&b)).to_vec3());
    Bounds { min: min.min(max), max }
}
