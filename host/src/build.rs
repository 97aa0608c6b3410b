//! Bakes a scene from a build script, for [`fixel::include_pack!`].
//!
//! ```no_run
//! use fixel_host::build::{Bake, Format};
//!
//! Bake::new("ship.glb", [240, 240], Format::Rgb565).save("ship");
//! ```

use std::path::{Path, PathBuf};
use std::{env, fs};

pub use fixel::pixel::Format;
pub use fixel::scene::Shading;

use crate::bake::{BakeOptions, Baked, CompileOptions, Compiled, compile};
pub use crate::chip::Chip;
use crate::chip::{Budget, Estimate, Layout, code_fragment, fragment};
use crate::import::Importer;
pub use crate::world::Axis;
use crate::world::{LoadOptions, MotionOptions, World, is_scene};
use crate::{Error, Result, one_line};

/// What to bake, and for which display.
///
/// A bare model is reduced to what the picture can show. A scene file is baked as it is written, unless
/// it would not fit [`Bake::flash`]. Cargo prints a warning that says what was reduced.
#[derive(Clone, Debug)]
#[must_use = "nothing is baked until `save` is called"]
pub struct Bake {
    input: PathBuf,
    variable: Option<String>,
    load: LoadOptions,
    motion: MotionOptions,
    options: BakeOptions,
    as_written: bool,
    plays_any_clip: bool,
    budget: Budget,
}

/// A pack, and what its user should know.
#[derive(Debug)]
pub struct Outcome {
    /// The pack, or why there is none.
    pub baked: Result<Baked>,
    /// How the RAM is spent, if there is a pack.
    pub layout: Option<Layout>,
    /// The frame rate, if there is a pack and a chip.
    pub estimate: Option<Estimate>,
    /// What was missing, left out or reduced.
    pub warnings: Vec<String>,
    /// The files whose change calls for a new bake.
    pub files: Vec<PathBuf>,
}

impl Bake {
    /// `input` is a scene file or a model, by its path from the crate's folder. `size` is the picture's
    /// width and height, which replace a scene file's.
    pub fn new(input: impl Into<PathBuf>, [width, height]: [u32; 2], format: Format) -> Self {
        let monochrome = format.is_gray();
        Self {
            input: input.into(),
            variable: None,
            load: LoadOptions { size: Some((width, height)), monochrome, ..LoadOptions::default() },
            motion: MotionOptions::default(),
            options: BakeOptions { format, ..BakeOptions::default() },
            as_written: false,
            plays_any_clip: false,
            budget: Budget::default(),
        }
    }

    /// Takes a finished pack from `fixel bake`, to fit it to a [`chip`](Bake::chip).
    pub fn pack(input: impl Into<PathBuf>) -> Self {
        Self { load: LoadOptions::default(), ..Self::new(input, [0; 2], Format::default()) }
    }

    /// Takes the input's path from this environment variable instead, whenever it is set.
    pub fn input_from_env(self, variable: &str) -> Self {
        Self { variable: Some(variable.into()), ..self }
    }

    /// The axis that is up in the model files. CAD and STL files mostly need [`Axis::Z`].
    pub fn up(mut self, axis: Axis) -> Self {
        self.load.up = Some(axis);
        self
    }

    /// The shading of every object.
    pub fn shading(mut self, shading: Shading) -> Self {
        self.load.shading = Some(shading);
        self
    }

    /// Adds a black outline.
    pub fn outline(mut self) -> Self {
        self.load.outline = true;
        self
    }

    /// The clip that a bare model plays, by its name or index.
    pub fn animation(mut self, clip: &str) -> Self {
        self.motion.animation = Some(clip.into());
        self
    }

    /// Makes a bare model play its first clip, if it has one and [`animation`](Bake::animation) names none.
    pub fn any_animation(self) -> Self {
        Self { plays_any_clip: true, ..self }
    }

    /// The clips of a bare model to keep, in place of all. Here and below, `*` in a name matches any text.
    pub fn clips(mut self, clips: &[&str]) -> Self {
        self.motion.clips = Some(clips.iter().map(|&name| name.into()).collect());
        self
    }

    /// The furthest that dropping keys may move a vertex of a bare model, as a share of its size.
    pub fn clip_error(mut self, share: f64) -> Self {
        self.motion.clip_error = Some(share);
        self
    }

    /// Leaves these parts of a bare model out.
    pub fn hide(mut self, parts: &[&str]) -> Self {
        self.motion.hide = parts.iter().map(|&name| name.into()).collect();
        self
    }

