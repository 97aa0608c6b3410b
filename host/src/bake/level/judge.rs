//! Compares pictures of a simplified shape with those of the shape itself.
//!
//! A simplifier's own error knows nothing of contrast, or of what is hidden. This one is what a viewer would see: the
//! squared difference in colour, summed over the picture's area in the shape's own units.

use fixel::scene::{Cull, Shading};
use glam::{DVec3, Vec3};

use super::views::{Picture, View};
use crate::bake::optimize::spiral_direction;
use crate::model::{Aabb, Part};
use crate::topology::area_normal;
use crate::world::Surface;

const VIEWS: usize = 16;
/// The squared difference between a surface and whatever lies behind the shape.
const SILHOUETTE: f64 = 0.08;
/// A face stands for the surfaces that lie within this many times the simplifier's error.
const REACH: f64 = 4.0;
/// What a face's own colour and normal count for in its paint, in pixels.
const PRIOR: f32 = 3.0;

/// A point of a surface.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Paint {
    pub color: Vec3,
    /// The mean of unit normals, and so up to 1 long.
    pub normal: Vec3,
}

impl Paint {
    fn lit(self, light: Vec3) -> Vec3 {
        self.color * (0.45 + 0.55 * self.normal.dot(light).max(0.0))
    }

    fn add(&mut self, other: Self, weight: f32) {
        (self.color, self.normal) = (self.color + other.color * weight, self.normal + other.normal * weight);
    }
}

/// How one face of a simplified shape does.
#[derive(Clone, Copy, Default)]
pub(super) struct Verdict {
    /// The one colour and normal that suit it best.
    pub paint: Paint,
    /// The error that it shows with that, and with its own smooth shading.
    pub painted: f64,
    pub smooth: f64,
    /// The area that it shows.
    pub area: f64,
}

/// The shape's own pictures.
pub(super) struct Judge<'a> {
    surface: &'a Surface,
    /// Each with the direction to its light.
    views: Vec<(View, Vec3, Pixels)>,
}

/// The z and the paint of each pixel that is covered.
type Pixels = Vec<Option<(f32, Paint)>>;

impl<'a> Judge<'a> {
    pub fn new(part: &Part, surface: &'a Surface) -> Self {
        let (bounds, side) = (Aabb::of(part), (24 + 2 * part.triangles.len().isqrt()).min(128));
        let view = |number: usize| {
            // Scenery is mostly seen from the side, and lit from above.
            let around = spiral_direction(number, VIEWS);
            let height = (around.y + 1.0) / 2.0;
            let toward_eye =
                (around.with_y(0.0).normalize() + DVec3::Y * (height * height - 0.05)).normalize();
            let light =
                spiral_direction(number * 7 % VIEWS, 2 * VIEWS).lerp(DVec3::Y, 0.2).normalize().as_vec3();
            let view = View::new(bounds, toward_eye, side);
            let picture = view.draw(part, surface.cull == Cull::None);
            let pixels = (0..picture.pixels.len())
                .map(|at| Some((picture.pixels[at].0, shown(part, surface, &picture, at)?.1)));
            let pixels = pixels.collect();
            (view, if surface.shading == Shading::Unlit { Vec3::ZERO } else { light }, pixels)
        };
        Self { surface, views: (0..VIEWS).map(view).collect() }
    }

    /// What `part`'s silhouette spoils, and a verdict on each face. It was simplified to that `error`.
    pub fn compare(&self, part: &Part, error: f64) -> (f64, Vec<Verdict>) {
        let prior = |triangle: &[u32; 3]| {
            let mut sum = Paint::default();
            sum.add(paint_at(part, self.surface, *triangle, [1.0 / 3.0; 3]), PRIOR);
            (sum, PRIOR)
        };
        let (mut sums, mut pairs, mut missed) =
            (Vec::from_iter(part.triangles.iter().map(prior)), Vec::new(), 0u32);
        let pixel_size = self.views[0].0.pixel_size();
        for (view, light, wanted) in &self.views {
            let picture = view.draw(part, self.surface.cull == Cull::None);
            for (at, wanted) in wanted.iter().enumerate() {
                match (shown(part, self.surface, &picture, at), wanted) {
                    (Some(((face, sign), own)), &Some((z, paint))) => {
                        if f64::from((z - picture.pixels[at].0).abs()) * pixel_size <= REACH * error {
                            sums[face].0.add(Paint { normal: paint.normal * sign, ..paint }, 1.0);
                            sums[face].1 += 1.0;
                        }
                        pairs.push((face, sign, *light, own.lit(*light), paint.lit(*light)));
                    }
                    (None, None) => (),
                    _ => missed += 1,
                }
            }
        }
        let verdict = |&(sum, count): &(Paint, f32)| Verdict {
            paint: Paint { color: sum.color / count, normal: sum.normal / count },
            ..Verdict::default()
        };
        let (mut verdicts, area) =
            (Vec::from_iter(sums.iter().map(verdict)), pixel_size.powi(2) / VIEWS as f64);
        for (face, sign, light, own, wanted) in pairs {
            let verdict = &mut verdicts[face];
            let painted = Paint { normal: verdict.paint.normal * sign, ..verdict.paint }.lit(light);
            verdict.painted += f64::from(painted.distance_squared(wanted) / 3.0) * area;
            verdict.smooth += f64::from(own.distance_squared(wanted) / 3.0) * area;
            verdict.area += area;
        }
        (f64::from(missed) * SILHOUETTE * area, verdicts)
    }
}

/// The face at pixel number `at`, with -1 for its back and 1 for its front, and its paint there.
fn shown(part: &Part, surface: &Surface, picture: &Picture, at: usize) -> Option<((usize, f32), Paint)> {
    let (face, is_back) = picture.pixels[at].1?;
    let (triangle, sign) = (part.triangles[face as usize], if is_back { -1.0 } else { 1.0 });
    let paint = paint_at(part, surface, triangle, picture.weights(triangle, at));
    Some(((face as usize, sign), Paint { normal: paint.normal * sign, ..paint }))
}

pub(super) fn paint_at(part: &Part, surface: &Surface, triangle: [u32; 3], weights: [f32; 3]) -> Paint {
    let mix = |value: &dyn Fn(usize) -> Vec3| {
        (0..3).map(|i| value(triangle[i] as usize) * weights[i]).sum::<Vec3>()
    };
    let mut color = if part.colors.is_empty() { Vec3::ONE } else { mix(&|at| part.colors[at]) };
    if let Some(image) = &surface.texture {
        let uv = mix(&|at| part.uvs.get(at).copied().unwrap_or_default().extend(0.0));
        color *= Vec3::from_slice(&image.texel_at(uv.truncate()).map(f32::from)) / 255.0;
    }
    let normal = match surface.shading {
        flat if flat.is_flat() => {
            area_normal(triangle.map(|at| part.positions[at as usize])).normalize_or_zero().as_vec3()
        }
        _ => mix(&|at| part.normals[at]),
    };
    Paint { color, normal }
}
