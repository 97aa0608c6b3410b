//! Moves a rig's points and normals with its morph targets and joints.

use super::skeleton::{Frame, Skeleton};
use super::stored::{Group, MATRIX_BITS, MORPH_BITS, POINT_SHIFT, Rig, Vector, WEIGHT_BITS, take, take_one};
use super::transform::{Matrix, Transform, rounded, short};
use crate::Fast;
use crate::asset::posed::{HIDDEN, Vertices};
use crate::math::wide::mul_short;
use crate::math::{Ints, dot, each};
use crate::precision::Unit;

/// Fills `points` and `normals`, in the form of [`Vertices`]. `None` if the rig is damaged.
#[inline(never)]
pub(super) fn skin<'a>(
    rig: &Rig<'_>,
    skeleton: &Skeleton<'_>,
    (points, normals): (&'a mut [Ints], &'a mut [u32]),
    fine: bool,
) -> Option<Vertices<'a>> {
    let (mut words, weights) = (rig.groups, skeleton.weights.as_flattened());
    let (mut later_points, mut later_normals) = (&mut *points, &mut *normals);
    let nodes = skeleton.nodes.get(..rig.header.used_nodes.into())?;
    while let Some(group) = take_one::<Group>(&mut words) {
        let influences: &[u32] = take(&mut words, group.influences.into())?;
        let strongest = skeleton.joints.get(usize::from(*influences.first()? as u16))?;
        let blended;
        let transform = if influences.len() == 1 {
            &strongest.transform
        } else {
            blended = blend(skeleton.joints, influences)?;
            &blended
        };
        let points = later_points.split_off_mut(..group.points.into())?;
        move_points(transform, &mut words, weights, points)?;
        if strongest.hidden | nodes.get(usize::from(group.node))?.hidden != 0 {
            points.fill([HIDDEN; 3]);
        }
        if group.normals > 0 {
            let normals = later_normals.split_off_mut(..usize::from(group.normals) << usize::from(fine))?;
            turn_normals(&transform.linear.cofactors(), &mut words, weights, normals, fine)?;
        }
    }
    (later_points.is_empty() && later_normals.is_empty()).then(|| Vertices::new(points, normals, fine))
}

/// The weighted sum of some joints' transforms.
#[inline(never)]
fn blend(joints: &[Frame], influences: &[u32]) -> Option<Transform> {
    let (mut rows, mut offset) = ([[1 << (WEIGHT_BITS - 1); 3]; 3], [0i32; 3]);
    for &influence in influences {
        let joint = &joints.get(usize::from(influence as u16))?.transform;
        let weight = (influence << 1 >> 17) as i32;
        each!(|i| {
            each!(|j| rows[i][j] = joint.linear.0[i][j].wrapping_mul(weight).wrapping_add(rows[i][j]));
            offset[i] = offset[i].wrapping_add(mul_short(joint.offset[i] << (16 - WEIGHT_BITS), weight));
        });
    }
    // Sound weights add up to 1, and then the last shifts drop nothing.
    let rows = each!(|i| each!(|j| rows[i][j] << (16 - WEIGHT_BITS) >> 16));
    Some(Transform { linear: Matrix(rows), offset: each!(|i| offset[i] << 3 >> 3) })
}

/// Takes a vector and its deltas off the front of `words`, and morphs it.
#[inline(always)]
fn morphed(words: &mut &[u32], weights: &[i32]) -> Option<Ints> {
    let &Vector { value, tag } = take_one(words)?;
    let value = each!(|i| value[i].into());
    if tag == 0 { Some(value) } else { with_deltas(value, take(words, tag.into())?, weights) }
}

#[inline(never)]
fn with_deltas(value: Ints, deltas: &[Vector], weights: &[i32]) -> Option<Ints> {
    let mut sum = each!(|i| value[i] << MORPH_BITS);
    for delta in deltas {
        let weight = *weights.get(usize::from(delta.tag))?;
        if weight != 0 {
            sum = each!(|i| sum[i].wrapping_add(i32::from(delta.value[i]) * weight));
        }
    }
    Some(each!(|i| short(rounded(sum[i], MORPH_BITS))))
}

#[inline(never)]
fn move_points(
    transform: &Transform,
    words: &mut &[u32],
    weights: &[i32],
    points: &mut [Ints],
) -> Option<()> {
    let Transform { linear, offset } = transform;
    for point in points {
        let stored = morphed(words, weights)?;
        *point = each!(|i| offset[i] + (dot(linear.0[i], stored) >> (MATRIX_BITS - POINT_SHIFT)));
    }
    Some(())
}

#[inline(never)]
fn turn_normals(
    matrix: &Matrix,
    words: &mut &[u32],
    weights: &[i32],
    normals: &mut [u32],
    fine: bool,
) -> Option<()> {
    let mut slots = normals.iter_mut();
    while let Some(slot) = slots.next() {
        let stored = morphed(words, weights)?;
        let [x, y, z] = Unit::of::<Fast>(each!(|i| dot(matrix.0[i], stored))).direction;
        if fine {
            (*slot, *slots.next()?) = ((y as u32) << 16 | u32::from(x as u16), z as u32);
        } else {
            let byte = |part: i32| rounded(part * 127, MATRIX_BITS) as u8;
            *slot = u32::from_le_bytes([byte(x), byte(y), byte(z), 0]);
        }
    }
    Some(())
}
