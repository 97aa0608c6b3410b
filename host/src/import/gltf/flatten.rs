//! Gathers the posed copies of every mesh into one triangle soup, in world coordinates.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use glam::{DMat4, Vec2, Vec3, Vec4};

use super::accessor::Accessors;
use super::document::Whole;
use super::geometry::Geometry;
use super::nodes::{Hierarchy, Instance, Placement};
use super::pose::{self, Morphed, Transform};
use super::rig::RigBuilder;
use super::texture::Textures;
use super::{get_or_try_init, material};
use crate::import::color::srgb_color;
use crate::import::dropped::Dropped;
use crate::import::soup::{Corner, NONE, Smoothing, Soup, Triangle};
use crate::model::AlphaMode;
use crate::{Error, Result};

pub struct Flattener<'a> {
    accessors: &'a Accessors<'a>,
    hierarchy: &'a Hierarchy<'a>,
    textures: Textures<'a>,
    dropped: &'a mut Dropped,
    soup: Soup,
    rig: Option<RigBuilder<'a>>,
    /// By material: its group in the soup, and the texture coordinates that it reads.
    materials: HashMap<Option<Whole>, (usize, [Option<u32>; 2])>,
    /// By mesh and primitive.
    geometries: HashMap<(Whole, usize), Geometry>,
    /// By skin.
    joint_matrices: Vec<OnceCell<Vec<DMat4>>>,
}

impl<'a> Flattener<'a> {
    pub fn new(
        accessors: &'a Accessors<'a>,
        hierarchy: &'a Hierarchy<'a>,
        textures: Textures<'a>,
        dropped: &'a mut Dropped,
    ) -> Self {
        let (soup, materials, geometries) = Default::default();
        let joint_matrices = vec![OnceCell::new(); accessors.buffers.document.skins.len()];
        let rig = RigBuilder::new(accessors, hierarchy);
        Self { accessors, hierarchy, textures, dropped, soup, rig, materials, geometries, joint_matrices }
    }

    pub fn add(&mut self, placement: &Placement<'_>) -> Result<()> {
        let (accessors, document) = (self.accessors, self.accessors.buffers.document);
        let mesh = placement.mesh.item_of(&document.meshes, "mesh")?;
        let weights = placement.node.weights.as_ref().unwrap_or(&mesh.weights);
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let (group, uv_sets) = self.material(primitive.material)?;
            let geometry = match self.geometries.entry((placement.mesh, number)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Geometry::read(primitive, uv_sets, accessors)?),
            };
            let joint_matrices = match placement.node.skin {
                Some(skin) if !geometry.influences.is_empty() => {
                    let posed =
                        || pose::joint_matrices(&document.skins[skin.0], &self.hierarchy.to_world, accessors);
                    Some(&get_or_try_init(skin.item_of(&self.joint_matrices, "skin")?, posed)?[..])
                }
                _ => None,
            };
            let morphed = pose::morph(geometry, &primitive.targets, weights, accessors)?;
            let bindings =
                self.rig.as_mut().map(|rig| rig.bind(placement, geometry, &primitive.targets)).transpose()?;
            let source = Posed { geometry, morphed, joint_matrices };
            let start = self.soup.positions.len();
            for instance in placement.instances(accessors)? {
                source.append_to(&mut self.soup, group, &instance)?;
                self.soup.bindings.extend(bindings.iter().flatten());
            }
            if !self.soup.positions[start..].iter().all(|position| position.is_finite()) {
                let mesh = placement.mesh.0;
                return Err(Error::new(format!(
                    "the pose of mesh {mesh} gives it a NaN or infinite position"
                )));
            }
        }
        Ok(())
    }

    /// A soup with only this placement, and no rig.
    pub fn alone(&mut self, placement: &Placement<'_>) -> Result<Soup> {
        self.rig = None;
        self.materials.clear();
        self.add(placement)?;
        Ok(self.take_soup())
    }

    pub fn into_soup(mut self) -> Soup {
        self.soup.rig = self.rig.take().map(|rig| rig.finish(self.dropped).into());
        self.take_soup()
    }

    fn take_soup(&mut self) -> Soup {
        let soup = &mut self.soup;
        if !soup.colors.is_empty() {
            soup.colors.resize(soup.positions.len(), Vec3::ONE);
        }
        if !soup.alphas.is_empty() {
            soup.alphas.resize(soup.positions.len(), 1.0);
        }
        std::mem::take(soup)
    }

    fn material(&mut self, index: Option<Whole>) -> Result<(usize, [Option<u32>; 2])> {
        if let Some(&known) = self.materials.get(&index) {
            return Ok(known);
        }
        let converted = match index {
            Some(index) => {
                let source = index.item_of(&self.accessors.buffers.document.materials, "material")?;
                material::convert(source, &mut self.textures, self.dropped)?
            }
            None => material::default(),
        };
        let entry = (self.soup.groups.len(), converted.uv_sets);
        self.soup.groups.push(converted.group);
        self.materials.insert(index, entry);
        Ok(entry)
    }
}

