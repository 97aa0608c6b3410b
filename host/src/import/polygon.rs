//! Cuts concave polygons into triangles.

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::soup::{Corner, Triangle};

/// Buffers that are kept from one polygon to the next.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    corners: Vec<Corner>,
    outline: Vec<DVec2>,
    indices: Vec<u32>,
}

impl Triangulator {
    /// `fan` is a polygon as a triangle fan. Triangulates it again if the fan reaches outside the polygon.
    ///
    /// Triangles that are left over are collapsed to a point, for welding to drop.
    pub fn retriangulate(&mut self, fan: &mut [Triangle], positions: &[DVec3]) {
        let normals = || fan.iter().map(|triangle| triangle.area_normal(positions));
        let Some(normal) = normals().sum::<DVec3>().try_normalize() else { return };
        // A fan covers its polygon exactly unless one of its triangles is wound the other way.
        if normals().all(|each| each.dot(normal) >= 0.0) {
            return;
        }

        self.corners.clear();
        self.corners.extend(&fan[0].corners[..2]);
        self.corners.extend(fan.iter().map(|triangle| triangle.corners[2]));
        // Dropping an axis, unlike a rotation, keeps collinear corners exactly collinear.
        let axis = normal.abs().max_position();
        let origin = positions[self.corners[0].position as usize];
        self.outline.clear();
        self.outline.extend(self.corners.iter().map(|corner| {
            let point = positions[corner.position as usize] - origin;
            DVec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3] * normal[axis].signum())
        }));
        self.earcut.earcut(self.outline.iter().map(DVec2::to_array), &[], &mut self.indices);

        // An outline that crosses itself has no inside to find, so it stays a fan.
        let cut = self.indices.as_chunks::<3>().0;
        if cut.is_empty() || cut.len() > fan.len() || self.earcut.last_deviation() > 0.01 {
            return;
        }
        for (number, triangle) in fan.iter_mut().enumerate() {
            let mut indices = cut.get(number).copied().unwrap_or_default().map(|index| index as usize);
            let [a, b, c] = indices.map(|index| self.outline[index]);
            if (b - a).perp_dot(c - a) < 0.0 {
                indices.reverse();
            }
            triangle.corners = indices.map(|index| self.corners[index]);
        }
    }
}
