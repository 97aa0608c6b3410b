//! The JSON of a glTF file.
//!
//! Only the properties that Fixel uses are declared, so no other can make a file fail to load. The `gltf`
//! crate refuses valid files over properties that are never read, such as `extras`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{Error, Result};

/// An index, a count or a size. glTF lets these be written as `3.0` or `3e0` too.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(try_from = "f64")]
pub struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> std::result::Result<Self, String> {
        let whole = number as u32;
        if f64::from(whole) != number {
            return Err(format!("expected a whole number from 0 to {}, but found {number}", u32::MAX));
        }
        Ok(Self(whole as usize))
    }
}

impl Whole {
    /// The item at this index. `kind` names it in the error if there is none.
    pub fn item_of<'a, T>(self, list: &'a [T], kind: &str) -> Result<&'a T> {
        list.get(self.0).ok_or_else(|| Error::new(format!("{kind} {} does not exist", self.0)))
    }
}

fn index_or_none<'de, D: serde::Deserializer<'de>>(json: D) -> std::result::Result<Option<Whole>, D::Error> {
    Ok(Option::<f64>::deserialize(json)?.and_then(|number| number.try_into().ok()))
}

/// Accessors by attribute name, such as `POSITION`.
pub type Attributes = BTreeMap<String, Whole>;

/// Declares objects whose properties are all optional, with the names in camel case.
macro_rules! objects {
    ($($object:item)*) => {
        $(#[derive(Default, Deserialize)] #[serde(default, rename_all = "camelCase")] $object)*
    };
}

objects! {
    pub struct Document {
        pub extensions_used: Vec<String>,
        pub extensions_required: Vec<String>,
        pub scene: Option<Whole>,
        pub scenes: Vec<Scene>,
        pub nodes: Vec<Node>,
        pub meshes: Vec<Mesh>,
        pub skins: Vec<Skin>,
        pub materials: Vec<Material>,
        pub textures: Vec<Texture>,
        pub samplers: Vec<Sampler>,
        pub images: Vec<Image>,
        pub accessors: Vec<Accessor>,
        pub buffer_views: Vec<BufferView>,
        pub buffers: Vec<Buffer>,
        pub animations: Vec<Animation>,
        pub cameras: Vec<IgnoredAny>,
    }

    /// What every version of glTF has in common.
    pub struct Header {
        pub asset: Asset,
    }

    pub struct Asset {
        pub version: serde_json::Value,
    }

    pub struct Scene {
        pub nodes: Vec<Whole>,
    }

    pub struct Animation {
        /// Of any type, so that an exporter's slip here does not refuse the file.
        pub name: serde_json::Value,
        pub channels: Vec<AnimationChannel>,
        pub samplers: Vec<AnimationSampler>,
    }

    pub struct AnimationChannel {
        pub sampler: Whole,
        pub target: AnimationTarget,
    }

    pub struct AnimationTarget {
        /// Exporters write -1 for none.
        #[serde(deserialize_with = "index_or_none")]
        pub node: Option<Whole>,
        pub path: String,
    }

    pub struct AnimationSampler {
        pub input: Whole,
        pub output: Whole,
        pub interpolation: Option<String>,
    }

    pub struct Node {
        /// As an animation's.
        pub name: serde_json::Value,
        pub children: Vec<Whole>,
        pub matrix: Option<[f64; 16]>,
        pub translation: [f64; 3],
        pub rotation: [f64; 4],
        pub scale: Option<[f64; 3]>,
        pub mesh: Option<Whole>,
        pub skin: Option<Whole>,
        pub weights: Option<Vec<f32>>,
        pub extensions: NodeExtensions,
    }

    pub struct NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        pub instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")]
        pub visibility: Visibility,
    }

    pub struct Instancing {
        pub attributes: Attributes,
    }

    pub struct Visibility {
        pub visible: Option<bool>,
    }

    pub struct Skin {
        pub joints: Vec<Whole>,
        pub inverse_bind_matrices: Option<Whole>,
    }

    pub struct Mesh {
        pub primitives: Vec<Primitive>,
        pub weights: Vec<f32>,
    }

    pub struct Primitive {
        pub attributes: Attributes,
        pub indices: Option<Whole>,
        pub material: Option<Whole>,
        pub mode: Mode,
        pub targets: Vec<Attributes>,
        pub extensions: PrimitiveExtensions,
    }

    pub struct PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        pub draco: Option<Draco>,
    }

    pub struct Material {
        pub pbr_metallic_roughness: MetallicRoughness,
        pub emissive_factor: [f64; 3],
        pub emissive_texture: Option<TextureInfo>,
        pub normal_texture: Option<IgnoredAny>,
        pub occlusion_texture: Option<IgnoredAny>,
        pub alpha_mode: AlphaMode,
        pub alpha_cutoff: Option<f64>,
        pub double_sided: bool,
        pub extensions: MaterialExtensions,
    }

    pub struct MetallicRoughness {
        pub base_color_factor: Option<[f64; 4]>,
        pub base_color_texture: Option<TextureInfo>,
        pub roughness_factor: Option<f64>,
        pub metallic_roughness_texture: Option<IgnoredAny>,
    }

    pub struct MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        pub specular_glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_unlit")]
        pub unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        pub emissive_strength: EmissiveStrength,
        #[serde(rename = "KHR_materials_transmission")]
        pub transmission: Transmission,
        #[serde(rename = "KHR_materials_volume")]
        pub volume: Volume,
    }

    pub struct SpecularGlossiness {
        pub diffuse_factor: Option<[f64; 4]>,
        pub diffuse_texture: Option<TextureInfo>,
        pub specular_glossiness_texture: Option<IgnoredAny>,
    }

    pub struct EmissiveStrength {
        pub emissive_strength: Option<f64>,
    }

    pub struct Transmission {
        pub transmission_factor: f64,
        pub transmission_texture: Option<TextureInfo>,
    }

    pub struct Volume {
        pub thickness_factor: f64,
        pub thickness_texture: Option<IgnoredAny>,
        pub attenuation_color: Option<[f64; 3]>,
        pub attenuation_distance: Option<f64>,
    }

    pub struct TextureInfo {
        pub index: Option<Whole>,
        /// Not a `Whole`, because Blender has written -1.
        pub tex_coord: f64,
        pub extensions: TextureInfoExtensions,
    }

    pub struct TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")]
        pub transform: TextureTransform,
    }

    pub struct TextureTransform {
        pub offset: [f32; 2],
        pub rotation: f32,
        pub scale: Option<[f32; 2]>,
        pub tex_coord: Option<f64>,
    }

    pub struct Texture {
        pub source: Option<Whole>,
        pub sampler: Option<Whole>,
        pub extensions: TextureExtensions,
    }

    pub struct TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        pub webp: TextureSource,
        #[serde(rename = "KHR_texture_basisu")]
        pub ktx2: TextureSource,
    }

    pub struct TextureSource {
        pub source: Option<Whole>,
    }

    /// Its values are OpenGL's constants. Exporters write 0 or -1 for "not set".
    pub struct Sampler {
        pub mag_filter: f64,
        pub wrap_s: f64,
        pub wrap_t: f64,
    }

    pub struct Image {
        pub uri: Option<String>,
        pub buffer_view: Option<Whole>,
    }

    pub struct BufferViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        pub meshopt: Option<Meshopt>,
    }

    pub struct Buffer {
        pub uri: Option<String>,
        pub extensions: BufferExtensions,
    }

    pub struct BufferExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        pub meshopt: MeshoptBuffer,
    }

    pub struct MeshoptBuffer {
        pub fallback: bool,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: ComponentType,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub element_type: ElementType,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Whole,
    pub indices: SparseIndices,
    pub values: SparseValues,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseIndices {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: ComponentType,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseValues {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    /// 0 means tightly packed. The specification forbids writing that, but exporters do.
    #[serde(default)]
    pub byte_stride: Whole,
    #[serde(default)]
    pub extensions: BufferViewExtensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "draco"), expect(dead_code))]
