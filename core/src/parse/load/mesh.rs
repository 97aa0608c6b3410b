//! From OBJ statements to the vertices and triangles that a [`MeshBuilder`] takes.
//!
//! The file is read three times: to count, to gather attributes, and to assemble faces, which may
//! name attributes that come after them.

use core::cell::Cell;

use super::whole_file;
use crate::Precision;
use crate::asset::{Mesh, MeshBuilder, Vertex};
use crate::error::Value;
use crate::math::scaled::Vector;
use crate::math::wide::dot_wide;
use crate::math::{Fx, Ints, each};
use crate::parse::obj::{Corner, Reader, Statement};
use crate::parse::{Error, ErrorKind};

const MOST_CORNERS: usize = 128;
const WHITE: i32 = 0xFF_FFFF;
/// In place of a colour: the position is a NaN or an infinity.
const UNDEFINED: i32 = -1;

/// A [`Vertex`] as words: position, normal, texture coordinate, then colour.
type VertexWords = [i32; 9];

/// Which statements make the mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Elements {
    /// `f`.
    Faces,
    /// `l` and `p`.
    Lines,
}

/// What the first pass counts.
#[derive(Default)]
struct Totals {
    /// Of `v`, `vt` and `vn`.
    attributes: [usize; 3],
    triangles: usize,
    brightest: Fx,
}

/// The file's `v`, each with its colour, then its `vt` and `vn`.
struct Attributes<'a>([&'a [[i32; 4]]; 3]);

/// A growing list in the caller's storage.
struct List<'a, T> {
    room: &'a mut [T],
    len: usize,
}

/// Builds the mesh at the start of `words`, and returns its length.
#[inline(never)]
pub(super) fn build<P: Precision>(obj: &[u8], elements: Elements, words: &mut [u32]) -> Result<usize, Error> {
    let (totals, full) = (Totals::of(obj, elements)?, whole_file(ErrorKind::StorageFull));
    if totals.triangles == 0 {
        return Err(whole_file(ErrorKind::NoFaces));
    }
    let mut rest = &mut *words;
    let triangles = rest.split_off_mut(..totals.triangles.saturating_mul(3)).ok_or(full)?;
    let attribute_words = totals.attributes.iter().fold(0, |sum: usize, &count| sum.saturating_add(count));
    let vertex_words = rest.len().checked_sub(attribute_words.saturating_mul(4)).ok_or(full)?;
    let (vertices, attributes) = rest.split_at_mut_checked(vertex_words).ok_or(full)?;
    let (mut triangles, mut vertices) = (List::new(triangles.as_chunks_mut().0), List::new(rows(vertices)));
    let attributes = Attributes::gather(obj, &totals, rows(attributes))?;
    match elements {
        Elements::Faces => attributes.assemble(obj, &mut vertices, &mut triangles),
        Elements::Lines => attributes.assemble_lines(obj, &mut vertices, &mut triangles),
    }?;
    if triangles.len == 0 {
        return Err(whole_file(ErrorKind::NoFaces));
    }

    // The mesh is built over the attributes, then moved down over the rest.
    let (vertices, room) = (vertices.len * size_of::<VertexWords>() / 4, &mut *rest);
    let (vertex_words, output) = room.split_at_mut_checked(vertices).ok_or(full)?;
    let builder = MeshBuilder::new(
        bytemuck::must_cast_slice::<VertexWords, Vertex>(rows(vertex_words)),
        triangles.items(),
    );
    let len = builder.build::<P>(output).map(|mesh| mesh.words().len()).map_err(|error| match error {
        crate::Error::OutOfRange(Value::TextureCoordinate) => whole_file(ErrorKind::NumberTooLarge),
        _ => full,
    })?;
    let cells = Cell::from_mut(words).as_slice_of_cells();
    let built = cells.iter().skip(totals.triangles * 3 + vertices).take(len);
    cells.iter().zip(built).for_each(|(to, from)| to.set(from.get()));
    Ok(len)
}

fn rows<const N: usize>(words: &mut [u32]) -> &mut [[i32; N]] {
    bytemuck::must_cast_slice_mut(words).as_chunks_mut().0
}

