//! glTF 2.0 and GLB: the default scene's meshes, at rest.

mod buffers;
mod material;

use std::path::Path;

use foldhash::HashMap;
use glam::{DMat3, DMat4, Mat4, Vec2, Vec3};
use gltf::json::validation::Checked;
use gltf::mesh::Mode;
use gltf::{Document, Gltf, Node, Primitive, Semantic};

use self::buffers::Buffers;
use self::material::{Materials, encode_srgb};
use super::soup::{Corner, NONE, Smoothing, Soup, Triangle};
use super::{Importer, check_triangle_count};
use crate::{Error, Result};

pub(super) fn read(importer: &mut Importer, path: &Path) -> Result<Soup> {
    let (document, blob) = parse(&importer.read_text(path)?).map_err(|cause| Error::in_file(path, cause))?;
    let buffers = Buffers::load(importer, path, &document, blob)?;
    let instances = instances(&document, &buffers)?;
    let primitives =
        || instances.iter().flat_map(|(mesh, to_world)| mesh.primitives().map(move |p| (p, to_world)));

    // Instancing lets a small file describe a huge model, so it is sized up before it is built.
    let mut triangles = 0usize;
    for (primitive, _) in primitives() {
        let count = |accessor: Option<gltf::Accessor<'_>>| accessor.map_or(0, |accessor| accessor.count());
        let corners = count(primitive.indices()).max(count(primitive.get(&Semantic::Positions)));
        let most = if primitive.mode() == Mode::Triangles { corners / 3 } else { corners };
        triangles = triangles.saturating_add(most.max(1));
        check_triangle_count(path, triangles)?;
    }

    let mut soup = Soup::default();
    let mut materials = Materials::new(importer, &document, &buffers);
    let mut group_of_material = HashMap::default();
    for (primitive, to_world) in primitives() {
        let material = primitive.material();
        let group = *group_of_material.entry(material.index()).or_insert(soup.groups.len());
        if group == soup.groups.len() {
            soup.groups.push(materials.group(&material)?);
        }
        add(&mut soup, group, &primitive, to_world, &buffers)?;
    }
    Ok(soup)
}

fn parse(bytes: &[u8]) -> std::result::Result<(Document, Option<Vec<u8>>), String> {
    // The crate takes a GLB's length, and each primitive's index of positions, on trust.
    if let [b'g', b'l', b'T', b'F', _, _, _, _, ..12, 0, 0, 0, ..] = bytes {
        return Err("the length in the GLB header is too small".into());
    }
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes)
        .map_err(|error| format!("not glTF, or damaged: {error}"))?;
    let mut root = document.into_json();
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        // Programs may add attributes of their own, such as `_BATCHID`.
        primitive.attributes.remove(&Checked::Invalid);
        if let Some(index) = primitive.attributes.values().find(|index| index.value() >= root.accessors.len())
        {
            return Err(format!("a mesh uses accessor {index}, which does not exist"));
        }
    }
    // Without these the picture is plainer, but the geometry is still right.
    let is_optional = |name: &str| {
        name == "KHR_mesh_quantization"
            || ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"]
                .iter()
                .any(|p| name.starts_with(p))
    };
    if let Some(name) = root.extensions_required.drain(..).find(|name| !is_optional(name)) {
        return Err(format!("the extension {name:?} is not supported; export without it"));
    }
    match Document::from_json(root.clone()) {
        // Bounds are worked out anyway, and exporters forget them.
        Err(gltf::Error::Validation(mut faults)) => {
            faults.retain(|(at, _)| !at.as_str().ends_with(".min") && !at.as_str().ends_with(".max"));
            match faults.first() {
                Some((at, fault)) => Err(format!("{}: {fault}", at.as_str().escape_debug())),
                None => Ok((Document::from_json_without_validation(root), blob)),
            }
        }
        other => other.map(|document| (document, blob)).map_err(|error| error.to_string()),
    }
}

