//! Sprites: rectangles that face the camera.

use fixel::scene::Form;
use glam::{DVec2, DVec3, DVec4};

use super::raster::Mesh;
use super::shade::fogged;
use crate::world::{Alpha, Surface, World};

/// A sprite on the screen.
pub(super) struct Sprite<'a> {
    surface: &'a Surface,
    /// In pixels. The size is negative along a side that is mirrored.
    center: DVec2,
    size: DVec2,
    pub depth: f64,
}

/// Those of `pictures` that are sprites between the near and far planes, from far to near.
pub(super) fn sorted<'a>(world: &World, pictures: &[Mesh<'a>]) -> Vec<Sprite<'a>> {
    let [near, far] = world.camera.clip_range();
    let place = |mesh: &Mesh<'a>| {
        let (center, depth) =
            (mesh.projected[0].midpoint(mesh.projected[1]), mesh.depths[0].midpoint(mesh.depths[1]));
        let lengths = DVec2::from([0, 2].map(|at| mesh.positions[at].distance(mesh.positions[at + 1])));
        let stretch = DVec2::new(world.camera.right.length(), world.camera.up.length());
        let size = lengths * stretch * mesh.scale_signs / world.pixel_size(depth);
        Sprite { surface: mesh.surface, center: center.truncate() / center.z, size, depth }
    };
    let sprites = pictures.iter().filter(|mesh| matches!(mesh.surface.form, Form::Sprite { .. })).map(place);
    let mut sprites: Vec<_> = sprites.filter(|sprite| (near..=far).contains(&sprite.depth)).collect();
    sprites.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    sprites
}

impl Sprite<'_> {
    /// The colour of a pixel that was `behind` it.
    pub fn over(&self, world: &World, pixel: [usize; 2], behind: DVec3) -> DVec3 {
        let within = (DVec2::from(pixel.map(|at| at as f64 + 0.5)) - self.center) / self.size + 0.5;
        let (Form::Sprite { grid, frame, additive }, 0.0..1.0, 0.0..1.0) =
            (self.surface.form, within.x, within.y)
        else {
            return behind;
        };
        let texel = self.texel(grid.map(usize::from), frame.into(), within);
        let (own, alpha) =
            (self.surface.color.min(DVec3::ONE) * texel.truncate(), texel.w * self.surface.opacity);
        if additive {
            let light = fogged(world, own, self.depth) - fogged(world, DVec3::ZERO, self.depth);
            (behind + light * alpha).min(DVec3::ONE)
        } else {
            behind.lerp(fogged(world, own, self.depth), alpha)
        }
    }

    /// The colour and alpha at a place `within` a frame, from its top left.
    fn texel(&self, grid: [usize; 2], frame: usize, within: DVec2) -> DVec4 {
        let Some(image) = &self.surface.texture else { return DVec4::ONE };
        let (cell, size) = ([frame % grid[0], frame / grid[0] % grid[1]], [image.width, image.height]);
        let [column, row] = [0, 1].map(|axis| {
            let [first, end] = [0, 1].map(|next| (cell[axis] + next) * size[axis] / grid[axis]);
            first + (within[axis] * (end - first) as f64) as usize
        });
        let texel = DVec4::from(image.pixels[row * image.width + column].map(f64::from)) / 255.0;
        match self.surface.alpha {
            Alpha::Blend => texel,
            Alpha::Mask => texel.with_w(texel.w.round()),
            Alpha::Opaque => texel.with_w(1.0),
        }
    }
}
