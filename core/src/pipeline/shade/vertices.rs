//! Fills the lanes of a meshlet's wanted corners.

use super::Paint;
use super::lighting::{Sums, pick};
use crate::Precision;
use crate::asset::{Meshlet, MeshletData, face_normal};
use crate::math::{Ints, each};
use crate::pipeline::geometry::{Corner, Corners, Face, Lanes};
use crate::pipeline::raster::keep_rolled;
use crate::precision::Unit;

/// One side of one meshlet.
pub(crate) struct Patch<'a, P: Precision> {
    pub data: &'a MeshletData<'a, P>,
    /// The meshlet's centre in lighting space, if that is needed.
    pub base: [i64; 3],
    /// Whether its back faces are being drawn, with their normals reversed.
    pub back: bool,
}

/// Lights the wanted corners.
pub(crate) type LightCorners<P> = fn(&Paint<'_>, &Patch<'_, P>, &mut Corners);
/// Lights one face, into the lanes of its corners.
pub(crate) type LightFace<P> = fn(&Paint<'_>, &Patch<'_, P>, Face, &mut Corners);

impl<P: Precision> Patch<'_, P> {
    #[inline(always)]
    fn facing(&self, paint: &Paint<'_>, normal: Ints) -> Ints {
        paint.lighting.turned::<P>(if self.back { each(|i| -normal[i]) } else { normal })
    }

    #[inline(always)]
    fn position(&self, paint: &Paint<'_>, offset: impl FnOnce() -> Ints) -> Ints {
        if paint.lighting.needs_position {
            paint.lighting.place.apply::<P>(&self.base, offset())
        } else {
            [0; 3]
        }
    }

    /// The unit normal and the offset of a face's centre.
    #[inline(always)]
    fn face(&self, paint: &Paint<'_>, face: Face) -> (Ints, Ints) {
        let [a, b, c] = each(|i| self.data.offset(face[i].into()));
        let normal = Unit::of::<P>(face_normal::<P>([a, b, c])).direction;
        let third = |sum: i32| P::times(sum, ((1u64 << P::FRACTION_BITS) / 3) as u32);
        (self.facing(paint, normal), each(|i| third(a[i] + b[i] + c[i])))
    }

    /// Writes light into a vertex's lanes. Without a texture to multiply, one sum does for both.
    #[inline(always)]
    fn store<const CHANNELS: usize>(
        &self,
        paint: &Paint<'_>,
        sums: &Sums<1>,
        vertex: usize,
        lanes: &mut Lanes,
    ) {
        let (mut diffuse, added, scale) =
            (pick(&sums.diffuse, 0), pick(&sums.added, 0), paint.lighting.scale);
        if let Some(color) = self.data.colors.get(vertex).filter(|_| CHANNELS == 3) {
            diffuse = each(|c| crate::math::wide::mul_fraction(diffuse[c], u32::from(color[c]) * 257));
        }
        let lane = |c: usize, light: i32| (light + scale.bias[c]).min(scale.limit[c]);
        if CHANNELS == 1 {
            lanes[2] = lane(0, diffuse[0]);
        } else if paint.material.texture.is_some() {
            each(|c| (lanes[2 + c], lanes[5 + c]) = (lane(c, diffuse[c]), lane(c, added[c])));
        } else {
            each(|c| lanes[2 + c] = lane(c, diffuse[c] + added[c]));
        }
    }
}

/// Sets every corner's texture coordinates.
#[inline(never)]
pub(crate) fn map_texture<P: Precision>(
    paint: &Paint<'_>,
    meshlet: &Meshlet,
    data: &MeshletData<'_, P>,
    corners: &mut Corners,
) {
    let base = [0, 1].map(|i| meshlet.uv_base[i].wrapping_add(paint.uv_offset[i]));
    let shift = u32::from(meshlet.uv_shift) % 32;
    for (uv, Corner { lanes, .. }) in data.uvs.iter().zip(&mut corners.all) {
        let unpack = |i: usize| base[i].wrapping_add(Into::<i32>::into(uv[i]) << shift);
        (lanes[0], lanes[1]) = (unpack(0), unpack(1));
        keep_rolled();
    }
    if data.uvs.is_empty() {
        for Corner { lanes, .. } in &mut corners.all {
            [lanes[0], lanes[1]] = base;
            keep_rolled();
        }
    }
}

/// Gouraud shading, and unlit. `CHANNELS` and `FULL` are as for `Lighting::at`.
pub(crate) fn light_corners<P: Precision, const CHANNELS: usize, const FULL: bool>(
    paint: &Paint<'_>,
    patch: &Patch<'_, P>,
    corners: &mut Corners,
) {
    for (vertex, corner) in corners.all.iter_mut().enumerate().take(patch.data.offsets.len()) {
        keep_rolled();
        if core::mem::take(&mut corner.wanted) {
            let normal = patch.facing(paint, patch.data.normal(vertex));
            let position = if FULL { patch.position(paint, || patch.data.offset(vertex)) } else { [0; 3] };
            let sums =
                paint.lighting.at::<P, 1, CHANNELS, FULL>(&each(|i| [normal[i]]), &each(|i| [position[i]]));
            patch.store::<CHANNELS>(paint, &sums, vertex, &mut corner.lanes);
        }
    }
}

/// Flat shading.
pub(crate) fn light_face<P: Precision, const CHANNELS: usize, const FULL: bool>(
    paint: &Paint<'_>,
    patch: &Patch<'_, P>,
    face: Face,
    corners: &mut Corners,
) {
    let (normal, center) = patch.face(paint, face);
    let position = if FULL { patch.position(paint, || center) } else { [0; 3] };
    let sums = paint.lighting.at::<P, 1, CHANNELS, FULL>(&each(|i| [normal[i]]), &each(|i| [position[i]]));
    each(|i| patch.store::<CHANNELS>(paint, &sums, face[i].into(), &mut corners.at_mut(face[i]).lanes));
}

/// For lighting per pixel: the lanes get the normal and the position.
pub(crate) fn describe_corners<P: Precision>(paint: &Paint<'_>, patch: &Patch<'_, P>, corners: &mut Corners) {
    corners.colors.iter_mut().zip(patch.data.colors).for_each(|(color, stored)| *color = *stored);
    for (vertex, corner) in corners.all.iter_mut().enumerate().take(patch.data.offsets.len()) {
        keep_rolled();
        if core::mem::take(&mut corner.wanted) {
            set_normal(&mut corner.lanes, patch.facing(paint, patch.data.normal(vertex)));
            let position = patch.position(paint, || patch.data.offset(vertex));
            each(|i| corner.lanes[5 + i] = position[i]);
        }
    }
}

/// For lighting per pixel on a mesh that has no normals: the face's own stands in.
pub(crate) fn describe_face<P: Precision>(
    paint: &Paint<'_>,
    patch: &Patch<'_, P>,
    face: Face,
    corners: &mut Corners,
) {
    let normal = patch.face(paint, face).0;
    each(|i| set_normal(&mut corners.at_mut(face[i]).lanes, normal));
}

/// Eight more fraction bits keep interpolation from rounding the normal.
#[inline(always)]
fn set_normal(lanes: &mut Lanes, normal: Ints) {
    each(|i| lanes[2 + i] = normal[i] << 8);
}
