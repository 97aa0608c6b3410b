//! Decompresses primitives for `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};

use super::accessor::{Accessor, Accessors, Layout};
use super::document::{ComponentType, Draco, Primitive};
use super::geometry::element_count;
use crate::{Error, Result};

/// A decompressed primitive.
pub struct Decoded<'a> {
    /// A list of triangles. It is empty for a point cloud.
    pub indices: Vec<u32>,
    pub attributes: Vec<(&'a str, Accessor<'static>)>,
}

pub fn decompress<'a>(
    draco: &'a Draco,
    primitive: &Primitive,
    accessors: &Accessors<'_>,
) -> Result<Decoded<'a>> {
    let document = accessors.buffers.document;
    let fault = |cause: &dyn std::fmt::Display| {
        Error::new(format!("the Draco data of buffer view {} is damaged: {cause}", draco.buffer_view.0))
    };
    // The model's size was checked by what its accessors declare, so the mesh may be no larger.
    let declared = element_count(primitive, document)? as u64;
    let limits = DecodeLimits::default().with_max_faces(declared).with_max_points(3 * declared);
    let mut source = DecoderBuffer::new(accessors.buffers.view(draco.buffer_view)?).with_limits(limits);
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut source, &mut mesh).map_err(|cause| fault(&cause))?;

    let mut attributes = Vec::new();
    for (name, id) in &draco.attributes {
        let Some(&index) = primitive.attributes.get(name) else { continue };
        let is_normalized = index.item_of(&document.accessors, "accessor")?.normalized;
        let values = mesh.attribute_by_unique_id(id.0 as u32);
        let (layout, bytes) = values
            .and_then(|values| per_vertex(values, mesh.num_points(), is_normalized))
            .ok_or_else(|| fault(&format!("attribute {name:?} cannot be read")))?;
        attributes.push((name.as_str(), Accessor::packed(index, layout, bytes)));
    }
    Ok(Decoded { indices: mesh.faces().as_flattened().iter().map(|vertex| vertex.0).collect(), attributes })
}

/// An attribute's value for each vertex. Draco stores equal values once.
fn per_vertex(
    values: &PointAttribute,
    vertex_count: usize,
    is_normalized: bool,
) -> Option<(Layout, Vec<u8>)> {
    let component_type = match values.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Int32 | DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        _ => return None,
    };
    let components = usize::from(values.num_components());
    let layout = Layout { component_type, components, is_normalized };
    let stride = usize::try_from(values.byte_stride()).ok().filter(|_| components > 0)?;
    let mut bytes = Vec::new();
    for vertex in 0..vertex_count as u32 {
        let start = stride.checked_mul(values.mapped_index(PointIndex(vertex)).0 as usize)?;
        bytes.extend(values.buffer().data().get(start..)?.get(..layout.size())?);
    }
    Some((layout, bytes))
}
