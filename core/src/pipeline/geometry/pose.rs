//! Where an object is in the world.

use super::view::View;
use crate::Fast;
use crate::asset::level::Piece;
use crate::math::scaled::{Affine, Vector};
use crate::math::{Vec3, dot, each};
use crate::precision::Divisor;
use crate::scene::Object;

/// An object's parent does not come before it, or it has too many ancestors.
pub(crate) struct BadParent;

/// Where a mesh is: from its grid to the world's axes, with the eye as the origin.
pub(crate) struct Pose {
    pub map: Affine,
    /// The grid's origin as seen from the camera; see [`View::camera_origin`].
    pub from_camera: Vector,
    /// Grid coordinates lie within ±2^this.
    pub reach_bits: i32,
    /// Whether it flips handedness.
    pub mirrors: bool,
}

impl Pose {
    pub const MAX_ANCESTORS: usize = 16;

    /// The pose of object number `index`; `None` if it is hidden.
    #[inline(never)]
    pub fn of(objects: &[Object<'_>], index: usize, view: &View) -> Result<Option<Self>, BadParent> {
        let (mut earlier, [own, ..]) = objects.split_at_checked(index).ok_or(BadParent)? else {
            return Err(BadParent);
        };
        let mut pose = Self {
            map: Affine::IDENTITY,
            from_camera: view.camera_origin,
            reach_bits: own.mesh.reach_bits(),
            mirrors: false,
        };
        let (mut object, mut moved) = (own, false);
        for _ in 0..=Self::MAX_ANCESTORS {
            if !object.visible {
                return Ok(None);
            }
            // Skipping gives the parts of a model exactly their parent's map, so they meet without cracks.
            if !(object.rotation.is_identity()
                && object.scale.is(&Vec3::ONE)
                && object.position.is(&object.pivot))
            {
                pose.place(object, core::mem::replace(&mut moved, true));
            }
            let Some(parent) = object.parent else {
                pose.map.linear.exponent += i32::from(own.mesh.exponent);
                pose.from_camera = pose.map.offset.plus(&view.camera_origin);
                pose.map.offset = if view.orthographic.is_some() {
                    pose.map.offset.plus(&view.origin)
                } else {
                    pose.from_camera
                };
                return Ok(Some(pose));
            };
            let Some((before, [parent, ..])) = earlier.split_at_checked(parent as usize) else { break };
            (earlier, object) = (before, parent);
        }
        Err(BadParent)
    }

    /// The pose of a piece of the level that has this one.
    #[inline(never)]
    pub fn of_piece(&self, piece: &Piece<'_>) -> Self {
        let to_level = piece.to_level();
        let moved = self.map.linear.apply(&to_level.offset);
        Self {
            map: Affine {
                linear: self.map.linear.times(&to_level.linear),
                offset: self.map.offset.plus(&moved),
            },
            from_camera: self.from_camera.plus(&moved),
            reach_bits: piece.mesh.reach_bits(),
            mirrors: self.mirrors != piece.mirrors,
        }
    }

    /// Appends an object's own transform, from its model space to its parent's or the world. Until it has `moved`,
    /// the pose is the identity.
    #[inline(never)]
    fn place(&mut self, object: &Object<'_>, moved: bool) {
        let linear = object.rotation.inverse_matrix().transposed();
        let (mut map, [x, y, z]) =
            (Affine { linear, offset: Vector::from(&object.position) }, object.scale.to_bits());
        // Each factor's sign is tested, as a tiny scale would round the determinant to zero.
        self.mirrors ^= (x ^ y ^ z < 0) ^ map.linear.mirrors();
        if !object.scale.is(&Vec3::ONE) {
            map.linear = map.linear.scaled(&Vector::from(&object.scale));
        }
        if !object.pivot.is(&Vec3::ZERO) {
            map.offset = map.apply(&Vector::from(&object.pivot).negated());
        }
        if moved {
            map = map.after(&self.map);
        }
        self.map = map;
    }

    /// The grid's origin as seen from the eye, in the grid's own axes and units, to about 13 bits.
    /// `None` if the pose skews or scales unevenly.
    #[inline(never)]
    pub fn seen_in_model(&self) -> Option<Vector> {
        let Affine { linear, offset } = &self.map;
        linear.keeps_angles().then(|| {
            // The inverse is the transpose over the square of the scale.
            let row = each!(|i| linear.rows[0][i] >> 16);
            let square = Divisor::<Fast>::shared(dot(row, row));
            let inverse =
                Vector::new([square.reciprocal as i32; 3], square.headroom as i32 - 77 - 2 * linear.exponent);
            linear.transposed().apply(offset).times(&inverse)
        })
    }
}
