//! The records of a pack's animation section, which the bake writes and the core reads. Not part of the API.
//!
//! A rig works in its own units, of which the model's largest mesh reaches about 2^20 from its centre. The bake divides
//! each node's largest scale out, so that no matrix has an entry above 1, and 14 fraction bits serve any file.

use bytemuck::{Pod, Zeroable};

use crate::Error;
use crate::asset::{Mesh, after, take, take_one};
use crate::math::{Fx, Quat, Vec3};

/// Stands for no node, name or clip.
pub const NONE: u16 = u16::MAX;
/// The most nodes in a rig.
pub const MAX_NODES: usize = 1024;
/// Of a matrix's entries, a scale and a normal.
pub const MATRIX_BITS: u32 = 14;
/// Of a morph target's weight.
pub const MORPH_BITS: u32 = 12;
/// Of a joint's share in a blend.
pub const WEIGHT_BITS: u32 = 10;
/// A step of a stored point is 2^this of the rig's units.
pub const POINT_SHIFT: u32 = 6;
/// Joints stay within ±this of the rig's origin.
pub const REACH: i32 = 1 << 27;

/// The start of the section. Its actors follow it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// The length of the longest clip that the scene plays, or 0.
    pub duration: Fx,
    /// The words that posing the scene's actors takes.
    pub pose_words: u32,
    /// How many of the actors play a clip. They come first.
    pub playing: u32,
    /// How many there are in all.
    pub actors: u32,
}

/// An object whose model has a rig.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ActorRecord {
    /// Its index.
    pub object: u32,
    /// The first word of its [`RigHeader`].
    pub rig: u32,
    /// The length of one of the scene's units in the object's model space.
    pub unit: Fx,
    /// The name of the clip that it plays, or [`NONE`].
    pub clip: u16,
    /// How many objects its parts carry.
    pub attachments: u16,
    /// The first word of those.
    pub first_attachment: u32,
}

/// An object that a part carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Attachment {
    /// Its index.
    pub object: u32,
    /// The part.
    pub node: u32,
    /// The point of the model's space that follows the part's origin.
    pub origin: Vec3,
}

/// An affine map.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ShortTransform {
    /// In the rig's units.
    pub offset: [i32; 3],
    /// Row by row.
    pub rows: [[i16; 3]; 3],
    /// A joint's node, and otherwise 0.
    pub node: u16,
}

/// The start of a rig. Lists of nodes, joints, weights, clips and meshes follow it, and then its groups.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct RigHeader {
    /// The parent of nodes that have none.
    pub root: ShortTransform,
    /// One of the rig's units is 2^this steps of its meshes' grid.
    pub exponent: i32,
    /// At most [`MAX_NODES`].
    pub nodes: u16,
    /// How many of the nodes move or show a vertex. They come first.
    pub used_nodes: u16,
    /// Inverse bind matrices.
    pub joints: u16,
    /// The weights of morph targets, in threes.
    pub weight_triples: u16,
    /// [`ClipRecord`]s.
    pub clips: u16,
    /// [`MeshRecord`]s.
    pub meshes: u16,
    /// In all groups.
    pub points: u32,
    /// In all groups.
    pub normals: u32,
    /// The length of the groups.
    pub group_words: u32,
}

/// A part, in the rest pose.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// An earlier node, or [`NONE`].
    pub parent: u16,
    /// Among the pack's names.
    pub name: u16,
    /// From its parent's origin.
    pub translation: [i32; 3],
    /// Comes after the scale.
    pub rotation: Quat,
    /// As a share of its largest.
    pub scale: [i16; 3],
    /// The directions of its x, y and z axes in the model.
    pub axes: [[i16; 3]; 3],
    /// 1 over their lengths, with 16 fraction bits.
    pub inverse_lengths: [i32; 3],
    /// The first weight of its morph targets, and how many it has.
    pub targets: [u16; 2],
}

/// A clip. Its words are tracks, in the order of their channels.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ClipRecord {
    /// Among the pack's names.
    pub name: u32,
    /// In seconds.
    pub duration: Fx,
    /// Its first word in the section.
    pub start: u32,
    /// Its length in words.
    pub len: u32,
}