    /// Makes an object of each of these parts of a bare model.
    pub fn separate(mut self, parts: &[&str]) -> Self {
        self.motion.separate = parts.iter().map(|&name| name.into()).collect();
        self
    }

    /// `true` keeps no parts or clips of a bare model. `false` says that the program will move them.
    pub fn merge(mut self, merge: bool) -> Self {
        self.motion.merge = Some(merge);
        self
    }

    /// Simplifies the models to at most this many triangles, and no further.
    pub fn max_triangles(mut self, triangles: usize) -> Self {
        self.options.max_triangles = Some(triangles);
        self
    }

    /// Shrinks textures to at most this many texels a side, and no further.
    pub fn max_texture(mut self, side: usize) -> Self {
        self.options.max_texture_side = Some(side);
        self
    }

    /// Stores textures as palette indices of 8 or 4 bits.
    pub fn palette(mut self, bits: u8) -> Self {
        self.options.palette = Some(bits);
        self
    }

    /// Keeps each surface's texture, shading and culling. Without it, the bake picks the cheapest that give the same
    /// picture. Use it if the program swaps textures, adds shaders or point lights, or flies into a two-sided model.
    pub fn as_written(self) -> Self {
        Self { as_written: true, ..self }
    }

    /// The most bytes that the pack may take. Triangles and textures are reduced until it fits.
    pub fn flash(mut self, bytes: usize) -> Self {
        self.options.flash_budget = Some(bytes);
        self
    }

    /// The height of a band, here and in `include_pack!`. Lower bands take less RAM and more time.
    pub fn rows(mut self, rows: u16) -> Self {
        self.budget.rows = Some(rows);
        self
    }

    /// Makes the most of this chip: bands grow to fill [`ram`](Bake::ram), and Cargo prints an estimate of the frame
    /// rate. On an RP chip, add `INCLUDE name.x` to the end of `memory.x` to run the drawing code from RAM.
    pub fn chip(mut self, chip: Chip) -> Self {
        self.budget.chip = Some(chip);
        self
    }

    /// The most bytes of RAM that drawing may take. Bands are lowered until it fits.
    ///
    /// With a [`chip`](Bake::chip) it covers the stack and what is copied from flash too, and is half of the chip's
    /// RAM by default. Without one it covers the scene and the buffers.
    pub fn ram(mut self, bytes: usize) -> Self {
        self.budget.ram = Some(bytes);
        self
    }

    /// Counts this many colour buffers against [`ram`](Bake::ram): 2 if one is sent while the next is drawn.
    pub fn color_buffers(mut self, count: u8) -> Self {
        self.budget.color_buffers = count;
        self
    }

    /// Counts this many `spare_objects` of `include_pack!` against [`ram`](Bake::ram).
    pub fn spare_objects(mut self, count: usize) -> Self {
        self.budget.spare_objects = count;
        self
    }

    /// Bakes the pack for `include_pack!(mod name)`, and has Cargo bake it again when an input changes.
    /// A failure fails the build, with its file, line and cause.
    pub fn save(&self, name: &str) {
        let Outcome { baked, layout, estimate, warnings, files } = self.run();
        if let Some(variable) = &self.variable {
            tell_cargo("rerun-if-env-changed", variable);
        }
        files.iter().for_each(|file| tell_cargo("rerun-if-changed", &file.to_string_lossy()));
        warnings.iter().for_each(|warning| tell_cargo("warning", warning));
        // Cargo shows nothing else that a build script prints.
        estimate
            .iter()
            .for_each(|estimate| estimate.to_string().lines().for_each(|line| tell_cargo("warning", line)));
        if let Err(error) = baked.and_then(|baked| self.write(name, &baked, layout.as_ref())) {
            tell_cargo("error", &error.to_string());
        }
    }

    fn write(&self, name: &str, baked: &Baked, layout: Option<&Layout>) -> Result<()> {
        let folder = env::var_os("OUT_DIR").ok_or(Error::new("`Bake::save` belongs in a build script"))?;
        let write = |extension: &str, bytes: &[u8]| {
            let path = Path::new(&folder).join(format!("{name}.{extension}"));
            fs::write(&path, bytes).map_err(|cause| Error::in_file(&path, cause))
        };
        if let Some(layout) = layout {
            tell_cargo("rustc-env", &format!("FIXEL_ROWS_{name}={}", layout.rows));
            if self.budget.chip.is_some() {
                tell_cargo("rustc-env", &format!("FIXEL_COPY_START_{name}={}", layout.copied_words.start));
                tell_cargo("rustc-env", &format!("FIXEL_COPY_LEN_{name}={}", layout.copied_words.len()));
                if layout.one_buffer {
                    tell_cargo("rustc-env", &format!("FIXEL_ONE_BUFFER_{name}=1"));
                }
                write("x", fragment(name, layout)?.as_bytes())?;
                tell_cargo("rustc-link-search", &folder.to_string_lossy());
            }
        }
        write("rs", crate::constants::source(&baked.pack()).as_bytes())?;
        write("fxl", baked.bytes())
    }

