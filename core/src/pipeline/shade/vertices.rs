//! Fills the texture coordinates and lanes of a meshlet's corners.

use super::Paint;
use super::lighting::{Sums, pick};
use super::sun::{Sun, SunlitFaces};
use crate::Precision;
use crate::asset::{Face, MeshletData, face_normal, widen};
use crate::math::compact::COMPACT;
use crate::math::hint::{keep_rolled, opaque, pairwise, park, parked};
use crate::math::wide::mul_fraction;
use crate::math::{Ints, each};
use crate::pipeline::geometry::select::Selection;
use crate::pipeline::geometry::{Corner, Corners};
use crate::precision::Unit;

/// One side of one meshlet.
#[derive(Clone, Copy)]
pub(crate) struct Patch<'a, P: Precision> {
    pub paint: &'a Paint<'a>,
    pub data: MeshletData<'a, P>,
    /// The meshlet's centre in lighting space, if that is needed.
    pub base: [i64; 3],
    /// -1 if its back faces are being drawn, with their normals reversed; else 1.
    pub sign: i32,
    pub face: Option<LightFace<P>>,
}

/// Lights at least the corners that the selected faces use.
pub(crate) type LightCorners<P> = fn(&Patch<'_, P>, &Selection, &mut Corners<P>);
/// Lights one face, into the lanes of its corners.
pub(crate) type LightFace<P> = fn(&Patch<'_, P>, Face, &mut Corners<P>);

impl<'a, P: Precision> Patch<'a, P> {
    /// What a signed value has added, to go in a lane.
    pub const MIDDLE: i32 = 1 << (P::OFFSET_BITS + 1) >> P::FINE as u32;

    /// Readies a face's corners, if lighting is by the face.
    #[inline(always)]
    pub fn light_face(&self, face: Face, corners: &mut Corners<P>) {
        if let Some(light) = self.face {
            light(self, face, corners);
        }
    }

    /// The sun, if it alone decides the light.
    #[inline(always)]
    fn sun(&self) -> Option<&'a Sun> {
        self.paint.lighting.sun.filter(|_| !P::FINE && self.data.arrays.colors.is_empty())
    }

    /// What lights its faces, if it stores their normals and the sun's diffuse light is all there is.
    #[inline(always)]
    pub fn sunlit_faces(&self) -> Option<SunlitFaces<'a>> {
        let sun = self.sun().filter(|_| self.paint.lighting.shininess.is_none())?;
        let (white, data) = (&self.paint.lighting.scale.gain, &self.data);
        SunlitFaces::new(sun, white, data.faces(), data.of_faces(data.arrays.face_normals), self.sign)
    }

    /// The normal of a corner that is lit per pixel.
    #[inline(always)]
    pub fn pixel_normal(&self, corner: &Corner<P>) -> Ints {
        each!(|i| corner.vectors()[0][i] - Self::MIDDLE)
    }

    /// The position in lighting space of a corner that is lit per pixel.
    #[inline(always)]
    pub fn pixel_position(&self, corner: &Corner<P>) -> Ints {
        self.position(each!(|i| corner.vectors()[1][i] - Self::MIDDLE))
    }

    /// The meshlet's centre in lighting space.
    #[inline(always)]
    pub fn center(&self) -> Ints {
        each!(|i| (self.base[i] >> P::MATRIX_BITS) as i32)
    }

    #[inline(always)]
    fn facing(&self, normal: Ints) -> Ints {
        self.paint.lighting.turned::<P>(each!(|i| normal[i] * self.sign))
    }

    #[inline(always)]
    fn position(&self, offset: Ints) -> Ints {
        let lighting = &self.paint.lighting;
        if lighting.needs_position { lighting.place.apply::<P>(&self.base, offset) } else { [0; 3] }
    }

    /// The unit normal and the offset of a face's centre.
    #[inline(always)]
    fn face(&self, face: Face) -> (Ints, Ints) {
        let indices = face.indices();
        let [a, b, c] = each!(|i| self.data.offset(indices[i]));
        let normal = Unit::of::<P>(face_normal::<P>([a, b, c])).direction;
        (
            self.facing(normal),
            each!(|i| P::times(a[i] + b[i] + c[i], ((1u64 << P::FRACTION_BITS) / 3) as u32)),
        )
    }

    /// The diffuse light from directional lamps, in the first `CHANNELS`.
    #[inline(always)]
    fn simply_lit<const CHANNELS: usize>(&self, normal: Ints) -> Sums<1> {
        self.paint.lighting.at::<P, 1, CHANNELS, false>(&each!(|i| [normal[i]]), &[[0]; 3])
    }

    /// All of the light.
    #[inline(always)]
    fn fully_lit(&self, normal: &Ints, offset: &Ints) -> Sums<1> {
        self.paint.lighting.at_point::<P>(normal, offset, Some(&self.base))
    }

    /// Writes light into a corner's lanes. Without a texture to multiply, one sum does for both.
    #[inline(always)]
    fn store<const CHANNELS: usize>(
        &self,
        sums: &Sums<1>,
        color: Option<&[u8; 3]>,
        lanes: &mut [P::Lane; 6],
    ) {
        let (mut diffuse, added, bias) =
            (pick(&sums.diffuse, 0), pick(&sums.added, 0), &self.paint.lighting.scale.bias);
        if let Some(color) = color.filter(|_| CHANNELS == 3) {
            diffuse = each!(|c| mul_fraction(diffuse[c], u32::from(color[c]) * 257));
        }
        if CHANNELS == 1 {
            lanes[0] = P::lane(diffuse[0] + bias[0]);
            return;
        }
        if self.paint.material.texture.is_some() {
            each!(|c| lanes[3 + c] = P::lane((added[c] + bias[c]).min(P::LANE_LIMIT)));
        } else {
            each!(|c| diffuse[c] += added[c]);
        }
        each!(|c| lanes[c] = P::lane((diffuse[c] + bias[c]).min(P::LANE_LIMIT)));
    }
}

