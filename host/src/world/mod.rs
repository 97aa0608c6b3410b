//! A scene with its files loaded and its defaults filled in, in `f64`: what both the bake and the
//! reference renderer read.

mod alpha;
mod detail;
mod framing;
mod load;
mod motion;
mod names;
mod parts;
mod picture;
mod resolve;
mod text;

use std::sync::Arc;

pub use detail::{Copies, Detail};
pub use fixel::parse::scene::{Alpha, Axis, MAX_SIDE, Precision};
use fixel::scene::{Cull, Filter, Form, Shading, ToneMap, Wireframe, Wrap};
use glam::{DAffine3, DMat3, DVec3};
pub use load::{LoadOptions, is_scene, starter_scene};
pub use motion::{Motion, MotionOptions, Parent};
pub use picture::stand_in;

use crate::model::{Image, Model};

/// Everything that decides a picture.
#[derive(Clone, Debug)]
pub struct World {
    /// In pixels, from 1 to [`MAX_SIDE`].
    pub width: usize,
    /// In pixels, from 1 to [`MAX_SIDE`].
    pub height: usize,
    /// The viewpoint.
    pub camera: Camera,
    /// Any number.
    pub lights: Vec<Light>,
    /// Any number.
    pub objects: Vec<Object>,
    /// From 0 to 1, and not tone mapped.
    pub background: DVec3,
    /// How light above 1 is shown.
    pub tonemap: ToneMap,
    /// `None` leaves it to the pixel format.
    pub dither: Option<bool>,
    /// Lines drawn along depth discontinuities.
    pub outline: Option<Outline>,
    /// Four samples to a pixel.
    pub antialias: bool,
    /// What distant surfaces fade to.
    pub fog: Option<Fog>,
    /// Takes the background's place.
    pub sky: Option<Sky>,
    /// The y of the plane that takes shadows.
    pub ground: f64,
    /// Whether a picture half as wide and high is drawn, and its pixels doubled.
    pub half_resolution: bool,
    /// The fixed-point precision that the scene asks for.
    pub precision: Precision,
}

impl World {
    /// The triangles of all objects. A line or a point counts as one.
    pub fn triangle_count(&self) -> usize {
        self.objects.iter().map(|object| object.model.triangle_count() * object.placements().len()).sum()
    }

    pub(crate) fn line_count(&self) -> usize {
        self.objects.iter().map(|object| object.model.line_count() * object.placements().len()).sum()
    }

    /// The texture of each surface that has one.
    pub(crate) fn textures(&self) -> impl Iterator<Item = &Arc<Image>> {
        self.objects.iter().flat_map(|object| &object.surfaces).filter_map(|surface| surface.texture.as_ref())
    }

    /// The units that one pixel spans at `distance` from the eye.
    pub(crate) fn pixel_size(&self, distance: f64) -> f64 {
        let spread = || 2.0 * distance * (self.camera.fov.to_radians() / 2.0).tan();
        self.camera.orthographic.unwrap_or_else(spread) / self.height as f64
    }
}

/// A camera. A point's view coordinates are the dot products of its offset from `position`
/// with the three axes, which may have either handedness and need not be orthonormal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub position: DVec3,
    /// Screen right.
    pub right: DVec3,
    /// Screen up.
    pub up: DVec3,
    /// Into the screen.
    pub forward: DVec3,
    /// Vertical, in degrees.
    pub fov: f64,
    /// The height of a parallel view, in place of `fov`.
    pub orthographic: Option<f64>,
    /// Above 0.
    pub near: f64,
    /// Beyond `near`.
    pub far: f64,
    /// Whether `near`, and `far`, cut what lies beyond them. One that the scene does not give cuts nothing, wherever
    /// the camera goes, and only says about where the objects are.
    pub cuts: [bool; 2],
}

impl Camera {
    /// The depths between which things are drawn.
    pub fn clip_range(&self) -> [f64; 2] {
        [
            if self.cuts[0] { self.near } else { self.near * 1e-6 },
            if self.cuts[1] { self.far } else { f64::MAX },
        ]
    }

    /// The direction from `point` to the viewer, not normalised.
    pub(crate) fn toward_eye(&self, point: DVec3) -> DVec3 {
        let sight = self.right.cross(self.up);
        if self.orthographic.is_some() { sight * -sight.dot(self.forward) } else { self.position - point }
    }

    /// A right-handed camera at `position` that faces `target`, with a 45° view from 0.1 to 1000.
    pub fn looking_at(position: DVec3, target: DVec3, up: DVec3) -> Self {
        let forward = (target - position).normalize();
        let right = forward.cross(up).normalize();
        Self {
            position,
            right,
            up: right.cross(forward),
            forward,
            fov: 45.0,
            orthographic: None,
            near: 0.1,
            far: 1000.0,
            cuts: [true; 2],
        }
    }
}

