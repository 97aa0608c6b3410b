//! Keeps objects that share an edge from showing cracks along it.
//!
//! The core puts a shared vertex in exactly one place if both objects have it on a binary lattice, with axes along the
//! world's. Most tiles are like that as they come. Any other object that shares an edge has its turn and scale applied
//! to a copy of its model, whose shared vertices are then moved onto the lattice.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec3, I64Vec3};

use crate::model::Model;
use crate::topology::DisjointSets;
use crate::world::{Object, World};

/// Vertices are the same if they are closer than this share of the smallest object. Files round to about 1e-7.
const SAME: f64 = 1.0 / 262_144.0;
/// More vertices than this are not searched, nor copied.
const MOST_VERTICES: usize = 1_000_000;

/// A vertex that several objects have.
struct Shared {
    position: DVec3,
    objects: Vec<u32>,
}

/// Finds a point again, though rounding has moved it.
struct Points {
    tolerance: f64,
    cells: HashMap<I64Vec3, usize>,
    list: Vec<Shared>,
}

impl Points {
    fn cell(&self, point: DVec3) -> I64Vec3 {
        (point / (8.0 * self.tolerance)).round().as_i64vec3()
    }

    fn find(&self, point: DVec3) -> Option<usize> {
        let [low, high] = [-self.tolerance, self.tolerance].map(|offset| self.cell(point + offset));
        let cells = (low.x..=high.x).flat_map(|x| {
            (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| I64Vec3::new(x, y, z)))
        });
        cells
            .filter_map(|cell| self.cells.get(&cell).copied())
            .find(|&at| self.list[at].position.abs_diff_eq(point, self.tolerance))
    }

    fn add(&mut self, position: DVec3, object: u32) {
        match self.find(position) {
            Some(at) if self.list[at].objects.last() == Some(&object) => (),
            Some(at) => self.list[at].objects.push(object),
            None => {
                self.cells.insert(self.cell(position), self.list.len());
                self.list.push(Shared { position, objects: vec![object] });
            }
        }
    }
}

fn size(object: &Object) -> f64 {
    (object.to_world(0.0).matrix3.abs() * object.model.aabb().size()).max_element()
}

/// `world`, with no cracks between its objects. The lattice has `2^bits` steps across the largest of those that touch.
pub(super) fn closed(world: &World, bits: i32) -> Cow<'_, World> {
    let vertices: usize = world.objects.iter().map(|object| object.model.positions().count()).sum();
    if world.objects.len() < 2 || vertices > MOST_VERTICES {
        return Cow::Borrowed(world);
    }
    let sizes: Vec<f64> = world.objects.iter().map(size).collect();
    let tolerance = SAME * sizes.iter().copied().filter(|size| size.is_normal()).fold(f64::MAX, f64::min);
    let mut points = Points { tolerance, cells: HashMap::default(), list: Vec::new() };
    for (object, number) in world
        .objects
        .iter()
        .zip(0..)
        .filter(|(object, _)| object.detail.levels.is_empty() && !object.in_library)
    {
        let to_world = object.to_world(0.0);
        object.model.positions().for_each(|position| points.add(to_world.transform_point3(position), number));
    }
    // One point in common is no edge, and a second copy in the very same place needs nothing.
    let (mut groups, mut common) = (DisjointSets::default(), HashMap::<_, u32>::default());
    groups.reset(world.objects.len());
    for Shared { objects, .. } in &points.list {
        // Where very many meet in one point, a few pairs for each are enough.
        for (at, &object) in objects.iter().enumerate() {
            objects[..at]
                .iter()
                .rev()
                .take(8)
                .for_each(|&earlier| *common.entry([earlier, object]).or_default() += 1);
        }
    }
    let mut touches = vec![false; world.objects.len()];
    for ([a, b], count) in common {
        let [one, other] = [a, b].map(|number| &world.objects[number as usize]);
        if count > 1 && !(Arc::ptr_eq(&one.model, &other.model) && one.to_world(0.0) == other.to_world(0.0)) {
            groups.join(a, b);
            (touches[a as usize], touches[b as usize]) = (true, true);
        }
    }
    let mut largest = vec![0f64; sizes.len()];
    for (&size, number) in sizes.iter().zip(0..) {
        let largest = &mut largest[groups.root(number) as usize];
        *largest = largest.max(size);
    }
    let (mut closed, mut copies) = (Cow::Borrowed(world), HashMap::default());
    for (number, object) in world.objects.iter().enumerate().filter(|&(number, _)| touches[number]) {
        let step = 2f64.powi(largest[groups.root(number as u32) as usize].log2().ceil() as i32 - bits);
        let lattice = Lattice { step, position_step: step * 2f64.powi(bits - 12), points: &points };
        if !lattice.holds(object) {
            closed.to_mut().objects[number] = lattice.snapped(object, &mut copies);
        }
    }
    closed
}

