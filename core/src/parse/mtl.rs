//! Wavefront MTL, one statement at a time.

use core::marker::PhantomData;

use super::text::{Cursor, strip_bom};
use super::{Error, Number};

/// A line of an MTL file that affects how a material looks. Values are as written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statement<'a, N> {
    /// `newmtl`: the statements that follow describe this material. The name may be empty.
    NewMaterial(&'a [u8]),
    /// `Kd`.
    Diffuse([N; 3]),
    /// `Ks`.
    Specular([N; 3]),
    /// `Ke`.
    Emissive([N; 3]),
    /// `Ns`.
    Shininess(N),
    /// `d`: 1 is opaque.
    Opacity(N),
    /// `Tr`: 0 is opaque, though some exporters mean the opposite.
    Transparency(N),
    /// `illum`: models 0 and 1 have no highlight.
    Illumination(N),
    /// `map_Kd`.
    DiffuseMap(Map<'a, N>),
    /// `map_d`.
    OpacityMap(Map<'a, N>),
    /// `map_Ke`.
    EmissiveMap(Map<'a, N>),
    /// A map that Fixel does not draw, with a word for its kind, such as "normal" for `norm`.
    OtherMap(&'static str),
}

/// A texture and the options that place it: it is read at `uv * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Map<'a, N> {
    /// The image's path, which may have spaces and backslashes.
    pub file: &'a [u8],
    /// `-o`, for u and v. Where it is `None` it is 0.
    pub offset: [Option<N>; 2],
    /// `-s`, for u and v. Where it is `None` it is 1.
    pub scale: [Option<N>; 2],
    /// `-clamp on`.
    pub clamp: bool,
}

/// The statements of an MTL file in order, without those that [`Statement`] lacks.
///
/// Keywords match in any case. After an error, reading goes on at the next line.
#[derive(Clone, Debug)]
pub struct Reader<'a, N> {
    cursor: Cursor<'a>,
    is_from_blender: bool,
    number: PhantomData<N>,
}

impl<'a, N: Number> Reader<'a, N> {
    /// Starts at the top of `text`.
    pub fn new(text: &'a [u8]) -> Result<Self, Error> {
        // Versions before 2.5 wrote "# Blender3D", and did not work in linear light.
        let is_from_blender = strip_bom(text).trim_ascii_start().starts_with(b"# Blender ");
        Ok(Self { cursor: Cursor::new(text)?, is_from_blender, number: PhantomData })
    }

    /// Whether the file starts with Blender's comment. Its `Kd` and `Ke` are then linear light, and look
    /// far too dark unless they are encoded as sRGB.
    pub fn is_from_blender(&self) -> bool {
        self.is_from_blender
    }

    /// One number stands for a grey. CIE `xyz` and `spectral` colours are errors.
    fn color(&mut self) -> Result<[N; 3], Error> {
        let red = self.cursor.number()?;
        Ok(if self.cursor.at_end() { [red; 3] } else { [red, self.cursor.number()?, self.cursor.number()?] })
    }

    fn opacity(&mut self) -> Result<N, Error> {
        let mut ahead = self.cursor;
        if ahead.word() == b"-halo" {
            self.cursor = ahead;
        }
        self.cursor.number()
    }

    fn map(&mut self) -> Map<'a, N> {
        let mut map = Map { file: &[], offset: [None; 2], scale: [None; 2], clamp: false };
        self.options(&mut map);
        // The name runs up to the end of the line, or to the options that some exporters put last.
        let mut words = self.cursor;
        words.skip_blanks();
        let start = words.rest;
        while !matches!(words.word(), b"" | b"#") {
            map.file = start.get(..start.len() - words.rest.len()).unwrap_or_default();
            self.cursor = words;
            if self.options(&mut map) {
                break;
            }
        }
        map
    }

    /// Takes the options that come next, and tells whether there were any.
    fn options(&mut self, map: &mut Map<'a, N>) -> bool {
        let mut found = false;
        loop {
            let before = self.cursor;
            match self.cursor.word() {
                b"-o" => map.offset = self.up_to_three(),
                b"-s" => map.scale = self.up_to_three(),
                b"-t" | b"-mm" => _ = self.up_to_three(),
                b"-clamp" => map.clamp = self.cursor.word().eq_ignore_ascii_case(b"on"),
                b"-blendu" | b"-blendv" | b"-bm" | b"-boost" | b"-cc" | b"-colorspace" | b"-imfchan"
                | b"-texres" | b"-type" => _ = self.cursor.word(),
                _ => {
                    self.cursor = before;
                    return found;
                }
            }
            found = true;
        }
    }

    /// Takes up to three numbers, and keeps those for u and v.
    fn up_to_three(&mut self) -> [Option<N>; 2] {
        let [u, v, _w] = [(); 3].map(|()| self.cursor.optional_number());
        [u, v]
    }
}

impl<'a, N: Number> Iterator for Reader<'a, N> {
    type Item = Result<Statement<'a, N>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let keyword = self.cursor.keyword()?;
            let mut buffer = [0; b"map_normal".len()];
            let Some(lowercase) = buffer.get_mut(..keyword.len()) else { continue };
            lowercase.iter_mut().zip(keyword).for_each(|(to, byte)| *to = byte.to_ascii_lowercase());
            return Some(match &*lowercase {
                b"newmtl" => Ok(Statement::NewMaterial(self.cursor.name())),
                b"kd" => self.color().map(Statement::Diffuse),
                b"ks" => self.color().map(Statement::Specular),
                b"ke" => self.color().map(Statement::Emissive),
                b"ns" => self.cursor.number().map(Statement::Shininess),
                b"d" => self.opacity().map(Statement::Opacity),
                b"tr" => self.cursor.number().map(Statement::Transparency),
                b"illum" => self.cursor.number().map(Statement::Illumination),
                b"map_kd" => Ok(Statement::DiffuseMap(self.map())),
                b"map_d" => Ok(Statement::OpacityMap(self.map())),
                b"map_ke" => Ok(Statement::EmissiveMap(self.map())),
                b"norm" | b"map_norm" | b"map_normal" | b"map_kn" => Ok(Statement::OtherMap("normal")),
                b"bump" | b"map_bump" => Ok(Statement::OtherMap("bump")),
                b"disp" | b"map_disp" => Ok(Statement::OtherMap("displacement")),
                b"refl" | b"map_refl" => Ok(Statement::OtherMap("reflection")),
                b"map_ka" => Ok(Statement::OtherMap("ambient")),
                b"map_ks" => Ok(Statement::OtherMap("specular")),
                b"map_ns" | b"map_pr" => Ok(Statement::OtherMap("roughness")),
                b"map_pm" => Ok(Statement::OtherMap("metallic")),
                b"map_ps" => Ok(Statement::OtherMap("sheen")),
                b"map_tr" => Ok(Statement::OtherMap("transparency")),
                b"decal" => Ok(Statement::OtherMap("decal")),
                _ => continue,
            });
        }
    }
}
