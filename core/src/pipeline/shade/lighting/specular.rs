//! Short cuts for the highlights, on a meshlet that is small for its distance.
//!
//! The halfway vector hardly changes across such a meshlet. So only normals in a cone around it can have a highlight.
//! Unit vectors and the distances between them have 14 fraction bits.

use super::{Lighting, ObjectLight};
use crate::asset::MeshletData;
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::wide::mul_wide;
use crate::math::{Ints, dot, each, hint};
use crate::precision::{Divisor, Unit, length_above};
use crate::{Fast, Precision};

/// The direction from the eye, or from a point light, to a meshlet.
#[derive(Clone, Copy)]
struct ViewCone {
    /// To its centre.
    axis: Ints,
    distance: i32,
    /// Of the meshlet, in lighting space.
    radius: i32,
    /// From point to point, the direction differs by less than this.
    spread: i32,
}

impl ViewCone {
    /// `radius` is on the grid, and `center` in lighting space. `None` if the meshlet is too near, or the pose
    /// stretches it.
    #[inline(always)]
    fn of<P: Precision>(lighting: &Lighting<'_>, radius: i32, center: &Ints) -> Option<Self> {
        if lighting.normal_matrix.is_some() && !lighting.is_rigid {
            return None;
        }
        Self::new::<P>(center, (mul_wide(radius, lighting.grid_step) >> P::MATRIX_BITS) as i32)
    }

    #[inline(always)]
    fn new<P: Precision>(center: &Ints, radius: i32) -> Option<Self> {
        let axis = Unit::of::<P>(*center).direction;
        let distance = length_above(center, &axis).max(1);
        let spread = || Divisor::<P>::new(distance).ratio(radius + radius / 16) >> 14;
        (radius <= distance / 4).then(|| Self { axis, distance, radius, spread: spread() })
    }

    /// `None` if the light is close to the meshlet, or nearly behind it.
    #[inline(always)]
    fn halfway<P: Precision>(
        mut self,
        lighting: &Lighting<'_>,
        light: &ObjectLight,
        center: &Ints,
    ) -> Option<Halfway> {
        let (mut to_light, mut highlight_radius) = (light.vector, light.highlight_radius);
        if light.kind != ObjectLight::DIRECTIONAL {
            (to_light, highlight_radius) = self.widen_for::<P>(lighting, light, center)?;
        }
        let sum = each!(|axis| to_light[axis] - self.axis[axis]);
        let direction = Unit::of::<P>(sum).direction;
        let length = dot(sum, direction) >> 14;
        if length <= 2 * self.spread {
            return None;
        }
        let spread = Divisor::<P>::new(length - self.spread).ratio(self.spread) >> 14;
        let least_cosine = (1 << 28) - (highlight_radius + spread + 128).min(1 << 15).pow(2) / 2;
        Some(Halfway { view: self, direction, length, spread, least_cosine })
    }

    /// Adds the spread of a point light's rays. Returns the direction to the light, and its highlight's radius.
    #[inline(never)]
    fn widen_for<P: Precision>(
        &mut self,
        lighting: &Lighting<'_>,
        light: &ObjectLight,
        center: &Ints,
    ) -> Option<(Ints, i32)> {
        // At half the size, the length of the difference fits.
        let rays = Self::new::<P>(
            &each!(|axis| (light.vector[axis] >> 1) - (center[axis] >> 1)),
            self.radius / 2 + 1,
        )?;
        let falloff = 2 * (logarithm(rays.distance - rays.radius) + OCTAVE) - 2;
        self.spread += rays.spread;
        Some((rays.axis, light.specular.highlight_radius(lighting.scale, lighting.shininess?, falloff)))
    }
}

/// A light's halfway vector across a meshlet.
#[derive(Clone, Copy)]
pub(crate) struct Halfway {
    view: ViewCone,
    /// At the meshlet's centre.
    direction: Ints,
    /// Of the sum of the directions to the light and to the eye.
    length: i32,
    /// From point to point, it differs by less than this.
    spread: i32,
    /// The least cosine from `direction` to a normal that has a highlight, with 28 fraction bits.
    least_cosine: i32,
}

/// A halfway vector as a linear function of position.
pub(crate) struct LinearHalfway {
    from_eye: Ints,
    direction: Ints,
    /// How far a step on the grid turns it, with 30 fraction bits.
    slope: i32,
}

