//! Reads a primitive's vertices, and the triangles, lines or points that join them.

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};

use super::accessor::{Accessor, Accessors};
use super::document::{Document, Mode, Primitive};
use crate::{Error, Result};

/// The most sets of four joints that may move one vertex.
const MAX_JOINT_SETS: usize = 64;

/// A primitive in its mesh's coordinates, before morphing and skinning. It has only the vertices that are
/// used. An attribute that the primitive lacks is empty.
#[derive(Default)]
pub struct Geometry {
    /// Each vertex's index in the primitive's accessors.
    pub source_vertices: Vec<u32>,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// For the base colour texture and for the emissive texture, with v = 0 at the top row.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGB, and alpha.
    pub colors: Vec<Vec4>,
    /// For each `JOINTS_n`, one entry per vertex.
    pub influences: Vec<Vec<Influences>>,
    pub triangles: Vec<[u32; 3]>,
    /// A point has the same vertex at both ends.
    pub lines: Vec<[u32; 2]>,
}

/// Four joints of a skin, and how much each moves a vertex.
#[derive(Clone, Copy)]
pub struct Influences {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// At most how many triangles, lines or points `primitive` has, by what its accessors declare.
pub fn element_count(primitive: &Primitive, document: &Document) -> Result<usize> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(0) };
    let corners = primitive.indices.unwrap_or(positions).item_of(&document.accessors, "accessor")?.count.0;
    Ok(match primitive.mode {
        Mode::Triangles => corners / 3,
        Mode::Lines => corners / 2,
        _ => corners,
    })
}

impl Geometry {
    /// `uv_sets` has the n of each `TEXCOORD_n` to read into `uvs`.
    pub fn read(primitive: &Primitive, uv_sets: [Option<u32>; 2], accessors: &Accessors<'_>) -> Result<Self> {
        let source = Source::new(primitive, accessors)?;
        let Some(positions) = source.accessor("POSITION")? else { return Ok(Self::default()) };
        let (mode, mut indices) = source.indices(positions.count)?;
        let source_vertices = renumber(&mut indices, positions.count);
        let attribute = |name: &str| match source.accessor(name)? {
            Some(accessor) if accessor.count < positions.count => {
                Err(accessor.fault("does not have one value per position"))
            }
            accessor => Ok(accessor),
        };
        let vertices = || source_vertices.iter().copied();

        let mut geometry =
            Self { triangles: triangles(mode, &indices), lines: lines(mode, &indices), ..Self::default() };
        geometry.positions = vertices().map(positions.floats()?).map(Vec3::from).collect();
        if !geometry.positions.iter().all(|position| position.is_finite()) {
            return Err(positions.fault("has a NaN or infinite position"));
        }
        if let Some(normals) = attribute("NORMAL")? {
            geometry.normals = vertices().map(normals.floats()?).map(Vec3::from).collect();
        }
        for (uvs, set) in geometry.uvs.iter_mut().zip(uv_sets) {
            let Some(set) = set else { continue };
            // Exporters drop unused sets, and leave the material's number as it was.
            if let Some(accessor) = attribute(&format!("TEXCOORD_{set}"))?.or(attribute("TEXCOORD_0")?) {
                *uvs = vertices().map(accessor.floats()?).map(Vec2::from).collect();
            }
        }
        if let Some(colors) = attribute("COLOR_0")? {
            geometry.colors = vertices().map(colors.colors()?).map(Vec4::from).collect();
        }
        for set in 0.. {
            let names = [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")];
            let (Some(joints), Some(weights)) = (attribute(&names[0])?, attribute(&names[1])?) else { break };
            if set == MAX_JOINT_SETS {
                return Err(Error::new(format!("a vertex has too many joints: the limit is {}", 4 * set)));
            }
            let (joints, weights) = (joints.floats()?, weights.floats()?);
            let influences =
                |at| Influences { joints: joints(at).map(|joint| joint as u16), weights: weights(at) };
            geometry.influences.push(vertices().map(influences).collect());
        }
        Ok(Self { source_vertices, ..geometry })
    }
}

/// Where a primitive's data comes from: its accessors, or a compressed mesh that stands in for them.
struct Source<'a, 'file> {
    primitive: &'a Primitive,
    accessors: &'a Accessors<'file>,
    #[cfg(feature = "draco")]
    draco: Option<super::draco::Decoded<'a>>,
}

impl<'a, 'file> Source<'a, 'file> {
    #[cfg(feature = "draco")]
    fn new(primitive: &'a Primitive, accessors: &'a Accessors<'file>) -> Result<Self> {
        let draco = primitive.extensions.draco.as_ref();
        let draco = draco.map(|draco| super::draco::decompress(draco, primitive, accessors)).transpose()?;
        Ok(Self { primitive, accessors, draco })
    }