/// Sets every corner's texture coordinates.
#[inline(never)]
pub(crate) fn map_texture<P: Precision>(
    paint: &Paint<'_>,
    data: &MeshletData<'_, P>,
    corners: &mut Corners<P>,
) {
    let (base, shift) = data.meshlet.uv_base_and_shift();
    let (base, uvs) = (each!(|i in 0, 1| base[i].wrapping_add(paint.uv_offset[i])), data.of(data.arrays.uvs));
    pairwise(
        uvs,
        corners,
        #[inline(always)]
        |uv, corner| {
            let uv: [i32; 2] = each!(|i in 0, 1| parked(&uv[i]).into());
            each!(|i in 0, 1| park(&mut corner.uv[i], base[i].wrapping_add(uv[i].wrapping_mul(opaque(1 << shift) as i32))));
        },
    );
    if uvs.is_empty() {
        for corner in corners {
            corner.uv = base;
            keep_rolled();
        }
    }
}

/// Gouraud shading, and unlit. With `FULL` off, there are no point lights or highlights.
pub(crate) fn light_corners<P: Precision, const CHANNELS: usize, const FULL: bool>(
    patch: &Patch<'_, P>,
    selection: &Selection,
    corners: &mut Corners<P>,
) {
    let (lighting, data) = (&patch.paint.lighting, &patch.data);
    // Without highlights, the sun is only a shortcut.
    let Some(sun) = patch.sun().filter(|_| FULL || !COMPACT) else {
        return light_generally::<P, CHANNELS, FULL>(patch, selection.corners(), corners);
    };
    sun.light_corners::<P, CHANNELS>(data.of(data.arrays.normals), patch.sign, corners);
    if CHANNELS == 3 && patch.paint.material.texture.is_some() {
        let added = each!(|c| P::lane(lighting.emissive[c] + lighting.scale.bias[c]));
        for corner in corners.iter_mut() {
            each!(|c| corner.lanes[3 + c] = added[c]);
            keep_rolled();
        }
    }
    if FULL && let Some(shininess) = lighting.shininess {
        add_glints(patch, sun, shininess, selection, corners);
    }
}

/// Adds highlights to corners that the sun has lit.
#[inline(never)]
fn add_glints<P: Precision>(
    patch: &Patch<'_, P>,
    sun: &Sun,
    shininess: i32,
    selection: &Selection,
    corners: &mut Corners<P>,
) {
    let (lighting, data, center) = (&patch.paint.lighting, &patch.data, patch.center());
    let mut glint = None;
    let wanted = lighting.needs_more(data, &center, patch.sign, &mut glint);
    if wanted == 0 {
        return;
    }
    // Lighting space has the mesh's axes, so it only scales an offset.
    let Some((glint, turn)) =
        glint.and_then(|glint| Some((glint, glint.turn(lighting.place.rows[0][0], sun.sharpness)?)))
    else {
        return light_fully::<P, 3>(patch, wanted & selection.corners(), corners);
    };
    let (normals, offsets) = (data.of(data.arrays.normals), data.of(data.arrays.offsets));
    let (first, factor) =
        (if patch.paint.material.texture.is_some() { 3 } else { 0 }, P::NORMAL_FACTOR * patch.sign);
    for_each_bit(
        wanted,
        #[inline(always)]
        |vertex| {
            let (Some(normal), Some(offset)) = (normals.get(vertex), offsets.get(vertex)) else { return };
            let normal = each!(|i| widen(normal)[i] * factor);
            sun.add_glint(
                normal,
                glint.halfway_at(widen(offset), turn),
                shininess,
                first,
                &mut corners[vertex],
            );
        },
    );
}

