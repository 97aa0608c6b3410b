//! The keys of a scene file. These doc comments are also the descriptions in the JSON Schema.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{Lod, SkyEntry, SpriteEntry, Triple, Unread, Whole};
use crate::asset::Shape;
use crate::scene::{Cull, Filter, Shading, ToneMap, Wireframe, Wrap};

/// A picture for Fixel to draw. Paths are relative to the scene file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(title = "Fixel scene"))]
#[serde(deny_unknown_fields, expecting = "a scene in braces")]
pub struct SceneFile<Objects, Lights> {
    /// Where an editor finds the JSON Schema. Fixel ignores it.
    #[serde(rename = "$schema", skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(with = "Option<&str>"))]
    pub schema: Option<IgnoredAny>,
    /// The version of the format: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Whole>,
    /// In pixels, from 1 to 8192. Default: 4/3 of the height, or 320.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<Whole>,
    /// In pixels, from 1 to 8192. Default: 3/4 of the width, or 240.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<Whole>,
    /// Default: one that keeps every object in view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<CameraEntry>,
    /// The models to draw.
    pub object: Objects,
    /// Default: soft white light from over the viewer's left shoulder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub light: Option<Lights>,
    /// How the picture is drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub render: Option<SceneStyle>,
}

impl<Objects, Lights> SceneFile<Objects, Lights> {
    /// Width and height in pixels, with the defaults filled in.
    pub fn size(&self) -> [u32; 2] {
        match (self.width, self.height) {
            (Some(Whole(width)), Some(Whole(height))) => [width, height],
            (Some(Whole(width)), None) => [width, width - width / 4],
            (None, Some(Whole(height))) => [height.saturating_add(height / 3), height],
            (None, None) => [320, 240],
        }
    }
}

/// A camera, aimed by `look_at` and `up`, or by `u`, `v` and `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a camera in braces")]
pub struct CameraEntry {
    /// Where the eye is.
    pub position: [f64; 3],
    /// The point in the middle of the picture. Default: the origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look_at: Option<[f64; 3]>,
    /// The direction that is up in the picture. Default: +y.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up: Option<[f64; 3]>,
    /// The direction of screen right, used as given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub u: Option<[f64; 3]>,
    /// The direction of screen up, used as given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub v: Option<[f64; 3]>,
    /// The forward direction, used as given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub n: Option<[f64; 3]>,
    /// The vertical field of view, in degrees. Default: 45.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fov: Option<f64>,
    /// Makes the view parallel, and this many units high. Instead of `fov`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub orthographic: Option<f64>,
    /// Nothing nearer is drawn. Default: fitted to the objects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near: Option<f64>,
    /// Nothing farther is drawn. Default: fitted to the objects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub far: Option<f64>,
}

impl CameraEntry {
    /// What a missing `fov` means.
    #[doc(hidden)]
    pub const DEFAULT_FOV: f64 = 45.0;
    /// What a missing `up` means.
    #[doc(hidden)]
    pub const DEFAULT_UP: [f64; 3] = [0.0, 1.0, 0.0];
}