impl<'a, T> List<'a, T> {
    fn new(room: &'a mut [T]) -> Self {
        Self { room, len: 0 }
    }

    fn items(&self) -> &[T] {
        self.room.get(..self.len).unwrap_or_default()
    }

    fn push(&mut self, item: T) -> Result<u32, ErrorKind> {
        *self.room.get_mut(self.len).ok_or(ErrorKind::StorageFull)? = item;
        self.len += 1;
        Ok(self.len as u32 - 1)
    }
}

impl List<'_, VertexWords> {
    /// Vertices are only shared within a meshlet, so a short look back finds those that matter.
    fn weld(&mut self, vertex: VertexWords) -> Result<u32, ErrorKind> {
        let mut recent = self.items().iter().enumerate().rev().take(Mesh::MESHLET_VERTICES);
        match recent.find(|(_, known)| **known == vertex) {
            Some((index, _)) => Ok(index as u32),
            None => self.push(vertex),
        }
    }
}

/// Calls `visit` with each statement, and gives its faults the statement's line.
fn read(
    obj: &[u8],
    visit: &mut dyn FnMut(Statement<'_, '_, Fx>) -> Result<(), ErrorKind>,
) -> Result<(), Error> {
    let mut reader = Reader::new(obj)?;
    while let Some(statement) = reader.statement()? {
        visit(statement).map_err(|kind| Error { line: reader.line(), kind })?;
    }
    Ok(())
}

impl Totals {
    fn of(obj: &[u8], elements: Elements) -> Result<Self, Error> {
        let (mut totals, faces) = (Self::default(), elements == Elements::Faces);
        read(obj, &mut |statement| {
            match statement {
                Statement::Vertex { color, .. } => {
                    totals.brightest = color.into_iter().flatten().fold(totals.brightest, Fx::max);
                    totals.attributes[0] += 1;
                }
                Statement::UndefinedVertex => totals.attributes[0] += 1,
                Statement::Uv(_) => totals.attributes[1] += 1,
                Statement::Normal(_) => totals.attributes[2] += 1,
                Statement::Face(corners) if faces => totals.triangles += corners.skip(2).count(),
                Statement::Line(corners) if !faces => totals.triangles += corners.skip(1).count(),
                Statement::Points(corners) if !faces => totals.triangles += corners.count(),
                _ => {}
            }
            Ok(())
        })?;
        Ok(totals)
    }

    /// As on the host: colours are 0..255 if any is above 16, and all black means none.
    fn color(&self, color: Option<[Fx; 3]>) -> i32 {
        let Some(color) = color.filter(|_| self.brightest > 0) else { return WHITE };
        let factor = if self.brightest > 16 { 1 } else { 255 };
        let level = |channel: Fx| {
            ((channel.to_bits().clamp(0, 1 << 16 << 8) as u32 * factor + 0x8000) >> 16).min(255)
        };
        color.iter().rev().fold(0, |all, &channel| all << 8 | level(channel) as i32)
    }
}

impl<'a> Attributes<'a> {
    fn gather(obj: &[u8], totals: &Totals, mut room: &'a mut [[i32; 4]]) -> Result<Self, Error> {
        let mut lists =
            totals.attributes.map(|count| List::new(room.split_off_mut(..count).unwrap_or_default()));
        read(obj, &mut |statement| {
            let row = |[x, y, z]: [Fx; 3], last| [x.to_bits(), y.to_bits(), z.to_bits(), last];
            match statement {
                Statement::Vertex { position, color } => lists[0].push(row(position, totals.color(color))),
                Statement::UndefinedVertex => lists[0].push([UNDEFINED; 4]),
                Statement::Uv([u, v]) => lists[1].push(row([u, v, Fx::ZERO], 0)),
                Statement::Normal(normal) => lists[2].push(row(normal, 0)),
                _ => Ok(0),
            }
            .map(drop)
        })?;
        Ok(Self(lists.map(|list| &*list.room)))
    }

