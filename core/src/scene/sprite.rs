//! Sprites: pictures that face the camera.

use super::Material;
use crate::asset::Texture;
use crate::math::{Fx, Vec3};
use crate::pixel::Color;

/// What an object is drawn as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Its mesh.
    #[default]
    Mesh,
    /// A [`Sprite`] at its origin, with its material's texture, colour and opacity. The x and y of its scale
    /// are the width and the height. An object whose mesh is not empty is drawn as that mesh instead.
    Sprite {
        /// The columns and rows of frames in the texture.
        grid: [u8; 2],
        /// As in a [`Sprite`].
        frame: u8,
        /// As in a [`Sprite`].
        additive: bool,
    },
    /// Its material's texture, as an equirectangular panorama behind everything. The middle of the texture lies
    /// along its -z axis, and the top along +y. Its mesh should be empty.
    Sky,
}

/// A texture that holds the frames of sprites, in a grid. An RGBA8888 one blends by its alpha.
///
/// If that has one colour all over, with its shape in its alpha, it is drawn faster. Finding out reads its texels, so make a
/// sheet once and not in every frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sheet<'a> {
    pub(crate) texture: Option<Texture<'a>>,
    /// The colour of every texel that shows, if they have only one.
    pub(crate) color: Option<[u8; 3]>,
    /// The columns and rows of frames. 0 counts as 1.
    pub grid: [u8; 2],
    /// Whether black texels are holes, in a texture that has no alpha. See [`Texture::keyed`].
    pub cutout: bool,
}

impl<'a> Sheet<'a> {
    /// No texture: a plain rectangle.
    pub const PLAIN: Self = Self { texture: None, color: None, grid: [1; 2], cutout: false };

    /// A texture with this many frames across and down.
    pub const fn new(texture: Texture<'a>, columns: u8, rows: u8) -> Self {
        Self { texture: Some(texture), color: only_color(&texture), grid: [columns, rows], cutout: false }
    }

    /// The sheet of a baked sprite, or any other material's texture as one frame.
    pub const fn of(material: &Material<'a>) -> Self {
        let color = if let Some(texture) = &material.texture { only_color(texture) } else { None };
        Self { color, ..Self::unread(material) }
    }

    /// The same, with no look at the texels.
    pub(crate) const fn unread(material: &Material<'a>) -> Self {
        let grid = if let Form::Sprite { grid, .. } = material.form { grid } else { [1; 2] };
        Self { texture: material.texture, color: None, grid, cutout: material.cutout }
    }

    /// Where its frames are.
    pub const fn texture(&self) -> Option<Texture<'a>> {
        self.texture
    }

    /// The number of frames.
    pub fn frames(&self) -> u16 {
        u16::from(self.grid[0].max(1)) * u16::from(self.grid[1].max(1))
    }
}

/// The colour that all texels of an RGBA8888 texture have, apart from those that are clear.
const fn only_color(texture: &Texture<'_>) -> Option<[u8; 3]> {
    let Some(mut rest) = texture.deep_texels() else { return None };
    let mut found: Option<u32> = None;
    while let [texel, later @ ..] = rest {
        match found {
            _ if *texel >> 24 == 0 => (),
            Some(first) if (first ^ *texel) << 8 != 0 => return None,
            _ => found = Some(*texel),
        }
        rest = later;
    }
    let Some(texel) = found else { return None };
    Some([texel as u8, (texel >> 8) as u8, (texel >> 16) as u8])
}

/// A picture that faces the camera and stands upright on the screen: a puff of smoke, a spark or a distant tree.
/// [`Frame::set_sprites`](crate::Frame::set_sprites) draws it.
///
/// It takes no light and no tone map. It has one depth all over, and writes none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sprite<'a> {
    /// Where its frames are.
    pub sheet: Sheet<'a>,
    /// Its centre, in the world.
    pub position: Vec3,
    /// Its width and height, in the world's units. A negative one mirrors it.
    pub size: [Fx; 2],
    /// Multiplies the texture: from 0 to 1.
    pub color: Color,
    /// Multiplies the texture's alpha: from 0 to 1.
    pub opacity: Fx,
    /// Counted along the sheet's rows from its top left. Past the last it starts again.
    pub frame: u8,
    /// Whether it adds its light to what lies behind it, as a flame does, and hides nothing.
    pub additive: bool,
}

impl<'a> Sprite<'a> {
    /// A square that shows the sheet's first frame as it is.
    pub const fn new(sheet: Sheet<'a>, position: Vec3, size: Fx) -> Self {
        Self {
            sheet,
            position,
            size: [size; 2],
            color: Color::WHITE,
            opacity: Fx::ONE,
            frame: 0,
            additive: false,
        }
    }
}