/// The start of a track. Its keys follow it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Track {
    /// Each triple of weights has a number. After those, each node has three: translation, rotation and scale.
    pub channel: u16,
    /// A vector's value is its rest value plus its key shifted left by this.
    pub shift: u8,
    /// 1 if it holds each key until the next.
    pub steps: u8,
    /// At least 1.
    pub keys: u32,
}

/// A value at a time.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Key {
    /// 65,535 is the clip's end.
    pub time: u16,
    /// A vector, or a quaternion without its largest part. That part is positive, and the lowest bits of the first two
    /// numbers say which it is. Their other bits have 14 fraction bits.
    pub value: [i16; 3],
}

/// One of the model's meshes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MeshRecord {
    /// Its [`fingerprint`].
    pub fingerprint: u32,
    /// The first word of its list of each vertex's point. That of their normals follows, if the mesh has any. An entry
    /// is half a word, or a word in `Fine`.
    pub indices: u32,
}

/// The start of the points and normals that have the same joints. Its influences follow it, then its points, and then
/// its normals.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    /// The node that shows its mesh.
    pub node: u16,
    /// Each is a word, from the strongest down. The low half is a joint. The high half is its weight, as a share of its
    /// own and all earlier ones.
    pub influences: u8,
    /// 1 if any of its vectors has deltas.
    pub morphs: u8,
    /// How many.
    pub points: u16,
    /// How many.
    pub normals: u16,
}

/// A point or a normal, followed by its deltas; or one of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Vector {
    /// x, y and z.
    pub value: [i16; 3],
    /// How many deltas follow. In a delta: the number of its weight.
    pub tag: u16,
}

/// Tells a model's meshes apart, wherever their words have been copied to.
pub fn fingerprint(mesh: &Mesh<'_>) -> u32 {
    // The header and the first meshlets.
    mesh.words().iter().take(17).fold(0, |hash, &word| (hash.rotate_left(5) ^ word).wrapping_mul(0x9E37_79B9))
}

impl RigHeader {
    /// The words that posing needs for a while, besides those of the posed meshes.
    pub fn scratch_words(&self, fine: bool) -> usize {
        let frames = (usize::from(self.nodes) + usize::from(self.joints)) * super::skeleton::FRAME_WORDS;
        let normals = (self.normals as usize).saturating_mul(1 + usize::from(fine));
        let vectors = (self.points as usize).saturating_mul(3).saturating_add(normals);
        vectors.saturating_add(frames + 3 * usize::from(self.weight_triples))
    }
}

/// The header of a `section`. It is all zeros if there is none.
pub(crate) const fn header(section: &[u32]) -> Header {
    match section.first_chunk::<{ size_of::<Header>() / 4 }>() {
        Some(words) => bytemuck::must_cast(*words),
        None => bytemuck::zeroed(),
    }
}

/// The actors of a `section`.
pub(super) fn actors(section: &[u32]) -> Result<&[ActorRecord], Error> {
    take(&mut after(section, size_of::<Header>() / 4), header(section).actors as usize).ok_or(Error::Damaged)
}

/// A rig's lists.
pub(super) struct Rig<'a> {
    pub header: &'a RigHeader,
    pub nodes: &'a [Node],
    pub joints: &'a [ShortTransform],
    /// In the rest pose.
    pub weights: &'a [[i32; 3]],
    pub clips: &'a [ClipRecord],
    pub meshes: &'a [MeshRecord],
    pub groups: &'a [u32],
}

impl<'a> Rig<'a> {
    /// The rig that starts at word `start` of `section`.
    #[inline(never)]
    pub fn new(section: &'a [u32], start: u32) -> Option<Self> {
        let words = &mut after(section, start as usize);
        let header: &RigHeader = take_one(words)?;
        let is_sound = usize::from(header.nodes) <= MAX_NODES && header.exponent.unsigned_abs() < 256;
        is_sound.then_some(Self {
            header,
            nodes: take(words, header.nodes.into())?,
            joints: take(words, header.joints.into())?,
            weights: take(words, header.weight_triples.into())?,
            clips: take(words, header.clips.into())?,
            meshes: take(words, header.meshes.into())?,
            groups: take(words, header.group_words as usize)?,
        })
    }
}
