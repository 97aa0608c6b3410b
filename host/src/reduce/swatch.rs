//! Finds the faces that take one colour from a texture, and gives them a texture of just those colours.
//!
//! Voxel editors and low-poly kits paint this way. Shrinking such a texture would blend unrelated colours,
//! and a palette for it would be spent on colours that no face shows.

use fixel::scene::Wrap;
use foldhash::HashMap;
use glam::Vec2;

use super::exact_palette;
use crate::model::{Aabb, Image, Part, within_tile};
use crate::topology::area_normal;

/// More colours than this make a picture, which can be averaged.
const MOST_COLORS: usize = 1024;
/// Beside textured faces, a face counts as a swatch only if it covers this many times more of its part than of the texture.
const STRETCH: f64 = 8.0;
/// Swatch faces with less of a part's area than this are taken for bad uvs, and stay textured.
const LEAST_SHARE: f64 = 0.01;
/// In texels, so that a face which is mapped to the very border of its swatch stays inside it.
const SLACK: f32 = 1.0 / 64.0;

/// A part, divided by how its faces use their texture.
pub(crate) struct Swatches {
    /// The faces of one colour each. Their texture coordinates are centres of texels of `image`.
    pub plain: Part,
    pub image: Image,
    /// The other faces, as they were.
    pub textured: Option<Part>,
}

/// `None` if `part` does not use `image` as a swatch.
pub(crate) fn split_swatches(part: &Part, image: &Image, wrap: [Wrap; 2]) -> Option<Swatches> {
    if part.uvs.is_empty() {
        return None;
    }
    let allowance = 4 * image.pixels.len() + 64 * part.triangles.len();
    let mut reader = Reader { image, wrap, known: HashMap::default(), allowance };
    let uvs = |&[a, b, c]: &[u32; 3]| [part.uvs[a as usize], part.uvs[b as usize], part.uvs[c as usize]];
    let corners = |triangle: &[u32; 3]| triangle.map(|at| part.positions[at as usize]);

    let mut colors: Vec<_> =
        part.triangles.iter().map_while(|triangle| reader.color(uvs(triangle))).map(Some).collect();
    if colors.len() < part.triangles.len() {
        let Aabb { low, high } = Aabb::of(part);
        let size = low.distance(high);
        let is_stretched = |triangle: &&[u32; 3]| {
            let ([a, b, c], [p, q, r]) = (uvs(triangle), corners(triangle));
            STRETCH * size * f64::from(a.distance(b) + a.distance(c)) <= p.distance(q) + p.distance(r)
        };
        colors = (part.triangles.iter())
            .map(|triangle| {
                Some(triangle).filter(is_stretched).and_then(|triangle| reader.color(uvs(triangle)))
            })
            .collect();
    }
    let faces = |plain: bool| {
        let faces = part.triangles.iter().zip(&colors);
        faces.filter(move |(_, color)| color.is_some() == plain).map(|(triangle, _)| triangle)
    };
    let area = |plain| faces(plain).map(|triangle| area_normal(corners(triangle)).length()).sum::<f64>();
    if faces(true).next().is_none() || area(true) < LEAST_SHARE * area(false) {
        return None;
    }

    let (mut pixels, indices) = exact_palette(colors.iter().flatten().copied(), MOST_COLORS)?;
    // The fast kernels take sides that are powers of two.
    let count = pixels.len().next_power_of_two();
    let width = 1 << count.ilog2().div_ceil(2);
    pixels.resize(count, pixels[0]);
    let image = Image { width, height: count / width, pixels };
    let center = |texel: u16| {
        let (x, y) = (usize::from(texel) % width, image.height - 1 - usize::from(texel) / width);
        (Vec2::new(x as f32, y as f32) + 0.5) / Vec2::new(width as f32, image.height as f32)
    };
    let plain = extract(part, faces(true).zip(indices.into_iter().map(Some)), center);
    let textured = Some(extract(part, faces(false).map(|triangle| (triangle, None)), center));
    Some(Swatches { plain, image, textured: textured.filter(|part| !part.triangles.is_empty()) })
}

/// A part with only `faces`. One that comes with a texel is mapped to its `center`.
fn extract<'a>(
    part: &Part,
    faces: impl Iterator<Item = (&'a [u32; 3], Option<u16>)>,
    center: impl Fn(u16) -> Vec2,
) -> Part {
    let mut new = part.without_geometry();
    let mut vertices = HashMap::default();
    for (triangle, texel) in faces {
        let triangle = triangle.map(|at| {
            *vertices.entry((at, texel)).or_insert_with(|| {
                let index = new.copy_vertex(part, at);
                new.uvs[index as usize] = texel.map_or(part.uvs[at as usize], &center);
                index
            })
        });
        new.triangles.push(triangle);
    }
    new
}

/// Tells whether a face's texels are all alike.
struct Reader<'a> {
    image: &'a Image,
    wrap: [Wrap; 2],
    /// By the first and last column and row, since many faces share a swatch.
    known: HashMap<[[usize; 2]; 2], bool>,
    /// The texels that may still be compared, which keeps the work linear.
    allowance: usize,
}

impl Reader<'_> {
    /// The colour of the box around `uvs`, if it has only one.
    fn color(&mut self, [a, b, c]: [Vec2; 3]) -> Option<[u8; 4]> {
        let Image { width, height, pixels } = self.image;
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let [left, right] = Self::texels(low.x, high.x, *width, self.wrap[0])?;
        let [top, bottom] = Self::texels(1.0 - high.y, 1.0 - low.y, *height, self.wrap[1])?;
        let first = &pixels[top * width + left..=top * width + right];
        let is_plain = self.known.entry([[left, right], [top, bottom]]).or_insert_with(|| {
            (top..=bottom).all(|y| {
                self.allowance = self.allowance.saturating_sub(first.len());
                let row = &pixels[y * width + left..=y * width + right];
                self.allowance > 0 && row[0] == first[0] && row[1..] == row[..row.len() - 1]
            })
        });
        is_plain.then_some(first[0])
    }

    /// The first and last texel between two coordinates, unless the texture repeats between them.
    fn texels(low: f32, high: f32, side: usize, wrap: Wrap) -> Option<[usize; 2]> {
        let [low, high] = within_tile([low, high], wrap).map(|end| end * side as f32);
        let slack = SLACK.min((high - low) / 2.0);
        let ends = [low + slack, high - slack];
        (wrap == Wrap::Clamp || ends[0] >= 0.0 && ends[1] <= side as f32)
            .then(|| [ends[0].min(ends[1]), ends[1]].map(|end| (end as usize).min(side - 1)))
    }
}