    /// Bakes in memory, and prints nothing.
    pub fn run(&self) -> Outcome {
        let chosen = self.variable.as_ref().and_then(env::var_os).filter(|path| !path.is_empty());
        let input = chosen.map_or_else(|| self.input.clone(), PathBuf::from);
        let mut importer = Importer::default();
        let compiled = self.compile(&input, &mut importer);
        let (mut warnings, mut layout, mut estimate) = (importer.warnings().to_vec(), None, None);
        let baked = compiled.and_then(|Compiled { baked, reductions }| {
            warnings.extend(reductions.iter().map(|what| Error::in_file(&input, what).to_string()));
            let layout = layout.insert(self.budget.layout(&baked.pack())?);
            estimate = self.budget.chip.map(|chip| Estimate::of(&baked.pack(), chip, layout)).transpose()?;
            Ok(baked)
        });
        let baked = baked.map_err(|error| error.or_in_file(&input));
        let others = importer.files().iter().filter(|&file| *file != input).cloned();
        Outcome { baked, layout, estimate, warnings, files: others.chain([input.clone()]).collect() }
    }

    fn world(&self, input: &Path, importer: &mut Importer) -> Result<World> {
        let world = World::load_moving(input, importer, self.load, &self.motion)?;
        let mut clips = world
            .objects
            .first()
            .and_then(|object| object.model.rig.as_ref())
            .into_iter()
            .flat_map(|rig| &rig.clips);
        match clips.position(|clip| clip.fault.is_none()) {
            Some(clip) if self.plays_any_clip && self.motion.animation.is_none() && !is_scene(input) => {
                let motion = MotionOptions { animation: Some(clip.to_string()), ..self.motion.clone() };
                World::load_moving(input, importer, self.load, &motion)
            }
            _ => Ok(world),
        }
    }

    fn compile(&self, input: &Path, importer: &mut Importer) -> Result<Compiled> {
        // Only `Bake::pack` leaves the size out.
        if self.load.size.is_some() {
            let options = CompileOptions {
                limits: self.options,
                bare_model: !is_scene(input),
                as_written: self.as_written,
            };
            return compile(&self.world(input, importer)?, &options);
        }
        let BakeOptions { max_triangles, max_texture_side, palette, .. } = self.options;
        let LoadOptions { shading, outline, up, .. } = self.load;
        if max_triangles.or(max_texture_side).is_some()
            || palette.is_some()
            || shading.is_some()
            || up.is_some()
            || outline
            || self.motion != MotionOptions::default()
        {
            return Err(Error::new("a pack is included as it was baked; bake it again to change it"));
        }
        let baked = Baked::from_bytes(&fs::read(input).map_err(Error::new)?)?;
        baked.check_budgets(&self.options)?;
        Ok(Compiled { baked, reductions: Vec::new() })
    }
}

/// For a program that bakes no pack: writes `name.x`, which runs up to `bytes` of the drawing code from RAM. Put
/// `INCLUDE name.x` at the end of `memory.x`. [`Bake::chip`] does the same for a program that has a pack.
pub fn run_from_ram(name: &str, bytes: usize) {
    let written = code_fragment(name, bytes).and_then(|script| {
        let folder = env::var_os("OUT_DIR").ok_or(Error::new("`run_from_ram` belongs in a build script"))?;
        tell_cargo("rustc-link-search", &folder.to_string_lossy());
        let path = Path::new(&folder).join(format!("{name}.x"));
        fs::write(&path, script).map_err(|cause| Error::in_file(&path, cause))
    });
    if let Err(error) = written {
        tell_cargo("error", &error.to_string());
    }
}

fn tell_cargo(key: &str, value: &str) {
    println!("{}", instruction(key, value));
}

/// One line, whatever `value` holds: a line break in a file's name must not start another instruction.
fn instruction(key: &str, value: &str) -> String {
    format!("cargo::{key}={}", one_line(value))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_from_a_model_cannot_instruct_cargo() {
        let line = super::instruction("warning", "é\ncargo::rustc-cfg=x\r\x1b[0m");
        assert_eq!(line, r"cargo::warning=é\ncargo::rustc-cfg=x\r\u{1b}[0m");
    }
}
