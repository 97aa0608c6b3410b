//! Finds a point of the world in the picture.

use core::mem::MaybeUninit;

use super::Plan;
use super::geometry::project::Screen;
use super::geometry::view::{Clipping, Pose};
use crate::Precision;
use crate::asset::Mesh;
use crate::math::Vec3;
use crate::scene::{Material, Object};

impl<P: Precision> Plan<'_, P> {
    /// The column and row of the pixel in which `point` shows, whether or not something hides it: the
    /// place for its label.
    ///
    /// The pixel may lie beside the picture, so that a label can slide off it. `None` if the point is not
    /// between `near` and `far`, or lies both beside the picture and over 512 pixels from its centre.
    pub fn project(&self, point: Vec3) -> Option<[i32; 2]> {
        // As a vertex of an object, it takes the very path that triangles take.
        let dot =
            Object { position: point, scale: Vec3::ZERO, ..Object::new(Mesh::EMPTY, Material::default()) };
        let mut room = MaybeUninit::uninit();
        let clipping = Clipping::new::<P>(&mut room, &self.view, &Pose::of(&[dot], 0, &self.view).ok()??);
        let clip @ [x, y, w] = clipping.transform.point::<P>(&[0; 3]);
        if !(clipping.near..=clipping.far).contains(&w) || x.abs().max(y.abs()) > clipping.span(w) {
            return None;
        }
        let screen = Screen::new::<P>(&self.view, &self.area(), clipping, self.nearest_exponent);
        let [x, y, _] = screen.project_in::<P>(clipping, &clip);
        Some([x, y].map(|place| (place + (1 << (P::SUBPIXEL_BITS - 1))) >> P::SUBPIXEL_BITS))
    }
}
