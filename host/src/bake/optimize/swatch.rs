//! Tells whether a face's texture could be replaced by colours at its corners.
//!
//! Low-poly kits and voxel editors map each face to a swatch: one colour, or an even gradient.

use fixel::scene::{Filter, Wrap};
use foldhash::HashMap;
use glam::{Vec2, Vec3};

use crate::model::{Image, texel_index, within_tile};
use crate::world::Surface;

/// In texels. A face that is mapped to the very border of its swatch counts as inside it.
const SLACK: f32 = 1.0 / 64.0;

/// The first and last column, and the first and last row.
type Texels = [[usize; 2]; 2];

/// Reads a surface's texture. Colours are in levels of 255.
pub(super) struct Swatches<'a> {
    image: &'a Image,
    wrap: [Wrap; 2],
    filter: Filter,
    /// The error of each rectangle that was looked at, since many faces share a swatch.
    known: HashMap<Texels, f32>,
    /// The texels that may still be read, which keeps the work linear in the input's size.
    allowance: usize,
}

impl<'a> Swatches<'a> {
    pub fn new(image: &'a Image, surface: &Surface, faces: usize) -> Self {
        let allowance = 8 * image.pixels.len() + 256 * faces;
        Self { image, wrap: surface.wrap, filter: surface.filter, known: HashMap::default(), allowance }
    }

    /// The filtered colour at `uv`.
    pub fn color(&self, uv: Vec2) -> Vec3 {
        let Image { width, height, .. } = *self.image;
        let wrapped = |at: f32, side: usize, axis: usize| texel_index(at as i64, side, self.wrap[axis]);
        let texel = |at: Vec2| self.texel(wrapped(at.x, width, 0), wrapped(at.y, height, 1));
        let at = uv * Vec2::new(width as f32, height as f32);
        if self.filter == Filter::Nearest {
            return texel(at.floor());
        }
        let first = (at - 0.5).floor();
        let share = at - 0.5 - first;
        let along_row = |start: Vec2| texel(start).lerp(texel(start + Vec2::X), share.x);
        along_row(first).lerp(along_row(first + Vec2::Y), share.y)
    }

    /// The colours at a face's corners, and how far interpolating them can be from the texture. `None` if the face
    /// has alpha, crosses the texture's edge, or would be off by more than `most`.
    pub fn corners(&mut self, uvs: [Vec2; 3], most: f32) -> Option<([Vec3; 3], f32)> {
        let [a, b, c] = uvs;
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let texels = [
            self.texels(low.x, high.x, self.image.width, self.wrap[0])?,
            self.texels(low.y, high.y, self.image.height, self.wrap[1])?,
        ];
        let error = match self.known.get(&texels) {
            Some(&error) => error,
            None => {
                let error = self.error(texels, most).unwrap_or(f32::INFINITY);
                *self.known.entry(texels).or_insert(error)
            }
        };
        // The same slack as in `texels`, so that no corner takes the colour of the next swatch.
        let slack =
            (SLACK / Vec2::new(self.image.width as f32, self.image.height as f32)).min((high - low) / 2.0);
        let inside = |uv: Vec2| uv.max(low + slack).min(high - slack);
        let color = |uv| self.color(if self.filter == Filter::Nearest { inside(uv) } else { uv });
        (error <= most).then(|| (uvs.map(color), error))
    }

