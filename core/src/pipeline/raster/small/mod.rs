//! Small triangles: 32-bit set-up, linear steps along each row, and one loop for depth and colour.
//!
//! `coverage` finds a triangle's pixels, `planes` the values to step across them, and `fill` draws them. `perspective`
//! and `curve` deal with perspective where it would show. A Cortex-M has too few registers for all of that, so each
//! step leaves its results in memory for the next.

mod coverage;
mod curve;
mod fill;
mod perspective;
mod planes;
mod spans;
mod trapezoid;

use bytemuck::Zeroable;
use coverage::{Coverage, Size};
use curve::Curve;
use planes::Planes;
use trapezoid::{Positions, Trapezoids};

use super::words::UV;
use super::{MipLevel, PixelShader, Rasterizer, Tolerance, Triangle};
use crate::Precision;
use crate::asset::Face;
use crate::math::{each, hint};
use crate::pipeline::geometry::Vertices;

#[derive(Zeroable)]
pub(super) struct Buffers {
    trapezoids: Trapezoids,
    curve: Curve,
}

/// Draws `faces` from number `first` on, for as long as they are small. Returns the number of the first that is not.
#[inline(never)]
pub(crate) fn draw<P: Precision, S: PixelShader>(
    shader: &S,
    tolerance: &Tolerance,
    vertices: &Vertices<P>,
    (faces, first): (&[Face], usize),
    rasterizer: &mut Rasterizer<'_, P>,
) -> Option<usize> {
    let (mut shader, mut planes) = (*shader, Planes::new());
    let mut coverage = Coverage::new::<S>(&mut rasterizer.target);
    let Buffers { trapezoids, curve } = &mut rasterizer.buffers.small;
    let mut sorted = [&vertices[0]; 3];
    let mut later = faces.get(first..)?.iter();
    while let Some(&face) = later.next() {
        hint::keep_rolled();
        let number = || faces.len() - later.len() - 1;
        let positions = Triangle::<P>::sorted(
            vertices,
            face,
            #[inline(always)]
            |triangle, positions| {
                each!(|i| hint::spill(&mut sorted[i], triangle.vertices[i]));
                let [a, b, c]: [i32; 3] = each!(|i| bytemuck::try_cast(positions[i]).unwrap_or(0));
                Positions([a, hint::barrier(b.wrapping_sub(a)), hint::barrier(c.wrapping_sub(a))])
            },
        );
        match coverage.find::<S>(positions, trapezoids) {
            Size::Empty => continue,
            Size::Small => (),
            Size::Large => return Some(number()),
        }
        let (mut level, mut coarser) = (MipLevel::default(), None);
        if S::FOOTPRINT && tolerance.needs_footprints {
            let Some(footprint) = planes::footprint(&coverage.shape, &sorted, tolerance) else {
                return Some(number());
            };
            level = shader.set_footprint(&footprint);
            // A coarser level has larger texels, which allow more error.
            let texture_size = tolerance.texture_size.map(|side| side.wrapping_shr(level.number) | 1);
            coarser = (level.number > 0).then_some(Tolerance { texture_size, ..*tolerance });
        }
        if !planes.fit::<P, S>(&coverage.shape, &sorted, coarser.as_ref().unwrap_or(tolerance), curve) {
            return Some(number());
        } else if S::FOOTPRINT {
            planes.origin.0[UV] = planes.origin.0[UV].wrapping_add(level.uv_offset);
            curve.origin = curve.origin.wrapping_add(level.uv_offset);
        }
        shader.begin_triangle(number());
        fill::fill(&shader, &coverage, trapezoids, &mut planes, curve);
    }
    None
}
