//! A ray against a whole scene.

use core::iter::successors;

use super::probe::Probe;
use super::{Hit, Ray};
use crate::math::scaled::saturating_shift;
use crate::math::wide::{mul_short, mul_wide, saturate};
use crate::math::{Fx, Ints, Vec3, each};
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::view::View;
use crate::scene::{Object, Scene};

impl<'a, Objects: AsRef<[Object<'a>]>, Lights> Scene<Objects, Lights> {
    /// The first surface that `ray` meets. As for a camera, hidden objects and culled back faces do not count.
    ///
    /// ```
    /// use fixel::math::{Vec3, fx};
    /// use fixel::scene::{Camera, Light, Material, Object, Ray, Scene};
    ///
    /// let mut storage = [0; 96];
    /// let cube = fixel::asset::Shape::Cube.build::<fixel::Fast>(1, &mut storage)?;
    /// let scene = Scene::new(Camera::DEFAULT, [Object::new(cube, Material::default())], [] as [Light; 0]);
    ///
    /// let hit = scene.raycast(Ray::new(Vec3::of(5.0, 0.1, 0.0), -Vec3::X)).unwrap();
    /// let top = scene.ground_height(Vec3::of(0.0, 9.0, 0.0)).unwrap();
    /// assert_eq!((hit.object, hit.normal), (0, Vec3::X));
    /// assert!((hit.point.x - fx(0.5)).abs() < fx(0.0001) && (top - fx(0.5)).abs() < fx(0.0001));
    /// # Ok::<(), fixel::Error>(())
    /// ```
    pub fn raycast(&self, ray: Ray) -> Option<Hit> {
        self.raycast_ignoring(ray, |_| false)
    }

    /// The same, but the ray passes through each object for whose index `ignore` is true, and through its descendants.
    pub fn raycast_ignoring(&self, ray: Ray, ignore: impl Fn(usize) -> bool) -> Option<Hit> {
        cast(self.objects.as_ref(), &ray, &ignore)
    }

    /// The y of the first surface at or below `point`. [`Ray::down`] also gives its slope, and can ignore a player.
    pub fn ground_height(&self, point: Vec3) -> Option<Fx> {
        let (ray, objects) = (&Ray::down(point), self.objects.as_ref());
        let probe = &mut Probe::new(ray);
        nearest(objects, ray, probe, &|_| false).map(|_| point.y.saturating_sub(Fx::from_bits(probe.limit)))
    }
}

#[inline(never)]
pub(super) fn cast(objects: &[Object<'_>], ray: &Ray, ignore: &dyn Fn(usize) -> bool) -> Option<Hit> {
    if ray.direction == [0; 3] || ray.length.is_negative() {
        return None;
    }
    let probe = &mut Probe::new(ray);
    let object = nearest(objects, ray, probe, ignore)?;
    let distance = Fx::from_bits(probe.limit);
    Some(Hit { object, point: ray.at(distance), normal: probe.normal(), distance })
}

/// The index of the object whose triangle `probe` ends at.
#[inline(never)]
fn nearest(
    objects: &[Object<'_>],
    ray: &Ray,
    probe: &mut Probe,
    ignore: &dyn Fn(usize) -> bool,
) -> Option<usize> {
    let (view, mut nearest) = (View::from_point(ray.origin), None);
    for (index, object) in objects.iter().enumerate() {
        // A level has a better box of its own.
        let is_near = if object.mesh.is_level() {
            lineage(objects, index).all(|(index, _)| !ignore(index))
        } else {
            Cube::around(objects, index, ignore).is_some_and(|cube| cube.may_touch(ray, probe))
        };
        if is_near
            && let Ok(Some(pose)) = Pose::of(objects, index, &view)
            && probe.cast(&object.mesh, &pose.map, pose.mirrors, object.material.cull)
        {
            nearest = Some(index);
        }
    }
    nearest
}

/// Object number `index` and then its ancestors, each with its index.
pub(super) fn lineage<'o, 'a>(
    objects: &'o [Object<'a>],
    index: usize,
) -> impl Iterator<Item = (usize, &'o Object<'a>)> {
    let at = |index: usize| Some((index, objects.get(index)?));
    successors(at(index), move |(_, object)| at(object.parent? as usize)).take(Pose::MAX_ANCESTORS + 1)
}

/// A loose box around an object in the world. It takes a tenth of the time of the object's pose.
pub(super) struct Cube {
    pub center: Vec3,
    /// Half of a side. `Fx::MAX` stands for any size.
    pub half: Fx,
}

impl Cube {
    /// `None` if object number `index` has no triangles, or it or an ancestor is hidden or ignored.
    #[inline(never)]
    pub fn around(objects: &[Object<'_>], index: usize, ignore: &dyn Fn(usize) -> bool) -> Option<Self> {
        let mesh = &objects.get(index).filter(|object| !object.mesh.is_empty())?.mesh;
        let mut half = saturating_shift(1, mesh.reach_bits() + i32::from(mesh.exponent) + 16).max(1);
        let mut center = Vec3::ZERO;
        for (index, object) in lineage(objects, index) {
            if !object.visible || ignore(index) {
                return None;
            }
            // The cube is moved to the pivot, and grows by that much and then by the most that its axes stretch.
            let largest = |vector: Ints| vector.iter().fold(0, |most, part| part.saturating_abs().max(most));
            let axes = object.rotation.to_axis_bits();
            let stretch = largest(each!(|i| axes.iter().map(|axis| (axis[i] >> 16).abs() + 1).sum()));
            half = half.saturating_add(largest((center - object.pivot).to_bits()));
            for (factor, bits) in [(largest(object.scale.to_bits()), 16), (stretch, 14)] {
                half = if half == i32::MAX { half } else { saturate((mul_wide(half, factor) >> bits) + 1) };
            }
            center = object.position;
        }
        Some(Self { center, half: Fx::from_bits(half) })
    }

    /// False if the ray misses it, or reaches it only past the probe's limit.
    fn may_touch(&self, ray: &Ray, probe: &Probe) -> bool {
        // In 16ths, so that the sums fit.
        let (center, origin) = (self.center.to_bits(), ray.origin.to_bits());
        let offset = each!(|i| (center[i] >> 2) - (origin[i] >> 2));
        let rounding = (offset.iter().map(|part| part.abs() >> 15).sum::<i32>()) + 16;
        let reaches = |axis: usize, end: i32| {
            let row = each!(|i| probe.axes.rows[axis][i] >> 16);
            let middle: i32 = (0..3).map(|i| mul_short(offset[i], row[i])).sum();
            let width = row.iter().map(|entry| entry.abs() + 1).sum();
            let spread = mul_short(self.half.to_bits() >> 2, width) + rounding;
            middle + spread >= 0 && middle - spread <= end
        };
        self.half == Fx::MAX || reaches(0, 0) && reaches(1, 0) && reaches(2, probe.limit >> 4)
    }
}
