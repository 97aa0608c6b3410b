//! Places a rig's nodes and joints.

use bytemuck::{Pod, Zeroable};

use super::actor::{Actor, PartPose};
use super::stored::{MATRIX_BITS, MORPH_BITS, NONE, Node, POINT_SHIFT, REACH, Rig};
use super::transform::{Matrix, Transform, rounded, short};
use crate::math::scaled::saturating_shift;
use crate::math::wide::mul_wide;
use crate::math::{Ints, Rotation, Vec3, each};

/// A node or a joint, posed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Frame {
    /// To the model's space.
    pub transform: Transform,
    /// Not 0 if it or an ancestor is hidden.
    pub hidden: u32,
}

pub(super) const FRAME_WORDS: usize = size_of::<Frame>() / 4;

/// In steps of a point. Half of the way between two joints then fits 32 bits while it is blended.
const FURTHEST_JOINT: i32 = (REACH >> POINT_SHIFT) - 1;

/// A posed rig.
pub(super) struct Skeleton<'a> {
    pub nodes: &'a mut [Frame],
    /// Their offsets are in steps of a point, from the origin that [`Skeleton::pose`] returns.
    pub joints: &'a mut [Frame],
    /// Of the morph targets, each in 16 bits.
    pub weights: &'a mut [Ints],
}

impl Skeleton<'_> {
    /// Poses all that moves a vertex or carries an object, and returns a place near the model, in steps of a point.
    /// `None` if the rig is damaged.
    ///
    /// One of the rig's units is 2^`exponent` of the model's.
    #[inline(never)]
    pub fn pose(&mut self, actor: &Actor<'_>, rig: &Rig<'_>, exponent: i32) -> Option<Ints> {
        let mixer = &mut actor.mixer()?;
        for (channel, (weights, rest)) in self.weights.iter_mut().zip(rig.weights).enumerate() {
            *weights = mixer.vector(channel, rest).map(short);
        }
        for &(weight, value) in &actor.morphs {
            *self.weights.as_flattened_mut().get_mut(usize::from(weight))? =
                short(value.to_bits() >> (16 - MORPH_BITS));
        }
        let used = actor.attachments().fold(rig.header.used_nodes.into(), |used, (attachment, _)| {
            (attachment.node as usize).saturating_add(1).max(used)
        });
        let root = Frame { transform: Transform::from_stored(&rig.header.root), hidden: 0 };
        for (index, node) in rig.nodes.iter().enumerate().take(used) {
            let (earlier, [frame, ..]) = self.nodes.split_at_mut_checked(index)? else { return None };
            let parent = if node.parent == NONE { &root } else { earlier.get(usize::from(node.parent))? };
            let part = actor.parts.iter().find(|(own, _)| usize::from(*own) == index).map(|(_, part)| part);
            let channel = rig.weights.len() + 3 * index;
            let offset = mixer.vector(channel, &node.translation);
            let rotation = Matrix::from_rotation(&Rotation::from(mixer.rotation(channel + 1, node.rotation)));
            let scale = mixer.vector(channel + 2, &each!(|i| node.scale[i].into()));
            frame.transform = parent.transform.after(&Transform { linear: scaled(rotation, &scale), offset });
            frame.hidden = parent.hidden | u32::from(actor.is_hidden(index));
            if let Some(part) = part {
                let step = in_rig_units(part.position * actor.record.unit, exponent);
                frame.transform.move_by(&change_from_rest(node, &frame.transform.linear).apply(&step));
                let turned = rotation.times(&in_node_axes(node, part));
                frame.transform.linear = parent.transform.linear.times(&scaled(turned, &scale));
            }
        }
        // Later nodes hold what the last frame left, which must not show.
        let (nodes, mut origin) = (self.nodes.get(..used)?, None);
        for (frame, joint) in self.joints.iter_mut().zip(rig.joints) {
            let node = nodes.get(usize::from(joint.node))?;
            *frame = Frame { transform: node.transform.after(&Transform::from_stored(joint)), ..*node };
            // Counted from the first joint, points stay short however far the model has walked.
            let steps = each!(|i| rounded(frame.transform.offset[i], POINT_SHIFT));
            let origin = origin.get_or_insert(steps);
            frame.transform.offset = each!(|i| (steps[i] - origin[i]).clamp(-FURTHEST_JOINT, FURTHEST_JOINT));
        }
        origin
    }
}

#[inline(always)]
fn scaled(mut matrix: Matrix, scale: &Ints) -> Matrix {
    if scale.iter().any(|&factor| factor != 1 << MATRIX_BITS) {
        matrix.scale(scale);
    }
    matrix
}

/// How far a node has turned and grown since the rest pose, with 14 fraction bits. `linear` is its posed matrix.
#[inline(never)]
pub(super) fn change_from_rest(node: &Node, linear: &Matrix) -> Matrix {
    let mut axes = *linear;
    for row in &mut axes.0 {
        let scaled = |column: usize| mul_wide(row[column], node.inverse_lengths[column]) >> 16;
        *row = each!(|column| short(scaled(column) as i32));
    }
    axes.times(&Matrix::from_rows(&node.axes))
}

/// For a `vector` in the model's units, of which one of the rig's is 2^`exponent`.
fn in_rig_units(vector: Vec3, exponent: i32) -> Ints {
    vector.to_bits().map(|part| saturating_shift(part, -16 - exponent).clamp(-REACH, REACH))
}

/// The rotation and the scale of `part`, as they act between the node's own rotation and its scale.
#[inline(never)]
fn in_node_axes(node: &Node, part: &PartPose) -> Matrix {
    let change = scaled(
        Matrix::from_rotation(&part.rotation),
        &part.scale.to_bits().map(|factor| factor >> (16 - MATRIX_BITS)),
    );
    let mut to_model = Matrix::from_rows(&node.axes).transposed();
    to_model.scale(&node.scale.map(|factor| if factor < 0 { -1 << MATRIX_BITS } else { 1 << MATRIX_BITS }));
    to_model.transposed().times(&change).times(&to_model)
}