/// A model, where it stands and how it looks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object in braces")]
pub struct ObjectEntry<Path, Name = Unread, Names = Unread> {
    /// The model file, unless there is a `shape`.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(!default, with = "Option<&str>"))]
    pub path: Path,
    /// A ready-made model, 1 across. Instead of `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    /// Around a round `shape` (default: 24) or along each edge of a flat one (default: 1), up to 256.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub segments: Option<Whole>,
    /// Draws a model's lines and points beside its faces. Default: on for glTF, off for OBJ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<bool>,
    /// What a program, and another object's `parent`, call it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<&str>"))]
    pub name: Option<Name>,
    /// The earlier object that carries it, by name or index. "fox/Head" is a part of one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Unread>"))]
    pub parent: Option<Name>,
    /// The clip that it plays in a loop, by name or index. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Unread>"))]
    pub animation: Option<Name>,
    /// The further clips to keep for a program. `*` in a name matches any text. Default: all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<&[Unread]>"))]
    pub clips: Option<Names>,
    /// The furthest that dropping keys may move a vertex, as a share of the model's size. Default: 0.002.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clip_error: Option<f64>,
    /// The parts to leave out, with their children. `*` in a name matches any text.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<&[Unread]>"))]
    pub hide: Option<Names>,
    /// The parts that become objects of their own. `*` in a name matches any text.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<&[Unread]>"))]
    pub separate: Option<Names>,
    /// True keeps no parts or clips, and false says that a program will move them. Default: they are kept if they fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge: Option<bool>,
    /// True places it nowhere: a program spawns copies of it by its `name`. Default: false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<bool>,
    /// The axis that is up in the model file. The model is first turned to make it y. Default: y.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up: Option<Axis>,
    /// Where the pivot is put. Default: the origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 3]>,
    /// Degrees about x, then y, then z. Instead of `u`, `v` and `n`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f64; 3]>,
    /// Where the model's x axis points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub u: Option<[f64; 3]>,
    /// Where the model's y axis points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub v: Option<[f64; 3]>,
    /// Where the model's z axis points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub n: Option<[f64; 3]>,
    /// The centre of scaling and rotation. Default: the model's origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pivot: Option<[f64; 3]>,
    /// Applied before rotation. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<Triple>,
    /// An image, with v = 0 at its bottom row. Default: the model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<Path>,
    /// What the texture shows outside 0..1. Default: the model's, else repeat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrap: Option<Wrap>,
    /// The same along v, where that differs from u. Default: `wrap`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrap_v: Option<Wrap>,
    /// Multiplies the texture. Default: the model's, else 1 with a texture and 0.9 without.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Triple>,
    /// The colour of highlights. Default: the model's, else 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specular: Option<Triple>,
    /// The Blinn-Phong exponent. Default: the model's, else 32.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shininess: Option<f64>,
    /// Light that the surface gives off. Default: the model's, else 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub emissive: Option<Triple>,
    /// From 0 (invisible) to 1. Default: the model's, else 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opacity: Option<f64>,
    /// What the alpha of the texture and the vertices does. Default: the model's, or what suits `texture`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<Alpha>,
    /// Instead of `alpha`: true means mask, and false means opaque.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cutout: Option<bool>,
    /// Whether it casts a shadow on the ground, from the first `DirectLight`. Default: false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadow: Option<bool>,
    /// The width of its lines and points, from 1 to 32 pixels. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_width: Option<Whole>,
    /// Makes it its `texture` on a rectangle that faces the camera, `scale` across. Instead of `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprite: Option<SpriteEntry>,
    /// Makes its `texture` an equirectangular panorama behind everything. Instead of `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sky: Option<bool>,
    /// Overrides the scene's `render` for this object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub render: Option<ObjectStyle>,
}

/// What a pixel's alpha does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Alpha {
    /// It is ignored.
    Opaque,
    /// Below half it cuts a hole, and otherwise the pixel is solid.
    Mask,
    /// It multiplies the opacity.
    Blend,
}

/// An axis of a model file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// Rare.
    X,
    /// As in glTF and most OBJ files.
    #[default]
    Y,
    /// As in CAD programs and most STL files.
    Z,
}

/// A light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a light in braces")]
pub struct LightEntry {
    /// Which kind it is.
    #[serde(rename = "type")]
    pub kind: LightKind,
    /// The way that the light of a `DirectLight` or `SpotLight` travels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<[f64; 3]>,
    /// Where a `PointLight` or `SpotLight` is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 3]>,
    /// Degrees from a `SpotLight`'s axis to its edge: from 1 to 90. Default: 30.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub angle: Option<f64>,
    /// Degrees from a `SpotLight`'s axis to where it starts to fade. Default: 3/4 of `angle`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inner_angle: Option<f64>,
    /// Its colour and strength, which may exceed 1. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Triple>,
}