#[inline(never)]
fn light_fully<P: Precision, const CHANNELS: usize>(
    patch: &Patch<'_, P>,
    wanted: u32,
    corners: &mut Corners<P>,
) {
    let (data, colors) = (&patch.data, patch.data.of(patch.data.arrays.colors));
    for_each_bit(
        wanted,
        #[inline(always)]
        |vertex| {
            let sums = patch.fully_lit(&patch.facing(data.normal(vertex)), &data.offset(vertex));
            patch.store::<CHANNELS>(&sums, colors.get(vertex), &mut corners[vertex].lanes);
        },
    );
}

/// [`light_corners`] under any lights, for the corners in `wanted`.
#[cfg_attr(not(compact), inline(never))]
fn light_generally<P: Precision, const CHANNELS: usize, const FULL: bool>(
    patch: &Patch<'_, P>,
    mut wanted: u32,
    corners: &mut Corners<P>,
) {
    let data = &patch.data;
    let (normals, colors) = (data.of(data.arrays.normals), data.of(data.arrays.colors));
    let (mut costly, factor) = (0, opaque((P::NORMAL_FACTOR * patch.sign) as u32) as i32);
    if FULL {
        costly = wanted & patch.paint.lighting.needs_more(data, &patch.center(), patch.sign, &mut None);
        wanted &= !costly;
    }
    for_each_bit(
        wanted,
        #[inline(always)]
        |vertex| {
            let stored = normals.get(vertex).map_or([0; 3], widen);
            let normal = patch.paint.lighting.turned::<P>(each!(|i| stored[i] * factor));
            patch.store::<CHANNELS>(
                &patch.simply_lit::<CHANNELS>(normal),
                colors.get(vertex),
                &mut corners[vertex].lanes,
            );
        },
    );
    if FULL {
        light_fully::<P, CHANNELS>(patch, costly, corners);
    }
}

/// Bits count from the highest.
#[inline(always)]
fn for_each_bit(mut mask: u32, mut visit: impl FnMut(usize)) {
    let mut bit = 0;
    while mask != 0 {
        if crate::math::wide::NARROW {
            if mask >> 31 != 0 {
                visit(bit % 32);
            }
            (mask, bit) = (mask << 1, bit + 1);
        } else {
            let bit = mask.leading_zeros() % 32;
            mask ^= 1 << 31 >> bit;
            visit(bit as usize);
        }
        keep_rolled();
    }
}

/// Flat shading.
pub(crate) fn light_face<P: Precision, const FULL: bool>(
    patch: &Patch<'_, P>,
    face: Face,
    corners: &mut Corners<P>,
) {
    // As for a small face, or the two halves of a quad could differ by a step.
    if let Some(mut sunlit) = patch.sunlit_faces().filter(|_| patch.paint.material.texture.is_none()) {
        let lanes = sunlit.lanes(face);
        for vertex in face.indices() {
            each!(|c| corners[vertex % 32].lanes[c] = P::lane(lanes[c]));
            keep_rolled();
        }
        return;
    }
    let ((normal, center), indices) = (patch.face(face), face.indices());
    let sums = if FULL { patch.fully_lit(&normal, &center) } else { patch.simply_lit::<3>(normal) };
    if patch.data.arrays.colors.is_empty() {
        let mut lanes = corners[indices[0]].lanes;
        patch.store::<3>(&sums, None, &mut lanes);
        each!(|i| corners[indices[i]].lanes = lanes);
        return;
    }
    for vertex in indices {
        patch.store::<3>(
            &sums,
            patch.data.of(patch.data.arrays.colors).get(vertex),
            &mut corners[vertex % 32].lanes,
        );
        keep_rolled();
    }
}

/// For lighting per pixel: the lanes get the normal and the offset.
pub(crate) fn describe_corners<P: Precision>(
    patch: &Patch<'_, P>,
    selection: &Selection,
    corners: &mut Corners<P>,
) {
    let data = &patch.data;
    for_each_bit(
        selection.corners(),
        #[inline(always)]
        |vertex| {
            let (corner, vectors) =
                (&mut corners[vertex], [patch.facing(data.normal(vertex)), data.offset(vertex)]);
            corner.lanes = each!(|i in 0, 1, 2, 3, 4, 5| P::lane(vectors[i / 3][i % 3] + Patch::<P>::MIDDLE));
            corner.color = data.of(data.arrays.colors).get(vertex).copied().unwrap_or([255; 3]);
        },
    );
}

/// For lighting per pixel on a mesh that has no normals: the face's own stands in.
pub(crate) fn describe_face<P: Precision>(patch: &Patch<'_, P>, face: Face, corners: &mut Corners<P>) {
    let normal = patch.face(face).0;
    for vertex in face.indices() {
        each!(|i| corners[vertex % 32].lanes[i] = P::lane(normal[i] + Patch::<P>::MIDDLE));
    }
}
