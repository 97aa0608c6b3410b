//! What a pack costs in flash and RAM.

use std::fmt::{self, Display};

use fixel::asset::TexelFormat;
use fixel::pack::{Pack, Units};
use fixel::pixel::Format;
use fixel::{Extent, Fast, Fine, Precision, Renderer, Styles, Workspace};

use super::BakeOptions;
use crate::{Error, Result};

/// What is in a pack, and what drawing it takes. Its `Display` is for people.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The picture's width and height.
    pub size: [u16; 2],
    /// The pixel format that it was baked for.
    pub format: Format,
    /// Whether it draws in the fine precision.
    pub fine: bool,
    /// The drawing code that it needs.
    pub styles: Styles,
    /// How its world relates to the scene file's.
    pub units: Units,
    /// In all of its objects.
    pub triangles: usize,
    /// Each thing that takes flash and its bytes, the largest first.
    pub flash: Vec<(String, usize)>,
    /// The same for RAM, drawing in bands of `rows`. The stack is not counted.
    pub ram: Vec<(String, usize)>,
    /// The band height that RAM is counted for.
    pub rows: u16,
}

impl Report {
    /// The band height of [`fixel::include_pack!`], unless it is told another.
    pub const BAND_ROWS: u16 = 16;

    /// Describes any pack, drawn in bands of [`Report::BAND_ROWS`].
    ///
    /// # Errors
    /// It is damaged.
    pub fn of(pack: &Pack<'_>) -> Result<Self> {
        Self::in_bands(pack, Self::BAND_ROWS)
    }

    /// Describes any pack, drawn in bands of `rows`.
    ///
    /// # Errors
    /// It is damaged, or `rows` is 0.
    pub fn in_bands(pack: &Pack<'_>, rows: u16) -> Result<Self> {
        if rows == 0 {
            return Err(Error::new("a band needs at least one row"));
        }
        let scene = crate::render::scene_of(pack)?;
        let (mut seen, mut flash) = (foldhash::HashSet::default(), Vec::new());
        for (number, object) in scene.objects.iter().enumerate() {
            let mut list = |words: &[u32], what: String| {
                if !words.is_empty() && seen.insert(words.as_ptr()) {
                    flash.push((
                        format!(
                            "{what} of object {}",
                            object.parent.map_or(number, |parent| parent as usize)
                        ),
                        size_of_val(words),
                    ));
                }
            };
            list(object.mesh.words(), format!("{}-triangle mesh", object.mesh.triangle_count()));
            if let Some(texture) = object.material.texture {
                let texels = match texture.format() {
                    TexelFormat::Rgb565 => "16-bit",
                    TexelFormat::Indexed8 => "8-bit",
                    TexelFormat::Indexed4 => "4-bit",
                    _ => "32-bit",
                };
                list(
                    texture.words(),
                    format!("{}x{} {texels} texture", texture.size()[0], texture.size()[1]),
                );
            }
        }
        flash.push((
            "camera, lights and objects".into(),
            size_of_val(pack.words()).saturating_sub(total(&flash)),
        ));
        let mut ram = if pack.is_fine() { ram::<Fine>(pack, rows) } else { ram::<Fast>(pack, rows) };
        for list in [&mut flash, &mut ram] {
            list.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
        }
        Ok(Self {
            size: [pack.width(), pack.height()],
            format: pack.format(),
            fine: pack.is_fine(),
            styles: pack.styles(),
            units: pack.units(),
            triangles: scene.objects.iter().map(|object| object.mesh.triangle_count()).sum(),
            flash,
            ram,
            rows,
        })
    }

    /// The pack's length.
    pub fn flash_bytes(&self) -> usize {
        total(&self.flash)
    }

    /// The RAM for drawing in bands of `rows`, without the stack.
    pub fn ram_bytes(&self) -> usize {
        total(&self.ram)
    }

    /// Holds it against the budgets of `options`.
    ///
    /// # Errors
    /// One is exceeded. The error lists what takes the space.
    pub fn check(&self, options: &BakeOptions) -> Result<()> {
        let budgets = [
            (
                "flash",
                options.flash_budget,
                &self.flash,
                "Allow fewer triangles, smaller textures or a palette.",
            ),
            (
                "RAM",
                options.ram_budget,
                &self.ram,
                "Draw it in lower bands: `.rows(n)` in a build script, or `--rows N`.",
            ),
        ];
        for (memory, budget, list, advice) in budgets {
            if let Some(budget) = budget.filter(|&budget| total(list) > budget) {
                let largest = list.iter().take(4).map(|(what, bytes)| format!("{bytes} for the {what}"));
                return Err(Error::new(format_args!(
                    "the pack needs {} bytes of {memory}, and the budget is {budget}: {}. {advice}",
                    total(list),
                    largest.collect::<Vec<_>>().join(", ")
                )));
            }
        }
        Ok(())
    }
}

fn total(list: &[(String, usize)]) -> usize {
    list.iter().map(|(_, bytes)| bytes).sum()
}

/// Sizes are this computer's, whose pointers are no smaller than a chip's.
fn ram<P: Precision>(pack: &Pack<'_>, rows: u16) -> Vec<(String, usize)> {
    let renderer =
        Renderer::<P>::new(pack.width(), pack.height(), pack.format()).with_room_for(pack.styles());
    let scene = pack.object_count() * size_of::<fixel::scene::Object<'_>>()
        + pack.light_count() * size_of::<fixel::scene::Light>();
    vec![
        ("colour band".into(), renderer.color_len(rows) * size_of::<u16>()),
        ("depth band".into(), renderer.depth_len(rows) * size_of::<P::Depth>()),
        ("scratch".into(), size_of::<Workspace<P>>() + pack.extent_count() * size_of::<Extent>()),
        ("scene".into(), scene),
    ]
}

/// The largest entries of a list, a line each.
struct Items<'a>(&'a [(String, usize)]);

impl Display for Items<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (largest, rest) = self.0.split_at(self.0.len().min(8));
        largest.iter().try_for_each(|(what, bytes)| writeln!(f, "{bytes:>10}  {what}"))?;
        if rest.is_empty() {
            Ok(())
        } else {
            writeln!(f, "{:>10}  {} smaller things", total(rest), rest.len())
        }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([width, height], precision) = (self.size, if self.fine { "fine" } else { "fast" });
        writeln!(
            f,
            "{width}x{height} {}, {precision} precision, {} triangles",
            self.format.name(),
            self.triangles
        )?;
        writeln!(f, "styles: {:?}", self.styles)?;
        if self.units != Units::default() {
            writeln!(
                f,
                "units: the scene's point p is at (p - {:?}) * 2^{}",
                self.units.origin, self.units.doublings
            )?;
        }
        write!(f, "flash: {} bytes\n{}", self.flash_bytes(), Items(&self.flash))?;
        write!(
            f,
            "RAM: {} bytes in {}-row bands, besides the stack\n{}",
            self.ram_bytes(),
            self.rows,
            Items(&self.ram)
        )
    }
}
