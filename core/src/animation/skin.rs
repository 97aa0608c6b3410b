//! Moves a rig's points and normals with its morph targets and joints.

use super::skeleton::Skeleton;
use super::stored::{Group, MATRIX_BITS, MORPH_BITS, Rig, Vector, WEIGHT_BITS};
use super::transform::{Matrix, Transform, rounded, short};
use crate::asset::posed::HIDDEN;
use crate::asset::{take, take_one};
use crate::math::curves::inverse_root_table;
use crate::math::wide::few_leading_zeros;
use crate::math::{Ints, dot, each};

/// Fills `points` and `normals`, for [`Vertices`](crate::asset::posed::Vertices). `None` if the rig is damaged.
#[inline(never)]
pub(super) fn skin(
    rig: &Rig<'_>,
    skeleton: &Skeleton<'_>,
    mut points: &mut [Ints],
    mut normals: &mut [u32],
    fine: bool,
) -> Option<()> {
    let (mut words, weights) = (rig.groups, skeleton.weights.as_flattened());
    let nodes = skeleton.nodes.get(..rig.header.used_nodes.into())?;
    while let Some(group) = take_one::<Group>(&mut words) {
        let (first, others) = take::<u32>(&mut words, group.influences.into())?.split_first()?;
        let strongest = skeleton.joints.get(usize::from(*first as u16))?;
        let (mut transform, mut blended) = (&strongest.transform, None);
        if !others.is_empty() {
            let blended = blended.insert(*transform);
            for influence in others {
                blend(
                    blended,
                    &skeleton.joints.get(usize::from(*influence as u16))?.transform,
                    influence >> 16,
                );
            }
            transform = blended;
        }
        let own = points.split_off_mut(..group.points.into())?;
        each_vector(group, &mut words, weights, own, |stored, point| move_point(transform, stored, point))?;
        if strongest.hidden | nodes.get(usize::from(group.node))?.hidden != 0 {
            own.fill([HIDDEN; 3]);
        }
        if group.normals == 0 {
            continue;
        }
        let matrix = &transform.linear.cofactors();
        if fine {
            let own = bytemuck::try_cast_slice_mut(normals.split_off_mut(..2 * usize::from(group.normals))?);
            each_vector(group, &mut words, weights, own.ok()?, |stored, to| turn_fine(matrix, stored, to))?;
        } else {
            let own = bytemuck::must_cast_slice_mut(normals.split_off_mut(..group.normals.into())?);
            each_vector(group, &mut words, weights, own, |stored, to| turn_fast(matrix, stored, to))?;
        }
    }
    (points.is_empty() && normals.is_empty()).then_some(())
}

/// Takes each entry of `transform` a `share` of the way to that of `joint`.
#[inline(never)]
fn blend(transform: &mut Transform, joint: &Transform, share: u32) {
    let entries: &mut [i32; 12] = bytemuck::must_cast_mut(transform);
    for (entry, other) in entries.iter_mut().zip(bytemuck::must_cast_ref::<_, [i32; 12]>(joint)) {
        *entry += (other - *entry).wrapping_mul(share as i32) >> WEIGHT_BITS;
    }
}

/// Takes one of a group's vectors off the front of `words` for each of `slots`, morphs it, and has it written there.
#[inline(always)]
fn each_vector<T>(
    group: &Group,
    words: &mut &[u32],
    weights: &[i32],
    slots: &mut [T],
    write: impl Fn(&[i16; 3], &mut T),
) -> Option<()> {
    if group.morphs == 0 {
        take::<Vector>(words, slots.len())?.iter().zip(slots).for_each(|(own, slot)| write(&own.value, slot));
        return Some(());
    }
    for slot in slots {
        let own: &Vector = take_one(words)?;
        match own.tag {
            0 => write(&own.value, slot),
            deltas => write(&morphed(own, take(words, deltas.into())?, weights)?, slot),
        }
    }
    Some(())
}

#[inline(never)]
fn morphed(vector: &Vector, deltas: &[Vector], weights: &[i32]) -> Option<[i16; 3]> {
    let mut sum = each!(|i| i32::from(vector.value[i]) << MORPH_BITS);
    for delta in deltas {
        let weight = *weights.get(usize::from(delta.tag))?;
        if weight != 0 {
            sum = each!(|i| sum[i].wrapping_add(i32::from(delta.value[i]) * weight));
        }
    }
    Some(each!(|i| short(rounded(sum[i], MORPH_BITS)) as i16))
}

// Most groups have only one or two vectors. A call for each is quicker than a loop that must first be set up.
#[inline(never)]
fn move_point(Transform { linear, offset }: &Transform, stored: &[i16; 3], point: &mut Ints) {
    let stored = each!(|i| stored[i].into());
    each!(|i| point[i] = offset[i] + (dot(linear.0[i], stored) >> MATRIX_BITS));
}

#[inline(never)]
fn turn_fast(matrix: &Matrix, stored: &[i16; 3], normal: &mut [i8; 4]) {
    let turned = turn(matrix, stored, 127);
    each!(|i| normal[i] = rounded(turned[i], 23) as i8);
}

#[inline(never)]
fn turn_fine(matrix: &Matrix, stored: &[i16; 3], normal: &mut [i16; 4]) {
    let turned = turn(matrix, stored, 128);
    each!(|i| normal[i] = rounded(turned[i], 16) as i16);
}

/// `matrix · stored` at this `length`, with 23 fraction bits.
#[inline(always)]
fn turn(matrix: &Matrix, stored: &[i16; 3], length: u32) -> Ints {
    let stored = each!(|i| stored[i].into());
    let turned = each!(|i| dot(matrix.0[i], stored) >> (MATRIX_BITS + 1));
    let square = dot(turned, turned) as u32 | 1;
    let doublings = few_leading_zeros(square) / 2;
    let factor = (inverse_root_table(square << (2 * doublings)) * length) >> 8 << doublings;
    each!(|i| turned[i].wrapping_mul(factor as i32))
}