/// A primitive as one node shows it.
struct Posed<'a> {
    geometry: &'a Geometry,
    morphed: Morphed,
    /// A skinned primitive follows these, and not its node.
    joint_matrices: Option<&'a [DMat4]>,
}

impl Posed<'_> {
    fn append_to(&self, soup: &mut Soup, group: usize, instance: &Instance) -> Result<()> {
        let Self { geometry, morphed, joint_matrices } = self;
        let first_position = soup.positions.len() as u32;
        let first_normal = if morphed.normals.is_empty() { NONE } else { soup.normals.len() as u32 };
        let first_uv = self.append_uvs(soup);
        self.append_colors(soup, group, instance);

        let rigid = Transform::new(instance.to_world);
        let mut is_mirrored = Vec::with_capacity(morphed.positions.len());
        for (vertex, &position) in morphed.positions.iter().enumerate() {
            let transform =
                joint_matrices.map_or(Ok(rigid), |matrices| pose::skin(geometry, vertex, matrices))?;
            soup.positions.push(transform.position(position));
            soup.normals.extend(morphed.normals.get(vertex).map(|&normal| transform.normal(normal)));
            is_mirrored.push(transform.is_mirrored);
        }

        let corner = |vertex: u32| Corner {
            position: first_position + vertex,
            uv: first_uv.saturating_add(vertex),
            normal: first_normal.saturating_add(vertex),
        };
        let group = &mut soup.groups[group];
        group.triangles.extend(geometry.triangles.iter().map(|&[a, b, c]| Triangle {
            corners: if is_mirrored[a as usize] { [a, c, b] } else { [a, b, c] }.map(corner),
            // As the specification asks of a mesh without normals.
            smoothing: Smoothing::FLAT,
        }));
        group.lines.extend(geometry.lines.iter().map(|ends| ends.map(|vertex| first_position + vertex)));
        Ok(())
    }

    /// Returns the index of the first, or `NONE`.
    fn append_uvs(&self, soup: &mut Soup) -> u32 {
        let ([base, emissive], first) = (&self.geometry.uvs, soup.uvs.len());
        soup.uvs.extend(if base.is_empty() { emissive } else { base });
        if !emissive.is_empty() {
            soup.emissive_uvs.resize(first, Vec2::ZERO);
            soup.emissive_uvs.extend(emissive);
        }
        if soup.uvs.len() == first { NONE } else { first as u32 }
    }

    /// Comes before the positions are appended.
    fn append_colors(&self, soup: &mut Soup, group: usize, instance: &Instance) {
        let (own, first) = (&self.geometry.colors, soup.positions.len());
        if own.is_empty() && instance.color.is_none() {
            return;
        }
        let color =
            |vertex: usize| *own.get(vertex).unwrap_or(&Vec4::ONE) * instance.color.unwrap_or(Vec4::ONE);
        let colors = (0..self.geometry.positions.len()).map(color);
        soup.colors.resize(first, Vec3::ONE);
        soup.colors.extend(colors.clone().map(|color| srgb_color(color.truncate().into()).as_vec3()));
        if soup.groups[group].material.alpha_mode != AlphaMode::Opaque {
            soup.alphas.resize(first, 1.0);
            soup.alphas.extend(colors.map(|color| if color.w < 1.0 { color.w.max(0.0) } else { 1.0 }));
        }
    }
}
