//! Gathers the statements of an OBJ file.

use std::ops::Range;
use std::path::Path;

use fixel::parse::ErrorKind;
use fixel::parse::obj::{Corners, Reader, Statement};
use foldhash::HashMap;
use glam::{DVec2, DVec3, Vec3};

use super::color::color_scale;
use super::dropped::Dropped;
use super::mtl::Materials;
use super::obj_objects::Objects;
use super::polygon::Triangulator;
use super::soup::{Corner, Group, NONE, Smoothing, Soup, Triangle};
use super::{Importer, check_triangle_count, parse_error};
use crate::{Error, Result};

#[derive(Default)]
struct Gatherer<'a> {
    soup: Soup,
    /// The name of each group's material.
    names: Vec<&'a [u8]>,
    group_of_name: HashMap<&'a [u8], usize>,
    libraries: Vec<&'a [u8]>,
    /// The material in force, and its group once it has a face.
    material: (&'a [u8], Option<usize>),
    smoothing: Smoothing,
    objects: Objects<'a>,
    /// The group and triangles of each face with over three corners. They stay fans until the end,
    /// because a face may come before its vertices.
    polygons: Vec<(usize, Range<usize>)>,
    /// The line of each vertex that is not finite.
    undefined: HashMap<u32, u32>,
    polypaint: Vec<Vec3>,
    triangle_count: usize,
    line_count: usize,
    has_surfaces: bool,
}

pub(super) fn read(importer: &mut Importer, path: &Path, dropped: &mut Dropped) -> Result<Soup> {
    let text = importer.read_text(path)?;
    let mut gatherer = Gatherer::default();
    let mut reader = Reader::new(&text).map_err(|error| parse_error(path, error))?;
    while gatherer.take(&mut reader).map_err(|error| parse_error(path, error))? {
        check_triangle_count(gatherer.triangle_count + gatherer.line_count)?;
    }
    if let Some(line) = gatherer.undefined_line_in_use() {
        return Err(Error::at_line(path, line as usize, ErrorKind::NotFinite));
    }
    if gatherer.has_surfaces {
        if gatherer.triangle_count == 0 {
            return Err(Error::in_file(path, "free-form surfaces are not drawn; export them as polygons"));
        }
        dropped.add("free-form surfaces (export them as polygons)");
    }
    gatherer.finish_colors();

    let Gatherer { mut soup, names, libraries, polygons, objects, undefined, .. } = gatherer;
    let mut triangulator = Triangulator::default();
    for (group, fan) in polygons {
        triangulator.retriangulate(&mut soup.groups[group].triangles[fan], &soup.positions);
    }
    objects.rig(&mut soup, |position| undefined.contains_key(&position));
    // Scanners write NaN where they measured nothing. Lines and points there are skipped.
    for group in &mut soup.groups {
        group.lines.retain(|ends| !ends.iter().any(|end| undefined.contains_key(end)));
    }
    let mut materials = Materials::load(importer, path, &libraries)?;
    for (name, group) in names.iter().zip(&mut soup.groups) {
        materials.assign(name, group, dropped)?;
    }
    Ok(soup)
}