    /// The colour of a face whose texels all have it, within `most`. Its neighbours' texels do not count, though the
    /// filter blends them in along its edges. `None` if it has alpha or crosses the texture's edge.
    pub fn plain(&mut self, uvs: [Vec2; 3], most: f32) -> Option<Vec3> {
        let Image { width, height, .. } = *self.image;
        let (size, middle) = (Vec2::new(width as f32, height as f32), (uvs[0] + uvs[1] + uvs[2]) / 3.0);
        let corners @ [a, b, c] = uvs.map(|uv| (uv - middle.floor()) * size);
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let is_mirrored = self.wrap != [Wrap::Repeat; 2] && middle.floor() != Vec2::ZERO;
        if is_mirrored || !(low.cmpge(Vec2::splat(-SLACK)).all() && high.cmple(size + SLACK).all()) {
            return None;
        }
        let (winding, center) = ((b - a).perp_dot(c - a).signum(), ((a + b + c) / 3.0).min(size - 1.0));
        // A painted edge is often anti-aliased, so the texels that one runs through are left out.
        let is_inside = |at: Vec2| {
            (0..3)
                .map(|i| (corners[i], corners[(i + 1) % 3]))
                .all(|(from, to)| (to - from).perp_dot(at - from) * winding > 0.75 * from.distance(to))
        };
        let (column, row) = (center.x as usize, center.y as usize);
        let color = Some(self.texel(column, row)).filter(|_| self.pixel(column, row)[3] == 255)?;
        for row in low.y as usize..(high.y.ceil() as usize).min(height) {
            for column in low.x as usize..(high.x.ceil() as usize).min(width) {
                self.allowance = self.allowance.checked_sub(1)?;
                let differs = (self.texel(column, row) - color).abs().max_element() > most;
                if (differs || self.pixel(column, row)[3] != 255)
                    && is_inside(Vec2::new(column as f32, row as f32) + 0.5)
                {
                    return None;
                }
            }
        }
        Some(color)
    }

    /// Rows count from the bottom, as v does.
    fn pixel(&self, column: usize, row: usize) -> [u8; 4] {
        self.image.pixels[(self.image.height - 1 - row) * self.image.width + column]
    }

    fn texel(&self, column: usize, row: usize) -> Vec3 {
        let [red, green, blue, _] = self.pixel(column, row);
        Vec3::new(red.into(), green.into(), blue.into())
    }

    /// The first and last texel that the filter reads between two coordinates, unless the texture repeats there.
    fn texels(&self, low: f32, high: f32, side: usize, wrap: Wrap) -> Option<[usize; 2]> {
        let [low, high] = within_tile([low, high], wrap);
        let reach = if self.filter == Filter::Nearest || side == 1 { 0.0 } else { 0.5 };
        let [low, high] = [low * side as f32 - reach, high * side as f32 + reach];
        let slack = SLACK.min((high - low) / 2.0);
        let ends = [low + slack, high - slack];
        (wrap == Wrap::Clamp || ends[0] >= 0.0 && ends[1] <= side as f32)
            .then(|| [ends[0].min(ends[1]), ends[1]].map(|end| (end as usize).min(side - 1)))
    }

    /// The spread of the texels around a linear gradient, which bounds the error of interpolating any three of them.
    /// `None` once that passes `most`.
    fn error(&mut self, [[left, right], [bottom, top]]: Texels, most: f32) -> Option<f32> {
        let first = self.texel(left, bottom);
        let across = (self.texel(right, bottom) - first) / (right - left).max(1) as f32;
        let up = (self.texel(left, top) - first) / (top - bottom).max(1) as f32;
        // The gradient goes in steps under the nearest filter. Past a clamped edge, it stops.
        let reaches_edge = |low: usize, high: usize, side: usize| low == 0 || high == side - 1;
        let is_clamped = |axis: usize, slope: Vec3, at_edge: bool| {
            self.wrap[axis] == Wrap::Clamp && at_edge && slope != Vec3::ZERO
        };
        let steps = if self.filter == Filter::Nearest { across.abs() + up.abs() } else { Vec3::ZERO };
        let clamped = is_clamped(0, across, reaches_edge(left, right, self.image.width))
            || is_clamped(1, up, reaches_edge(bottom, top, self.image.height));
        let (mut least, mut greatest) = (Vec3::ZERO, Vec3::ZERO);
        for row in bottom..=top {
            for column in left..=right {
                self.allowance = self.allowance.checked_sub(1)?;
                let due = first + across * (column - left) as f32 + up * (row - bottom) as f32;
                let off = self.texel(column, row) - due;
                (least, greatest) = (least.min(off), greatest.max(off));
                if clamped || self.pixel(column, row)[3] != 255 || (greatest - least).max_element() > most {
                    return None;
                }
            }
        }
        Some((greatest - least + steps).max_element())
    }
}