/// The copies that have been made of each model, so that objects which come out alike share one.
type Copies = HashMap<(*const Model, Vec<[i64; 3]>), Arc<Model>>;

struct Lattice<'a> {
    step: f64,
    /// An object's position has fewer bits than its vertices.
    position_step: f64,
    points: &'a Points,
}

fn nearest(point: DVec3, step: f64) -> DVec3 {
    (point / step).round() * step
}

impl Lattice<'_> {
    /// Where a point of the world must be, if several objects have it.
    fn target(&self, point: DVec3) -> Option<DVec3> {
        let shared = &self.points.list[self.points.find(point)?];
        (shared.objects.len() > 1).then(|| nearest(shared.position, self.step))
    }

    /// Whether the core already draws the object's shared vertices exactly on the lattice.
    fn holds(&self, object: &Object) -> bool {
        let (to_world, [low, high]) = (object.to_world(0.0), object.model.bounds());
        let is_multiple = |value: DVec3, step: f64| (value / step).abs_diff_eq((value / step).round(), 1e-6);
        let coarse = |size: f64, bits: i32| 2f64.powi(size.log2().ceil() as i32 - bits);
        let model_step = coarse((high - low).max_element(), 14);
        along_axes(object.axes).is_some()
            && is_multiple(object.scale, coarse(object.scale.abs().max_element(), 6))
            && is_multiple(object.position, self.position_step)
            && is_multiple(object.pivot, model_step)
            && object.model.positions().all(|position| {
                let placed = to_world.transform_point3(position);
                self.target(placed).is_none_or(|target| {
                    target.abs_diff_eq(placed, self.step * 1e-6) && is_multiple(position, model_step)
                })
            })
    }

    fn snapped(&self, object: &Object, copies: &mut Copies) -> Object {
        let (to_world, position) = (object.to_world(0.0), nearest(object.position, self.position_step));
        // Quarter turns stay with the object, and so does the axis of its turntable.
        let axes = along_axes(object.axes).unwrap_or(DMat3::IDENTITY);
        let (linear, mut model) = (axes.transpose() * to_world.matrix3, Model::clone(&object.model));
        let normal_matrix = linear.inverse().transpose();
        let moved = DAffine3::from_mat3_translation(linear, -(linear * object.pivot));
        model.rig.iter_mut().for_each(|rig| Arc::make_mut(rig).transform(moved));
        for part in &mut model.parts {
            for point in &mut part.positions {
                let placed = to_world.transform_point3(*point);
                *point = self.target(placed).map_or(linear * (*point - object.pivot), |target| {
                    axes.transpose() * (target - position)
                });
            }
            part.normals
                .iter_mut()
                .for_each(|normal| *normal = (normal_matrix * normal.as_dvec3()).normalize().as_vec3());
            if linear.determinant() < 0.0 && !part.is_lines {
                part.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
        }
        let key = model
            .positions()
            .map(|point| (point * 16.0 / self.step).round().as_i64vec3().to_array())
            .collect();
        let model =
            Arc::clone(copies.entry((Arc::as_ptr(&object.model), key)).or_insert_with(|| Arc::new(model)));
        Object { model, position, axes, scale: DVec3::ONE, pivot: DVec3::ZERO, ..object.clone() }
    }
}

/// `axes` without rounding errors, if each lies along one of the world's.
fn along_axes(axes: DMat3) -> Option<DMat3> {
    let whole = DMat3::from_cols_array(&axes.to_cols_array().map(f64::round));
    (axes.abs_diff_eq(whole, 1e-9) && whole * whole.transpose() == DMat3::IDENTITY).then_some(whole)
}