pub struct Draco {
    pub buffer_view: Whole,
    /// The ids of attributes inside the compressed mesh, by name.
    pub attributes: BTreeMap<String, Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "meshopt"), expect(dead_code))]
pub struct Meshopt {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "UPPERCASE")]
pub enum AlphaMode {
    #[default]
    Opaque,
    Mask,
    Blend,
}

/// How a primitive joins its vertices.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(try_from = "Whole")]
pub enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    #[default]
    Triangles,
    TriangleStrip,
    TriangleFan,
}

impl TryFrom<Whole> for Mode {
    type Error = String;

    fn try_from(Whole(code): Whole) -> std::result::Result<Self, String> {
        use Mode::*;
        let modes = [Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan];
        modes.get(code).copied().ok_or_else(|| format!("unknown primitive mode {code}"))
    }
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(try_from = "Whole")]
pub enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl TryFrom<Whole> for ComponentType {
    type Error = String;

    fn try_from(Whole(code): Whole) -> std::result::Result<Self, String> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            // 5124 is a signed integer. glTF has none, but exporters write indices as that.
            5124 | 5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("unknown component type {code}")),
        })
    }
}

impl ComponentType {
    /// In bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum ElementType {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

impl ElementType {
    pub fn components(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 | Self::Mat2 => 4,
            Self::Mat3 => 9,
            Self::Mat4 => 16,
        }
    }
}