impl Halfway {
    /// `grid_step` is that of the lighting, and `sharpness` that of its sun.
    ///
    /// `None` if a linear function could change a highlight by 1/128 of white. It errs by less than the square of the
    /// spread, and a highlight's slope is below 5/8 of the root of its exponent.
    #[inline(always)]
    pub fn linearized(&self, grid_step: i32, sharpness: i32) -> Option<LinearHalfway> {
        let square = (self.spread * self.spread) >> 14;
        if square >= 128
            || square * square * sharpness.min(1 << 16) >= 40_000
            || grid_step > self.view.distance
        {
            return None;
        }
        let (per_step, length) =
            (Divisor::<Fast>::new(self.view.distance).ratio(grid_step), self.length << 14);
        let slope = (per_step <= length).then(|| Divisor::<Fast>::new(length).ratio(per_step) >> 14)?;
        Some(LinearHalfway { from_eye: self.view.axis, direction: self.direction, slope })
    }
}

impl LinearHalfway {
    /// At `offset` from the meshlet's centre.
    #[inline(always)]
    pub fn at(&self, offset: Ints) -> Ints {
        // A unit vector changes only at right angles to itself.
        let across = |step: Ints, unit: &Ints| {
            let unit = hint::reload_each(unit);
            let along = hint::barrier(dot(step, unit) >> 14);
            (each!(|i| hint::barrier(step[i] - ((along * unit[i]) >> 14))), unit)
        };
        let step = each!(|i| hint::barrier(offset[i].wrapping_mul(self.slope) >> 16));
        let (step, direction) = across(across(step, &self.from_eye).0, &self.direction);
        each!(|i| direction[i] - step[i])
    }
}

impl Lighting<'_> {
    /// A mask of the vertices that may have a highlight, and the last light's
    /// halfway vector if it is known. `center` is the meshlet's in lighting space, and `sign` is -1 for its back.
    #[inline(always)]
    pub fn highlighted<P: Precision>(
        &self,
        data: &MeshletData<'_, P>,
        center: &Ints,
        sign: i32,
    ) -> (u32, Option<Halfway>) {
        let (mut mask, mut last) = (0, None);
        let Some(view) = ViewCone::of::<P>(self, data.meshlet.radius::<P>(), center) else {
            return (u32::MAX, None);
        };
        for light in self.lights {
            let Some(halfway) = view.halfway::<P>(self, light, center) else { return (u32::MAX, None) };
            // Normals are stored in the mesh's own axes.
            let turned_back =
                |rows: &[Ints; 3]| each!(|axis| dot(each!(|i| rows[i][axis]), halfway.direction) >> 14);
            let away =
                self.normal_matrix.as_ref().map_or(halfway.direction, turned_back).map(|part| part * -sign);
            mask |= normals_in_cone::<P>(data.normals, &away, halfway.least_cosine / P::NORMAL_FACTOR);
            last = Some(halfway);
        }
        (mask, last)
    }
}

/// A mask of the `normals` whose dot product with `away` is below `-least`.
#[inline(never)]
fn normals_in_cone<P: Precision>(normals: &[[P::Normal; 3]], &away: &Ints, least: i32) -> u32 {
    let mut mask = 0u32;
    for normal in normals {
        let (mut margin, mut normal): (_, Ints) = (least, hint::reload_each(normal).map(Into::into));
        hint::together!(normal[0], normal[1], normal[2]);
        each!(|axis| margin = hint::barrier(margin + normal[axis] * away[axis]));
        mask = mask << 1 | margin as u32 >> 31;
    }
    mask.unbounded_shl(32 - normals.len() as u32)
}

/// For light per pixel: the normals that may have a highlight, on one meshlet.
#[derive(Clone, Copy)]
pub(crate) struct HighlightCones {
    count: usize,
    /// For each light, the halfway vector and the least cosine. A cone of zeros holds every normal.
    cones: [[i16; 4]; Fast::MAX_LIGHTS],
}

impl HighlightCones {
    /// For a meshlet with this `radius` on the grid, and this `center` in lighting space.
    #[inline(never)]
    pub fn new<P: Precision>(lighting: &Lighting<'_>, radius: i32, center: &Ints) -> Self {
        let (mut cones, view) = ([[0; 4]; _], ViewCone::of::<P>(lighting, radius, center));
        for (light, cone) in lighting.lights.iter().zip(&mut cones) {
            if let Some(Halfway { direction: [x, y, z], least_cosine, .. }) =
                view.and_then(|view| view.halfway::<P>(lighting, light, center))
            {
                *cone = [x as i16, y as i16, z as i16, (least_cosine >> 14) as i16];
            }
        }
        Self { count: lighting.lights.len(), cones }
    }

    /// Whether any of them holds this unit normal.
    #[inline(always)]
    pub fn contain(&self, normal: Ints) -> bool {
        let holds = |&[x, y, z, least]: &[i16; 4]| {
            dot(normal, [x.into(), y.into(), z.into()]) >> 14 >= i32::from(least)
        };
        self.cones.iter().take(self.count).any(holds)
    }
}
