//! Triangles as files give them, with an index per attribute, and how they become a [`Model`].

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine2, DAffine3, DVec3, Vec2, Vec3};

use super::dropped::Dropped;
use super::emission::{self, Emission};
use super::normals;
use crate::model::{Material, Model, Part, Rig};
use crate::topology::{area_normal, first_at_each_position};

/// The index of an attribute that a corner lacks. Any other index past the end means the same.
pub(crate) const NONE: u32 = u32::MAX;

/// What every model reader produces.
#[derive(Default)]
pub(crate) struct Soup {
    pub positions: Vec<DVec3>,
    /// One per position, or empty.
    pub colors: Vec<Vec3>,
    /// One per position, or empty.
    pub alphas: Vec<f32>,
    /// One per position if there is a rig.
    pub bindings: Vec<u32>,
    pub rig: Option<Arc<Rig>>,
    pub uvs: Vec<Vec2>,
    /// For emissive textures that have coordinates of their own. They are indexed like `uvs`.
    pub emissive_uvs: Vec<Vec2>,
    /// Of any length. Those without a direction are replaced.
    pub normals: Vec<Vec3>,
    pub groups: Vec<Group>,
    /// A level has nothing but these: each of its meshes, and where that is placed.
    pub pieces: Vec<(Soup, Arc<[DAffine3]>)>,
}

/// The triangles of one material.
#[derive(Default)]
pub(crate) struct Group {
    pub material: Material,
    pub uv_transform: Affine2,
    pub emission: Option<Emission>,
    pub triangles: Vec<Triangle>,
    /// The positions at the ends of each line. A point has the same one twice.
    pub lines: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub corners: [Corner; 3],
    pub smoothing: Smoothing,
}

/// Indices into a [`Soup`]. `position` is always in range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Corner {
    pub position: u32,
    pub uv: u32,
    pub normal: u32,
}

/// Which neighbours a triangle shares normals with, where the file gives it none.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Smoothing(u32);

impl Smoothing {
    /// Those that it meets at a shallow angle. The default.
    pub const BY_ANGLE: Self = Self(0);
    /// None.
    pub const FLAT: Self = Self(1);

    /// Those in the same group, from 1.
    pub fn group(number: u32) -> Self {
        Self(number.saturating_add(1))
    }
}

impl Corner {
    /// A corner with a position only.
    pub fn at(position: u32) -> Self {
        Self { position, uv: NONE, normal: NONE }
    }
}

impl Triangle {
    /// The face normal, with a length of twice the area.
    #[inline(always)]
    pub fn area_normal(&self, positions: &[DVec3]) -> DVec3 {
        area_normal(self.look_up(positions))
    }

    /// Each corner's entry in a table by position.
    #[inline(always)]
    pub fn look_up<T: Copy>(&self, table: &[T]) -> [T; 3] {
        let [a, b, c] = &self.corners;
        [table[a.position as usize], table[b.position as usize], table[c.position as usize]]
    }
}

impl Soup {
    pub fn triangles(&self) -> impl Iterator<Item = &Triangle> + Clone {
        self.groups.iter().flat_map(|group| &group.triangles)
    }

    /// A part for the lines and points of each material that has some.
    fn take_lines(&mut self) -> Vec<Part> {
        let part = |group: &mut Group| {
            let material = group.material.clone();
            let (mut part, mut vertices) =
                (Part { material, is_lines: true, ..Part::default() }, HashMap::default());
            for ends in std::mem::take(&mut group.lines) {
                let [from, to] = ends.map(|end| {
                    *vertices.entry(end).or_insert_with(|| {
                        part.positions.push(self.positions[end as usize]);
                        part.normals.push(Vec3::Y);
                        part.colors.extend(self.colors.get(end as usize));
                        part.bindings.extend(self.bindings.get(end as usize));
                        part.positions.len() as u32 - 1
                    })
                });
                part.triangles.push([from, to, to]);
            }
            part
        };
        self.groups.iter_mut().filter(|group| !group.lines.is_empty()).map(part).collect()
    }

    /// Drops collapsed triangles, fills in missing normals and welds equal vertices. Parts of lines and
    /// points come after those of faces.
    pub fn into_model(self) -> Model {
        self.into_model_noting(&mut Dropped::default())
    }