    /// A compressed primitive can still be read if the file has a plain copy of it.
    #[cfg(not(feature = "draco"))]
    fn new(primitive: &'a Primitive, accessors: &'a Accessors<'file>) -> Result<Self> {
        let positions = primitive.attributes.get("POSITION");
        let positions = positions.and_then(|index| accessors.buffers.document.accessors.get(index.0));
        if primitive.extensions.draco.is_some()
            && positions.is_some_and(|positions| positions.buffer_view.is_none())
        {
            return Err(Error::new(crate::import::needs_feature("Draco compression", "draco")));
        }
        Ok(Self { primitive, accessors })
    }

    fn accessor(&self, name: &str) -> Result<Option<&Accessor<'file>>> {
        #[cfg(feature = "draco")]
        if let Some((_, accessor)) =
            self.draco.iter().flat_map(|draco| &draco.attributes).find(|(own, _)| *own == name)
        {
            return Ok(Some(accessor));
        }
        self.primitive.attributes.get(name).map(|&index| self.accessors.get(index)).transpose()
    }

    /// Indices that are all below `vertex_count`, and how they are joined.
    fn indices(&self, vertex_count: usize) -> Result<(Mode, Vec<u32>)> {
        let in_order = || (self.primitive.mode, (0..vertex_count as u32).collect());
        let (mode, indices) = match self.primitive.indices {
            #[cfg(feature = "draco")]
            _ if let Some(draco) = &self.draco => match draco.indices.is_empty() {
                true => in_order(),
                false => (Mode::Triangles, draco.indices.clone()),
            },
            Some(index) => (self.primitive.mode, self.accessors.get(index)?.indices()),
            None => in_order(),
        };
        match indices.iter().find(|&&index| index as usize >= vertex_count) {
            Some(index) => {
                Err(Error::new(format!("vertex index {index} is out of range: there are {vertex_count}")))
            }
            None => Ok((mode, indices)),
        }
    }
}

/// Numbers the vertices that `indices` use from 0, and returns the old number of each.
fn renumber(indices: &mut [u32], vertex_count: usize) -> Vec<u32> {
    let mut old_numbers = Vec::new();
    // A table is faster than hashing, but must not be much longer than the indices.
    let mut table = vec![None; vertex_count.min(4 * indices.len())];
    let mut beyond_table = HashMap::default();
    for index in indices {
        let slot = table.get_mut(*index as usize).unwrap_or_else(|| beyond_table.entry(*index).or_default());
        *index = *slot.get_or_insert_with(|| {
            old_numbers.push(*index);
            old_numbers.len() as u32 - 1
        });
    }
    old_numbers
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let threes = indices.array_windows();
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => threes
            .enumerate()
            .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] })
            .collect(),
        Mode::TriangleFan => threes.map(|&[_, b, c]| [indices[0], b, c]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}

fn lines(mode: Mode, indices: &[u32]) -> Vec<[u32; 2]> {
    let strip = indices.array_windows().copied();
    match (mode, indices) {
        (Mode::Points, _) => indices.iter().map(|&index| [index; 2]).collect(),
        (Mode::Lines, _) => indices.as_chunks().0.to_vec(),
        (Mode::LineLoop, &[first, _, .., last]) => strip.chain([[last, first]]).collect(),
        (Mode::LineLoop | Mode::LineStrip, _) => strip.collect(),
        (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan, _) => Vec::new(),
    }
}
