//! Small triangles: affine lanes, 32-bit set-up, and one loop for depth and colour.
//!
//! `site` finds a triangle's pixels, `values` what to blend across them, and `paint` colours them. `bend`
//! and `curve` deal with perspective where it would show. A Cortex-M has too few registers for all of
//! that, so each step [`park`]s its results for the next.
//! Left to choose what to keep in memory, the compiler takes a third longer.

mod bend;
mod curve;
mod paint;
mod site;
mod values;

use core::hint::cold_path;
use core::ptr;

pub(crate) use curve::Curve;
use site::{Fate, Site};
use values::Planes;

use super::Kernel;
use crate::Precision;
use crate::asset::Face;
use crate::math::each;
use crate::math::hint::{keep_branch, park, parked, settled};
use crate::pipeline::geometry::{Corner, Corners};
use crate::pipeline::raster::Triangle;
use crate::pipeline::raster::cover::Places;
use crate::pipeline::shade::vertices::Patch;
use crate::pipeline::target::{Rows, Target};

/// Draws faces for as long as they are small, and returns the rest, of which the first is lit. Whether a
/// face is small does not depend on the band.
#[inline(never)]
pub(super) fn draw<'a, 'f, P: Precision, K: Kernel<'a>>(
    patch: &Patch<'a, P>,
    corners: &mut Corners<P>,
    faces: &'f [Face],
    target: &mut Target<'_, P>,
) -> &'f [Face] {
    let Some(mut kernel) = K::new(patch.paint) else { return &[] };
    kernel.place(patch);
    let (mut site, mut planes) = (Site::new::<K>(target), Planes::new());
    let mut sorted: [*const Corner<P>; 3] = [ptr::null(); 3];
    // One colour to a face needs no lanes in its corners.
    let mut sunlit = if K::PLAIN && patch.face.is_some() { patch.sunlit_faces() } else { None };
    let (light, mut later) = (patch.face.filter(|_| sunlit.is_none()), faces.iter());
    let Rows { cover, curve, .. } = &mut *target.rows;
    while let Some(face) = later.next() {
        keep_branch();
        if let Some(light) = parked(&light) {
            cold_path();
            keep_branch();
            light(patch, *face, corners);
        }
        let places = Triangle::<P>::sorting(
            corners,
            parked(face),
            #[inline(always)]
            |triangle, places| {
                each!(|i| park(&mut sorted[i], triangle.corners[i]));
                let [a, b, c]: [i32; 3] = each!(|i| bytemuck::try_cast(places[i]).unwrap_or(0));
                Places([a, settled(b.wrapping_sub(a)), settled(c.wrapping_sub(a))])
            },
        );
        #[expect(unsafe_code, reason = "`sorted` outlives the borrow, so that it is cleared only once")]
        // SAFETY: they were set just above, and `corners` has not changed since.
        let sorted = unsafe { &*ptr::from_ref(&sorted).cast::<[&Corner<P>; 3]>() };
        let fate = site.find::<K>(places, cover);
        if fate == Fate::Unseen {
            continue;
        }
        if fate == Fate::Large || !values::blend::<P, K>(&mut planes, curve, &site, sorted, patch.paint) {
            if sunlit.is_some() {
                patch.light_face(*face, corners);
            }
            return faces.get(faces.len().wrapping_sub(later.len() + 1)..).unwrap_or(faces);
        }
        if K::PLAIN {
            kernel.start(sunlit.as_mut().map_or_else(
                || parked(&sorted[0]).vectors()[0],
                #[inline(always)]
                |sunlit| sunlit.lanes(parked(face)),
            ));
        }
        paint::paint(&kernel, patch.paint, &site, cover, &mut planes, curve);
    }
    &[]
}