/// The kinds of light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum LightKind {
    /// Reaches every surface equally.
    #[serde(rename = "AmbientLight")]
    Ambient,
    /// Parallel rays, like the sun's.
    #[serde(rename = "DirectLight")]
    Directional,
    /// Falls off with the square of the distance.
    #[serde(rename = "PointLight")]
    Point,
    /// A point light that shines in a cone.
    #[serde(rename = "SpotLight")]
    Spot,
}

/// How the whole picture is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "settings in braces")]
pub struct SceneStyle {
    /// Where lighting is worked out. Default: phong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shading: Option<Shading>,
    /// How textures are read. Default: the model's, else bilinear.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<Filter>,
    /// Which faces are left out. Default: back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cull: Option<Cull>,
    /// Draws edges instead of faces. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wireframe: Option<Wireframe>,
    /// How light above 1 is shown. Default: aces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tonemap: Option<ToneMap>,
    /// From 0 to 1, and not tone mapped. Default: black.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background: Option<Triple>,
    /// Ordered dither. Default: on for formats below 8 bits a channel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dither: Option<bool>,
    /// A line along silhouettes. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<OutlineEntry>,
    /// Smooths edges with four samples to a pixel. Default: off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub antialias: Option<bool>,
    /// Whether distant textures are read from smaller copies. Default: off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mipmaps: Option<bool>,
    /// The steps and the tint of toon shading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toon: Option<ToonEntry>,
    /// Fades surfaces with their depth. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fog: Option<FogEntry>,
    /// Draws distant things with less detail: true, or the error in pixels, from 0.1 to 64. Default: false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lod: Option<Lod>,
    /// A gradient in the background's place. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sky: Option<SkyEntry>,
    /// The y of the level plane that takes shadows. Default: 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ground: Option<f64>,
    /// Draws half as many columns and rows, and doubles each pixel. Default: off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub half_resolution: Option<bool>,
    /// The arithmetic to draw with. Default: auto.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision: Option<Precision>,
}

/// How one object is drawn, where it differs from the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "settings in braces")]
pub struct ObjectStyle {
    /// Where lighting is worked out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shading: Option<Shading>,
    /// How textures are read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<Filter>,
    /// Whether distant textures are read from smaller copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mipmaps: Option<bool>,
    /// The steps and the tint of toon shading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toon: Option<ToonEntry>,
    /// Which faces are left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cull: Option<Cull>,
    /// Draws edges instead of faces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wireframe: Option<Wireframe>,
    /// Draws it with less detail when it is distant: true, false, or the error in pixels, from 0.1 to 64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lod: Option<Lod>,
    /// Simplifies it to at most this many triangles. No limit for the whole scene takes it lower.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_triangles: Option<Whole>,
}

/// A line along silhouettes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an outline in braces, which may be empty")]
pub struct OutlineEntry {
    /// From 0 to 1. Default: black.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Triple>,
    /// In pixels, from 1 to 8. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<Whole>,
    /// Also outlines creases of more than 37 degrees. Default: off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creases: Option<bool>,
}

/// How toon shading divides light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "toon settings in braces")]
pub struct ToonEntry {
    /// Brightness levels for each light, not counting the unlit one: from 1 to 16. Default: 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Whole>,
    /// A tint that is added to shaded areas, from 0 to 1. Default: 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadow: Option<Triple>,
}

/// Fades surfaces to a colour, evenly between two depths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "fog in braces")]
pub struct FogEntry {
    /// The distance at which fog begins. Default: 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<f64>,
    /// The distance at which surfaces have only the fog's colour.
    pub end: f64,
    /// From 0 to 1, and not tone mapped. Default: the background.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Triple>,
}

/// The arithmetic that a scene asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// The bake picks one from size, pixel format and scene.
    #[default]
    Auto,
    /// For panels: 16-bit depth.
    Fast,
    /// For a panel's scene that is deep or has decals: `fast` with 32-bit depth.
    Wide,
    /// For large pictures: 32-bit depth, and finer positions.
    Fine,
}
