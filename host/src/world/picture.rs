//! Sprites and panoramas, as objects of a world.

use fixel::scene::Form;
use glam::{DVec3, Vec3};

use super::Object;
use crate::model::{Material, Model, Part};

/// The model of a sprite or a panorama: two lines of length 1 that cross at the origin, along x and along y.
///
/// It is never drawn. It gives a sprite bounds and a pose, and as lines it is left alone by whatever works on faces.
pub fn stand_in() -> Model {
    let part = Part {
        material: Material { color: Some(DVec3::ONE), ..Material::default() },
        positions: [DVec3::NEG_X, DVec3::X, DVec3::NEG_Y, DVec3::Y].map(|end| end / 2.0).into(),
        normals: vec![Vec3::Z; 4],
        triangles: vec![[0, 1, 1], [2, 3, 3]],
        is_lines: true,
        ..Part::default()
    };
    Model::new(vec![part])
}

impl Object {
    /// What it is drawn as. Unless that is its mesh, its model is the [`stand_in`].
    pub fn form(&self) -> Form {
        self.surfaces.first().map_or(Form::Mesh, |surface| surface.form)
    }
}