/// Each mesh in the scene, with its transform to the world.
fn instances<'a>(document: &'a Document, buffers: &Buffers<'_>) -> Result<Vec<(gltf::Mesh<'a>, DMat4)>> {
    let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) else {
        return Ok(document.meshes().map(|mesh| (mesh, DMat4::IDENTITY)).collect());
    };
    let mut to_world = vec![None; document.nodes().len()];
    let mut pending: Vec<(Node<'_>, DMat4)> = scene.nodes().map(|node| (node, DMat4::IDENTITY)).collect();
    while let Some((node, parent)) = pending.pop() {
        let matrix = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        if to_world[node.index()].replace(matrix).is_some() {
            return Err(
                buffers.error(format!("node {} is in the scene twice, or inside itself", node.index()))
            );
        }
        pending.extend(node.children().map(|child| (child, matrix)));
    }

    let mut instances = Vec::new();
    for node in document.nodes() {
        let (Some(mesh), Some(mut matrix)) = (node.mesh(), to_world[node.index()]) else { continue };
        // A skinned mesh follows its joints, not its node. At rest they all move it alike.
        if let Some(skin) = node.skin()
            && let Some(joint) = skin.joints().next().and_then(|joint| to_world[joint.index()])
        {
            let inverse_binds = skin.inverse_bind_matrices().map(|all| buffers.floats(&all)).transpose()?;
            let first = inverse_binds.iter().flatten().next();
            matrix = joint * first.map_or(Mat4::IDENTITY, Mat4::from_cols_array).as_dmat4();
        }
        instances.push((mesh, matrix));
    }
    Ok(instances)
}

fn add(
    soup: &mut Soup,
    group: usize,
    primitive: &Primitive<'_>,
    to_world: &DMat4,
    buffers: &Buffers<'_>,
) -> Result<()> {
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(()) };
    let (start, count) = (soup.positions.len(), positions.count());
    let attribute = |semantic| match primitive.get(&semantic) {
        Some(accessor) if accessor.count() != count => {
            Err(buffers.error(format!("accessor {} does not have one value per position", accessor.index())))
        }
        accessor => Ok(accessor),
    };

    let points = buffers.floats(&positions)?.into_iter().map(|xyz| Vec3::from_array(xyz).as_dvec3());
    soup.positions.extend(points.map(|point| to_world.transform_point3(point)));
    if !soup.positions[start..].iter().all(|position| position.is_finite()) {
        return Err(buffers.error(format!("accessor {} has a NaN or infinite position", positions.index())));
    }
    let (mut first_uv, mut first_normal) = (NONE, NONE);
    if let Some(uvs) = attribute(Semantic::TexCoords(material::uv_set(&primitive.material())))? {
        first_uv = soup.uvs.len() as u32;
        soup.uvs.extend(buffers.floats(&uvs)?.into_iter().map(Vec2::from_array));
    }
    if let Some(normals) = attribute(Semantic::Normals)? {
        first_normal = soup.normals.len() as u32;
        let turn = DMat3::from_mat4(*to_world).inverse().transpose();
        let normals =
            buffers.floats(&normals)?.into_iter().map(|xyz| turn * Vec3::from_array(xyz).as_dvec3());
        soup.normals.extend(normals.map(|normal| normal.normalize_or_zero().as_vec3()));
    }
    if let Some(colors) = attribute(Semantic::Colors(0))? {
        soup.colors.resize(start, Vec3::ONE);
        soup.colors.extend(buffers.floats(&colors)?.into_iter().map(encode_srgb));
    } else if !soup.colors.is_empty() {
        soup.colors.resize(start + count, Vec3::ONE);
    }

    let indices = match primitive.indices() {
        Some(indices) => buffers.indices(&indices, count)?,
        None => (0..count as u32).collect(),
    };
    let is_mirrored = to_world.determinant() < 0.0;
    soup.groups[group].triangles.extend(triangles(primitive.mode(), &indices).map(|[a, b, c]| Triangle {
        corners: if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|index| Corner {
            position: start as u32 + index,
            uv: first_uv.saturating_add(index),
            normal: first_normal.saturating_add(index),
        }),
        // As the specification asks of a mesh without normals.
        smoothing: Smoothing::FLAT,
    }));
    Ok(())
}

fn triangles(mode: Mode, indices: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let count = match mode {
        Mode::Triangles => indices.len() / 3,
        Mode::TriangleStrip | Mode::TriangleFan => indices.len().saturating_sub(2),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => 0,
    };
    let corners = move |n: usize| match mode {
        Mode::TriangleStrip => [n, n + 1 + n % 2, n + 2 - n % 2],
        Mode::TriangleFan => [0, n + 1, n + 2],
        _ => [3 * n, 3 * n + 1, 3 * n + 2],
    };
    (0..count).map(move |n| corners(n).map(|at| indices[at]))
}