    /// An attribute that the file lacks is zero.
    fn get(&self, kind: usize, index: Option<u32>) -> [i32; 4] {
        index.and_then(|index| self.0.get(kind)?.get(index as usize)).copied().unwrap_or_default()
    }

    fn assemble(
        &self,
        obj: &[u8],
        vertices: &mut List<'_, VertexWords>,
        triangles: &mut List<'_, [u32; 3]>,
    ) -> Result<(), Error> {
        read(obj, &mut |statement| {
            let Statement::Face(corners) = statement else { return Ok(()) };
            let mut face = heapless::Vec::<[u32; 3], MOST_CORNERS>::new();
            for corner in corners {
                let Corner { position, uv, normal } = corner.map_err(|error| error.kind)?;
                let indices = [position, uv.unwrap_or(u32::MAX), normal.unwrap_or(u32::MAX)];
                face.push(indices).map_err(|_| ErrorKind::ComplexFace)?;
            }
            if face.iter().any(|corner| self.get(0, Some(corner[0]))[3] == UNDEFINED) {
                return Err(ErrorKind::NotFinite);
            }
            if face.len() < 3 {
                return Ok(());
            }
            let (apex, face_normal) = self.fan(&face).ok_or(ErrorKind::ComplexFace)?;
            let (mut first, mut previous) = (0, 0);
            for (number, corner) in face.iter().cycle().skip(apex).take(face.len()).enumerate() {
                let [[x, y, z, color], [u, v, ..], [a, b, c, _]] =
                    each!(|kind| self.get(kind, Some(corner[kind])));
                // A mesh with no normals at all is lit face by face, and takes less room.
                let [a, b, c] =
                    if [a, b, c] == [0; 3] && !self.0[2].is_empty() { face_normal } else { [a, b, c] };
                let index = vertices.weld([x, y, z, a, b, c, u, v, color])?;
                match number {
                    0 => first = index,
                    1 => {}
                    _ => _ = triangles.push([first, previous, index])?,
                }
                previous = index;
            }
            Ok(())
        })
    }

    /// A line is the triangle `[a, b, b]`, and a point `[a, a, a]`.
    fn assemble_lines(
        &self,
        obj: &[u8],
        vertices: &mut List<'_, VertexWords>,
        triangles: &mut List<'_, [u32; 3]>,
    ) -> Result<(), Error> {
        read(obj, &mut |statement| {
            let joined = matches!(statement, Statement::Line(_));
            let (Statement::Line(corners) | Statement::Points(corners)) = statement else { return Ok(()) };
            let mut previous = None;
            for corner in corners {
                let [x, y, z, color] = self.get(0, Some(corner.map_err(|error| error.kind)?.position));
                // Scanners write NaN where they measured nothing. Lines and points there are skipped.
                let end = (color != UNDEFINED)
                    .then(|| vertices.weld([x, y, z, 0, 0, 0, 0, 0, color]))
                    .transpose()?;
                if let Some((from, to)) = if joined { previous } else { end }.zip(end) {
                    triangles.push([from, to, to])?;
                }
                previous = end;
            }
            Ok(())
        })
    }

    /// A corner from which a fan of triangles covers the face without folding over, and its normal.
    fn fan(&self, face: &[[u32; 3]]) -> Option<(usize, Ints)> {
        let areas = |apex: usize| {
            let mut points = face.iter().cycle().skip(apex).take(face.len()).map(|corner| {
                let [x, y, z, _] = self.get(0, Some(corner[0]));
                Vector::new([x, y, z], 0)
            });
            let back = points.next().unwrap_or(Vector::new([0; 3], 0)).negated();
            let spokes = points.map(move |point| point.plus(&back));
            spokes.clone().zip(spokes.skip(1)).map(|(first, second)| first.cross(&second))
        };
        let whole = areas(0).reduce(|sum, area| sum.plus(&area))?;
        // With collinear corners, rounding can give a triangle either winding.
        let folds =
            |area: Vector| area.exponent + 8 > whole.exponent && dot_wide(area.entries, whole.entries) < 0;
        (0..face.len()).find(|&apex| !areas(apex).any(folds)).map(|apex| (apex, whole.entries))
    }
}