/// A source of light. Colours are at least 0, and may be far above 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Light {
    /// Adds to the diffuse light of every surface.
    Ambient {
        /// Its colour and intensity.
        color: DVec3,
    },
    /// Parallel rays.
    Directional {
        /// The direction in which the light travels, of unit length.
        direction: DVec3,
        /// Its colour and intensity.
        color: DVec3,
    },
    /// Falls off with the square of the distance.
    Point {
        /// Where it is.
        position: DVec3,
        /// The colour and intensity at distance 1.
        color: DVec3,
    },
    /// A point light that shines in a cone.
    Spot {
        /// Where it is.
        position: DVec3,
        /// The colour and intensity at distance 1, on the axis.
        color: DVec3,
        /// The axis, of unit length.
        direction: DVec3,
        /// Degrees from the axis to where it starts to fade, and to where it ends.
        cone: [f64; 2],
    },
}

/// Blends surfaces towards a colour, evenly between two depths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// From 0 to 1, and not tone mapped.
    pub color: DVec3,
    /// At least 0.
    pub start: f64,
    /// Beyond `start`.
    pub end: f64,
}

/// A gradient behind everything. Its colours are from 0 to 1, and not tone mapped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sky {
    /// Straight up.
    pub zenith: DVec3,
    /// Level with the eye.
    pub horizon: DVec3,
    /// Straight down.
    pub nadir: DVec3,
}

/// Lines drawn along depth discontinuities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// From 0 to 1, and not tone mapped.
    pub color: DVec3,
    /// In pixels.
    pub width: u8,
    /// Whether creases are outlined too.
    pub creases: bool,
}

impl Default for Outline {
    fn default() -> Self {
        resolve::outline(Default::default())
    }
}

/// A model, placed.
#[derive(Clone, Debug)]
pub struct Object {
    /// The geometry. Its materials are superseded by `surfaces`.
    pub model: Arc<Model>,
    /// Where `pivot` is put.
    pub position: DVec3,
    /// Columns: where the model's x, y and z axes point. Invertible, but not always a rotation.
    pub axes: DMat3,
    /// Applied before the rotation. No factor is 0.
    pub scale: DVec3,
    /// The centre of scaling and rotation, in model coordinates.
    pub pivot: DVec3,
    /// One for each part of the model.
    pub surfaces: Vec<Surface>,
    /// What the scene file calls it.
    pub name: Option<String>,
    /// What carries it. Its position, axes and scale are still the world's, in the rest pose.
    pub parent: Option<Parent>,
    /// What the scene says about its model's rig.
    pub motion: Motion,
    /// Its levels of detail, its budget, and its copies.
    pub detail: Detail,
    /// It is not drawn until a program spawns it. So it is with all of its descendants.
    pub in_library: bool,
}

impl Object {
    /// A model at the origin, as its own materials describe it.
    pub fn new(model: Arc<Model>) -> Self {
        resolve::place(resolve::prepared(model, None, None), &Default::default(), None, &Default::default())
    }

    /// From model to world coordinates, with the turntable at `turn` degrees.
    pub fn to_world(&self, turn: f64) -> DAffine3 {
        let linear = self.axes * DMat3::from_rotation_y(turn.to_radians()) * DMat3::from_diagonal(self.scale);
        DAffine3::from_mat3_translation(linear, self.position - linear * self.pivot)
    }
}

/// How one part of an object looks.
#[derive(Clone, Debug)]
pub struct Surface {
    /// Multiplies the texture and the vertex colours.
    pub color: DVec3,
    /// The colour of highlights.
    pub specular: DVec3,
    /// The Blinn-Phong exponent.
    pub shininess: f64,
    /// Light that the surface gives off, unless it is unlit.
    pub emissive: DVec3,
    /// Read at (0, 0) if the part has no texture coordinates.
    pub texture: Option<Arc<Image>>,
    /// What the texture shows outside 0..1, along u and along v.
    pub wrap: [Wrap; 2],
    /// From 0 (invisible) to 1 (opaque).
    pub opacity: f64,
    /// What alpha does. A mask reads only the texture's, and cuts holes where that is below half.
    pub alpha: Alpha,
    /// Whether the texture is mipmapped.
    pub mipmaps: bool,
    /// The levels of each light in toon shading.
    pub toon_steps: u8,
    /// Light that toon shading adds in the shade.
    pub toon_shadow: DVec3,
    /// The shading model.
    pub shading: Shading,
    /// How the texture is read.
    pub filter: Filter,
    /// Which faces are culled.
    pub cull: Cull,
    /// Whether edges are drawn instead of faces.
    pub wireframe: Wireframe,
    /// The width of lines and points, in pixels.
    pub line_width: u8,
    /// Whether it casts a shadow on the ground.
    pub shadow: bool,
    /// Whether its object is a mesh, a sprite or a panorama.
    pub form: Form,
}

/// A scene file with no limit on objects, lights or paths.
type SceneFile = fixel::parse::scene::SceneFile<Vec<ObjectEntry>, Vec<fixel::parse::scene::LightEntry>>;
type ObjectEntry = fixel::parse::scene::ObjectEntry<String, names::Name, Vec<names::Name>>;
