//! Finds a point of the world in the picture.

use super::Plan;
use crate::Precision;
use crate::asset::Mesh;
use crate::math::{Fx, Vec3};
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::project::Viewport;
use crate::pipeline::geometry::transform::ClipTransform;
use crate::scene::{Material, Object};

impl<P: Precision> Plan<'_, P> {
    /// The column and row of the pixel in which `point` shows, whether or not something hides it: the
    /// place for its label.
    ///
    /// The pixel may lie beside the picture, so that a label can slide off it. `None` if the point is not
    /// between `near` and `far`, or lies both beside the picture and over 512 pixels from its centre.
    pub fn project(&self, point: Vec3) -> Option<[i32; 2]> {
        // The point is projected as an object's vertex, so that it rounds exactly as triangles do.
        let dot =
            Object { position: point, scale: Vec3::ZERO, ..Object::new(Mesh::EMPTY, Material::default()) };
        let to_clip = &ClipTransform::new::<P>(&self.view, &Pose::of(&[dot], 0, &self.view).ok()??);
        let clip @ [x, y, w] = to_clip.transform.point::<P>(&[0; 3]);
        // A fitted near plane is for what is drawn, and a label may be nearer.
        let near = if self.camera.near == Fx::ZERO { 1 } else { to_clip.near };
        if !(near..=to_clip.far).contains(&w) || x.abs().max(y.abs()) > to_clip.guard(w) {
            return None;
        }
        let viewport = Viewport::new::<P>(&self.view, &self.area(), to_clip, self.nearest_exponent);
        let [x, y, _] = viewport.project_point::<P>(to_clip, &clip);
        let bits = P::SUBPIXEL_BITS - u32::from(self.look.half_resolution);
        Some([x, y].map(|position| (position + (1 << (P::SUBPIXEL_BITS - 1))) >> bits))
    }
}