    /// As [`into_model`](Self::into_model), and tells `dropped` what emissive textures lose.
    pub(super) fn into_model_noting(mut self, dropped: &mut Dropped) -> Model {
        if !self.pieces.is_empty() {
            let parts = self.pieces.into_iter().flat_map(|(soup, placements)| {
                let parts = soup.into_model_noting(dropped).parts.into_iter();
                parts.map(move |part| Part { placements: Some(placements.clone()), ..part })
            });
            return Model::new(parts.collect());
        }
        let lines = self.take_lines();
        let places = first_at_each_position(&self.positions);
        for group in &mut self.groups {
            group.triangles.retain(|triangle| {
                let [a, b, c] = triangle.look_up(&places);
                a != b && b != c && c != a
            });
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        normals::fill_in(&mut self, &places);
        // After the normals, because this can draw a triangle twice.
        emission::bake(&mut self, dropped);

        let groups = std::mem::take(&mut self.groups).into_iter().filter(|group| !group.triangles.is_empty());
        let mut welder = Welder { soup: &self, places: &places, first: vec![NONE; places.len()] };
        Model { parts: groups.map(|group| welder.weld(group)).chain(lines).collect(), rig: self.rig.clone() }
    }

    /// A corner's attributes, in a form that can be compared and hashed.
    fn attribute_bits(&self, corner: Corner) -> ([u32; 9], Option<u32>) {
        let (uv, normal) = (self.uv(corner), self.normals[corner.normal as usize]);
        let color = self.colors.get(corner.position as usize).unwrap_or(&Vec3::ONE);
        let alpha = *self.alphas.get(corner.position as usize).unwrap_or(&1.0);
        // Adding zero turns -0 into 0.
        let bits = [uv.x, uv.y, normal.x, normal.y, normal.z, color.x, color.y, color.z, alpha]
            .map(|value| (value + 0.0).to_bits());
        (bits, self.bindings.get(corner.position as usize).copied())
    }

    fn uv(&self, corner: Corner) -> Vec2 {
        self.uvs.get(corner.uv as usize).copied().unwrap_or_default()
    }
}

struct Welder<'a> {
    soup: &'a Soup,
    /// For each position, the first one that equals it.
    places: &'a [u32],
    /// The first vertex at each place in the current part. Most corners match it, which saves hashing.
    first: Vec<u32>,
}

impl Welder<'_> {
    fn weld(&mut self, group: Group) -> Part {
        let soup = self.soup;
        let mut vertices: Vec<Corner> = Vec::new();
        let mut others: HashMap<_, u32> = HashMap::default();
        let mut vertex_of = |corner: Corner| {
            let place = self.places[corner.position as usize];
            let first = &mut self.first[place as usize];
            let slot = match vertices.get(*first as usize) {
                None => first,
                Some(&known) if known == corner => return *first,
                Some(&known) => match soup.attribute_bits(corner) {
                    bits if bits == soup.attribute_bits(known) => return *first,
                    bits => others.entry((place, bits)).or_insert(NONE),
                },
            };
            if *slot == NONE {
                *slot = vertices.len() as u32;
                vertices.push(corner);
            }
            *slot
        };
        let mut triangles = vec![[0; 3]; group.triangles.len()];
        for (indices, triangle) in triangles.iter_mut().zip(group.triangles) {
            for (index, corner) in indices.iter_mut().zip(triangle.corners) {
                *index = vertex_of(corner);
            }
        }
        for corner in &vertices {
            self.first[self.places[corner.position as usize] as usize] = NONE;
        }

        let mut part = Part {
            material: group.material,
            positions: vertices.iter().map(|corner| soup.positions[corner.position as usize]).collect(),
            normals: vertices.iter().map(|corner| soup.normals[corner.normal as usize]).collect(),
            bindings: vertices
                .iter()
                .filter_map(|corner| soup.bindings.get(corner.position as usize))
                .copied()
                .collect(),
            triangles,
            ..Part::default()
        };
        if vertices.iter().any(|corner| (corner.uv as usize) < soup.uvs.len()) {
            let uvs = vertices.iter().map(|&corner| group.uv_transform.transform_point2(soup.uv(corner)));
            part.uvs = uvs.map(|uv| if uv.is_finite() { uv } else { Vec2::ZERO }).collect();
        }
        let alphas = vertices.iter().filter_map(|corner| soup.alphas.get(corner.position as usize));
        if alphas.clone().any(|&alpha| alpha != 1.0) {
            part.alphas = alphas.copied().collect();
        }
        let colors = vertices.iter().filter_map(|corner| soup.colors.get(corner.position as usize));
        if colors.clone().any(|&color| color != Vec3::ONE) {
            part.colors = colors.copied().collect();
        }
        part
    }
}