impl<'a> Gatherer<'a> {
    /// Takes one statement, and tells whether there was one.
    #[inline(always)]
    fn take(&mut self, reader: &mut Reader<'a>) -> std::result::Result<bool, fixel::parse::Error> {
        let Some(statement) = reader.statement()? else { return Ok(false) };
        let soup = &mut self.soup;
        match statement {
            Statement::Vertex { position, color } => {
                if let Some(color) = color {
                    soup.colors.resize(soup.positions.len(), Vec3::NAN);
                    soup.colors.push(DVec3::from_array(color).as_vec3());
                }
                soup.positions.push(position.into());
            }
            Statement::UndefinedVertex => {
                self.undefined.insert(soup.positions.len() as u32, reader.line());
                soup.positions.push(DVec3::ZERO);
            }
            Statement::Uv(uv) => soup.uvs.push(DVec2::from_array(uv).as_vec2()),
            Statement::Normal(normal) => soup.normals.push(DVec3::from_array(normal).as_vec3()),
            Statement::Face(corners) => self.face(corners)?,
            Statement::Line(corners) => self.lines(corners, true)?,
            Statement::Points(corners) => self.lines(corners, false)?,
            Statement::Surface => self.has_surfaces = true,
            Statement::Smoothing(0) => self.smoothing = Smoothing::FLAT,
            Statement::Smoothing(group) => self.smoothing = Smoothing::group(group),
            Statement::UseMaterial(name) => self.material = (name, None),
            Statement::Object(name) => (self.objects.current, self.material.1) = (name, None),
            Statement::MaterialLibrary(names) => self.libraries.push(names),
            Statement::Polypaint(colors) => {
                self.polypaint.extend(colors.map(|rgb| Vec3::from_array(rgb.map(f32::from)) / 255.0));
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn face(&mut self, corners: Corners<'_, 'a>) -> std::result::Result<(), fixel::parse::Error> {
        let group = self.material.1.unwrap_or_else(|| self.enter_group());
        let triangles = &mut self.soup.groups[group].triangles;
        let start = triangles.len();
        let (mut first, mut previous) = (Corner::at(0), Corner::at(0));
        for (number, corner) in corners.enumerate() {
            let corner = corner?;
            let (uv, normal) = (corner.uv.unwrap_or(NONE), corner.normal.unwrap_or(NONE));
            let corner = Corner { position: corner.position, uv, normal };
            match number {
                0 => first = corner,
                1 => {}
                _ => {
                    triangles.push(Triangle { corners: [first, previous, corner], smoothing: self.smoothing })
                }
            }
            previous = corner;
        }
        let fan = start..triangles.len();
        self.triangle_count += fan.len();
        if fan.len() > 1 {
            self.polygons.push((group, fan));
        }
        Ok(())
    }

    /// Lines from each corner to the next if they are `joined`, and otherwise a point at each.
    fn lines(
        &mut self,
        corners: Corners<'_, 'a>,
        joined: bool,
    ) -> std::result::Result<(), fixel::parse::Error> {
        let (group, mut previous) = (self.material.1.unwrap_or_else(|| self.enter_group()), None);
        for corner in corners {
            let to = corner?.position;
            if let Some(from) = if joined { previous.replace(to) } else { Some(to) } {
                self.soup.groups[group].lines.push([from, to]);
                self.line_count += 1;
            }
        }
        Ok(())
    }

    fn enter_group(&mut self) -> usize {
        let name = self.material.0;
        let group = *self.group_of_name.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.soup.groups.push(Group::default());
            self.names.len() - 1
        });
        self.material.1 = Some(group);
        self.objects.enter(&self.soup, group);
        group
    }

    fn undefined_line_in_use(&self) -> Option<u32> {
        if self.undefined.is_empty() {
            return None;
        }
        let corners = self.soup.triangles().flat_map(|triangle| triangle.corners);
        corners.filter_map(|corner| self.undefined.get(&corner.position).copied()).next()
    }

    /// Brings colours to 0..1, and makes vertices without one white.
    fn finish_colors(&mut self) {
        let colors = &mut self.soup.colors;
        let given = colors.iter().filter(|color| !color.is_nan());
        let largest = given.map(|color| color.max_element()).fold(0.0, f32::max);
        // All black is how some exporters write "no colour".
        if largest == 0.0 {
            *colors = std::mem::take(&mut self.polypaint);
        }
        if !colors.is_empty() {
            let scale = color_scale(largest.into()) as f32;
            colors.resize(self.soup.positions.len(), Vec3::NAN);
            for color in colors {
                *color =
                    if color.is_nan() { Vec3::ONE } else { (*color * scale).clamp(Vec3::ZERO, Vec3::ONE) };
            }
        }
    }
}
