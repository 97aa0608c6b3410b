//! What to draw: camera, lights, materials and objects.

mod camera;
mod fit;
mod light;
mod object;
mod pool;
pub(crate) mod shader;
mod sky;
mod sprite;
mod style;

pub use camera::Camera;
pub use light::Light;
pub use object::{Material, Object, Toon};
pub use pool::{Handle, Pool, PoolScene, Slot};
pub use sky::Sky;
pub use sprite::{Form, Sheet, Sprite};
pub use style::{Cull, Filter, Shading, Shadow, ToneMap, Wireframe, Wrap};

use crate::math::Fx;
pub use crate::pipeline::query::{Hit, Overlap, Ray};
use crate::pixel::{Color, Format};

/// Everything in one picture. Change any field between frames.
///
/// `Objects` and `Lights` are any lists: arrays, slices, `heapless` or heap vectors.
///
/// ```
/// use fixel::math::{Angle, Rotation, Vec3, fx};
/// use fixel::pixel::Color;
/// use fixel::scene::{Camera, Light, Material, Object, Scene, Shading};
///
/// let mut storage = [0; 96];
/// let cube = fixel::asset::Shape::Cube.build::<fixel::Fast>(1, &mut storage)?;
/// let red = Material { shading: Shading::Flat, ..Material::colored(Color::of(1.0, 0.2, 0.2)) };
/// let moon = Object { parent: Some(0), position: Vec3::X, scale: Vec3::ONE * fx(0.25), ..Object::new(cube, red) };
/// let sun = Light::Directional { direction: Vec3::of(1.0, -2.0, -1.0), color: Color::WHITE };
/// let mut scene = Scene::new(Camera::DEFAULT, [Object::new(cube, red), moon], [sun]);
///
/// // Before each frame. The moon goes round with its parent.
/// scene.objects[0].rotation = Rotation::about_y(Angle::degrees(30.0));
/// scene.camera.orbit(Vec3::ZERO, fx(5.0), Angle::ZERO, Angle::degrees(20.0));
/// assert_eq!(scene.extent_count(), 4);
/// # Ok::<(), fixel::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Scene<Objects, Lights> {
    /// Where the picture is taken from.
    pub camera: Camera,
    /// A list of [`Object`].
    pub objects: Objects,
    /// A list of [`Light`].
    pub lights: Lights,
    /// What applies to the whole picture.
    pub look: Look,
}

/// A scene that holds up to `OBJECTS` objects and `LIGHTS` lights in itself.
pub type SceneOf<'a, const OBJECTS: usize, const LIGHTS: usize> =
    Scene<heapless::Vec<Object<'a>, OBJECTS>, heapless::Vec<Light, LIGHTS>>;

impl<Objects, Lights> Scene<Objects, Lights> {
    /// A scene with the default look.
    pub const fn new(camera: Camera, objects: Objects, lights: Lights) -> Self {
        Self { camera, objects, lights, look: Look::DEFAULT }
    }

    /// The extents that a [`Scratch`](crate::Scratch) needs for it.
    pub fn extent_count<'a>(&self) -> usize
    where
        Objects: AsRef<[Object<'a>]>,
    {
        extent_count(self.objects.as_ref())
    }
}

pub(crate) fn extent_count(objects: &[Object<'_>]) -> usize {
    objects
        .iter()
        .fold(0, |sum, object| sum.saturating_add(1 + object.mesh.meshlet_count() + object.shadow_extents()))
}

/// The settings that apply to a whole picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    /// Where nothing is drawn. It is not tone mapped.
    pub background: Color,
    /// How light above 1 is shown.
    pub tonemap: ToneMap,
    /// Ordered dither, in formats below 8 bits a channel.
    pub dither: bool,
    /// A line along silhouettes.
    pub outline: Option<Outline>,
    /// Smooth edges: each pixel is the mean of four samples. It takes four times as long.
    pub antialias: bool,
    /// What distant surfaces fade to.
    pub fog: Option<Fog>,
    /// Takes the background's place.
    pub sky: Option<Sky>,
    /// The y of the level plane that takes [shadows](Material::shadow).
    pub ground: Fx,
    /// Draws a picture half as wide and high, and doubles its pixels. Bands keep their full size.
    pub half_resolution: bool,
}

/// Blends surfaces towards a colour, evenly between two depths along the line of sight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fog {
    /// It is not tone mapped. With the background's colour, distant things vanish.
    pub color: Color,
    /// The distance at which fog begins.
    pub start: Fx,
    /// The distance at which surfaces have only the fog's colour.
    pub end: Fx,
}

impl Look {
    /// Black, ACES and dither, with no outline: a scene file's defaults.
    pub const DEFAULT: Self = Self {
        background: Color::BLACK,
        tonemap: ToneMap::Aces,
        dither: true,
        outline: None,
        antialias: false,
        fog: None,
        sky: None,
        ground: Fx::ZERO,
        half_resolution: false,
    };

    /// Whether pixels are dithered as they are drawn, rather than when they are packed or not at all.
    pub(crate) fn dithers_in(&self, format: Format) -> bool {
        self.dither && !format.dithers_when_packed()
    }
}

impl Default for Look {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// A line along silhouettes: where depth changes by more than a surface's own slope explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// The line's colour.
    pub color: Color,
    /// In pixels. The lengths of buffers allow for up to [`Outline::MAX_WIDTH`].
    pub width: u8,
    /// Whether sharp creases are outlined too, such as a cube's inner edges.
    pub creases: bool,
}

impl Outline {
    /// Black and one pixel wide, without creases.
    pub const DEFAULT: Self = Self { color: Color::BLACK, width: 1, creases: false };
    /// The widest that a scene file may ask for.
    pub const MAX_WIDTH: u8 = 8;
}

impl Default for Outline {
    fn default() -> Self {
        Self::DEFAULT
    }
}
