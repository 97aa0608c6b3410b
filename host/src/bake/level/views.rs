//! Draws a shape from one side, into a small picture of face numbers.

use glam::{DVec3, Vec3};

use crate::bake::optimize::rasterize;
use crate::model::{Aabb, Part};

/// A parallel view of all that a box holds.
pub(super) struct View {
    center: DVec3,
    /// Right, up and towards the eye, in pixels for each unit.
    axes: [DVec3; 3],
    side: usize,
}

/// What a view shows of a part.
pub(super) struct Picture {
    /// The vertices, in pixels. A larger z is nearer.
    pub points: Vec<Vec3>,
    /// For each pixel: its z, and the face there with whether it shows its back.
    pub pixels: Vec<(f32, Option<(u32, bool)>)>,
    side: usize,
}

impl View {
    /// It is `side` pixels wide and high.
    pub fn new(bounds: Aabb, toward_eye: DVec3, side: usize) -> Self {
        let scale = (side as f64 - 2.0) / bounds.size().length().max(1e-100);
        // Turned off the axes, so that a long, straight edge is sampled fairly.
        let right = toward_eye.cross(DVec3::new(0.36, 0.9, 0.25)).normalize_or(DVec3::X);
        Self {
            center: bounds.center(),
            axes: [right, toward_eye.cross(right), toward_eye].map(|axis| axis * scale),
            side,
        }
    }

    /// The units that a pixel spans.
    pub fn pixel_size(&self) -> f64 {
        1.0 / self.axes[0].length()
    }

    /// Backs are drawn only if the part is `two_sided`.
    pub fn draw(&self, part: &Part, two_sided: bool) -> Picture {
        let Self { center, axes, side } = *self;
        let project =
            |point: &DVec3| Vec3::from(axes.map(|axis| axis.dot(*point - center) as f32)) + side as f32 / 2.0;
        let points = Vec::from_iter(part.positions.iter().map(project));
        let mut pixels = vec![(f32::NEG_INFINITY, None); side * side];
        for (triangle, face) in part.triangles.iter().zip(0..) {
            let corners = triangle.map(|at| points[at as usize]);
            let is_back = doubled_area(corners) < 0.0;
            // Where a back and a front coincide, the front wins.
            let bias = if is_back { -0.02 } else { 0.0 };
            if two_sided || !is_back {
                rasterize(corners, side, |pixel, z| {
                    if z + bias > pixels[pixel].0 {
                        pixels[pixel] = (z + bias, Some((face, is_back)));
                    }
                });
            }
        }
        Picture { points, pixels, side }
    }
}

impl Picture {
    /// The z of the pixel that `point` lies in.
    pub fn z_at(&self, point: Vec3) -> f32 {
        self.pixels
            .get(point.y as usize * self.side + point.x as usize)
            .map_or(f32::NEG_INFINITY, |pixel| pixel.0)
    }

    /// The weights of a triangle's corners at the centre of pixel number `at`.
    pub fn weights(&self, triangle: [u32; 3], at: usize) -> [f32; 3] {
        let corners @ [a, b, c] = triangle.map(|at| self.points[at as usize]);
        let center = Vec3::new((at % self.side) as f32 + 0.5, (at / self.side) as f32 + 0.5, 0.0);
        let whole = doubled_area(corners);
        [[center, b, c], [a, center, c], [a, b, center]]
            .map(|part| (doubled_area(part) / whole).clamp(0.0, 1.0))
    }
}

/// In pixels; negative if it shows its back.
pub(super) fn doubled_area([a, b, c]: [Vec3; 3]) -> f32 {
    (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
}
