//! The core's ready-made shapes, as models.

use fixel::asset::DividedShape;
use fixel::math::Vec3;
use glam::{DVec3, Vec2};

use super::soup::{Corner, Group, Smoothing, Soup, Triangle};
use crate::model::Model;

pub(super) fn model(shape: &DividedShape) -> Model {
    let vector = |Vec3 { x, y, z }| DVec3::from([x, y, z].map(|part| part.to_num()));
    let triangle = |indices: [u32; 3]| Triangle {
        corners: indices.map(|index| Corner { position: index, uv: index, normal: index }),
        smoothing: Smoothing::FLAT,
    };
    let soup = Soup {
        positions: shape.vertices().map(|vertex| vector(vertex.position)).collect(),
        normals: shape.vertices().map(|vertex| vector(vertex.normal).as_vec3()).collect(),
        uvs: shape.vertices().map(|vertex| Vec2::from(vertex.uv.map(|part| part.to_num()))).collect(),
        groups: vec![Group { triangles: shape.triangles().map(triangle).collect(), ..Group::default() }],
        ..Soup::default()
    };
    soup.into_model()
}
