//! Why something could not be built or drawn.

use core::fmt::{self, Display};

use crate::Styles;

/// Why something could not be built or drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Error {
    /// A slice that the caller lent is too short.
    TooSmall {
        /// Which one.
        buffer: Buffer,
        /// The entries that it needs.
        needed: usize,
    },
    /// A value lies outside the range that the renderer states.
    OutOfRange(Value),
    /// The data is not a pack, a mesh or a texture, or it is damaged.
    Damaged,
    /// The pack has a format version that this release does not know.
    NewerPack {
        /// The pack's version.
        version: u32,
    },
    /// A mesh was built for the other precision.
    WrongPrecision {
        /// The index of its object.
        object: usize,
    },
    /// An object's parent does not come before it, or it has more than 16 ancestors.
    BadParent {
        /// Its index.
        object: usize,
    },
    /// A live mesh was updated after the frame was planned.
    MeshChanged,
    /// An object has a vertex hook, but its mesh is live or streamed. The program moves those vertices itself.
    HookOnLiveMesh {
        /// Its index.
        object: usize,
    },
    /// An object is streamed, but the band was drawn without a function that fills it.
    NoStream {
        /// Its index.
        object: usize,
    },
    /// An object's stream got a line or a point, which only a wireframe's material draws.
    NotWireframe {
        /// Its index.
        object: usize,
    },
    /// The pack kept no parts or clips of an object, or an actor's object is not its model.
    NoRig {
        /// The index of the object.
        object: usize,
    },
    /// An actor's model, a pack's library or a scene has no such thing.
    Missing(Missing),
    /// A scene has no room to spawn a model in: too few spare [`Buffer::Objects`] or [`Buffer::Extents`].
    SceneFull(Buffer),
    /// The scene needs drawing code that the renderer was not told to link.
    StyleNotLinked(#[cfg_attr(feature = "defmt", defmt(Debug2Format))] Styles),
}

/// What an [`Actor`](crate::animation::Actor) or a [`Pool`](crate::scene::Pool) was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Missing {
    /// A clip.
    Clip,
    /// A part.
    Part,
    /// A part's morph target.
    MorphTarget,
    /// A model of the library.
    Model,
    /// An object of the scene.
    Object,
}

/// A slice that the caller lends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Buffer {
    /// A band's colour.
    Color,
    /// A band's depth.
    Depth,
    /// The scratch's extents: one for each object and one for each meshlet.
    Extents,
    /// A scene's list of objects.
    Objects,
    /// A scene's list of lights.
    Lights,
    /// A point cloud's capacity.
    Points,
    /// The words that a mesh or a texture is built in.
    Storage,
    /// The slots for a frame's sprites.
    Sprites,
    /// The words that posed meshes are written to.
    Poses,
}

/// A value with a stated range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Value {
    /// The picture's width or height.
    PictureSize,
    /// The rectangle of a band.
    BandArea,
    /// The camera's field of view.
    FieldOfView,
    /// The height of an orthographic camera's view.
    ViewHeight,
    /// The camera's near and far distances.
    ClipRange,
    /// The number of lights.
    LightCount,
    /// A texture's width or height, or its number of texels or palette colours.
    TextureSize,
    /// The box that a live or a streamed mesh stays in.
    LiveRange,
    /// The number of vertices in a live mesh or in one that keeps their indices, or of a height field's columns or rows.
    LiveCount,
    /// A triangle's vertex index.
    VertexIndex,
    /// A vertex's texture coordinate.
    TextureCoordinate,
    /// The segments of a ready-made shape.
    Segments,
    /// The number of parts, morph targets or attached objects that an actor holds.
    PartCount,
    /// The material of a level.
    LevelMaterial,
}

/// `?`, which a `const fn` may not use.
macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}
pub(crate) use attempt;

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TooSmall { buffer, needed } => {
                let name = match buffer {
                    Buffer::Color => "the colour buffer",
                    Buffer::Depth => "the depth buffer",
                    Buffer::Extents => "the scratch's list of extents",
                    Buffer::Objects => "the scene's list of objects",
                    Buffer::Lights => "the scene's list of lights",
                    Buffer::Points => "the point cloud",
                    Buffer::Storage => "the storage",
                    Buffer::Sprites => "the list of sprite slots",
                    Buffer::Poses => "the storage for poses",
                };
                write!(f, "{name} is too small: it needs {needed} entries")
            }
            Self::OutOfRange(value) => f.write_str(match value {
                Value::PictureSize => "a picture's sides must be 1 to 1024 pixels (Fast) or 8192 (Fine)",
                Value::BandArea => "a band must lie inside the picture and start on a whole byte or page",
                Value::FieldOfView => "the field of view must be between 0.01 and 179.99 degrees",
                Value::ViewHeight => "an orthographic view's height must be above 0",
                Value::ClipRange => "the camera needs 0 <= near < far",
                Value::LightCount => "a scene has at most 8 lights (Fast) or 64 (Fine), ambient ones aside",
                Value::TextureSize => {
                    "a texture needs sides of 1 to 16384, one pixel per texel and at most 256 palette colours"
                }
                Value::LiveRange => "the box of a live or streamed mesh is empty",
                Value::LiveCount => {
                    "a live or indexed mesh has at most 65536 vertices, a cloud 4194304 points, and a height field at least 2x2"
                }
                Value::VertexIndex => "a triangle names a vertex that does not exist",
                Value::TextureCoordinate => "texture coordinates must lie within ±4096",
                Value::PartCount => "an actor holds 6 changed parts, 8 morph weights and 4 attached objects",
                Value::Segments => "a shape has 1 to 256 segments, and a round one at least 3",
                Value::LevelMaterial => {
                    "a level, or a model with levels of detail, takes no shader and casts no shadow"
                }
            }),
            Self::Damaged => f.write_str("the data is damaged, or was not made by Fixel"),
            Self::NewerPack { version } => write!(f, "pack version {version} needs a newer Fixel"),
            Self::WrongPrecision { object } => write!(f, "object {object}'s mesh is for the other precision"),
            Self::BadParent { object } => {
                write!(f, "object {object} needs a parent that comes before it, and at most 16 ancestors")
            }
            Self::MeshChanged => f.write_str("a live mesh was updated in the middle of a frame"),
            Self::HookOnLiveMesh { object } => {
                write!(f, "object {object} is live or streamed, so it cannot have a vertex hook")
            }
            Self::NoStream { object } => {
                write!(f, "object {object} is streamed, so draw with `next_band_with` or `draw_with`")
            }
            Self::NotWireframe { object } => {
                write!(f, "object {object} streams lines or points, so its material must be a wireframe")
            }
            Self::NoRig { object } => write!(f, "object {object} has no parts or clips to pose"),
            Self::Missing(missing) => f.write_str(match missing {
                Missing::Clip => "the model has no such clip",
                Missing::Part => "the model has no such part",
                Missing::MorphTarget => "the part has no such morph target",
                Missing::Model => "the pack's library has no such model",
                Missing::Object => "the scene has no such object, or it has been removed",
            }),
            Self::SceneFull(Buffer::Extents) => f.write_str("the scene is full: it needs more `spare_meshlets`"),
            Self::SceneFull(_) => f.write_str("the scene is full: it needs more `spare_objects`"),
            Self::StyleNotLinked(styles) => {
                write!(f, "the scene needs styles that are not linked: {styles:?}")
            }
        }
    }
}

impl core::error::Error for Error {}
