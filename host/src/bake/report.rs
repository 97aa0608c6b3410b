//! What a pack costs in flash and RAM.

use std::fmt::{self, Display};

use fixel::asset::TexelFormat;
use fixel::pack::{Pack, Units};
use fixel::pixel::Format;
use fixel::{Extent, Fast, Fine, Precision, Renderer, Styles, Wide, Workspace};

use super::BakeOptions;
use crate::chip::Layout;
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
    /// Whether it is drawn in [`Wide`] precision.
    pub wide: bool,
    /// The drawing code that it needs.
    pub styles: Styles,
    /// How its world relates to the scene file's.
    pub units: Units,
    /// In all of its objects.
    pub triangles: usize,
    /// Each thing that takes flash and its bytes, the largest first.
    pub flash: Vec<(String, usize)>,
    /// The same for RAM, drawing in bands of `rows`. The stack is only counted for a chip.
    pub ram: Vec<(String, usize)>,
    /// The band height that RAM is counted for.
    pub rows: u16,
    with_stack: bool,
}

impl Report {
    /// The name of its precision, as in a scene file.
    pub fn precision(&self) -> &'static str {
        if self.fine {
            "fine"
        } else if self.wide {
            "wide"
        } else {
            "fast"
        }
    }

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
        let moving = super::animation::bytes(pack);
        flash.extend((moving > 0).then(|| ("names, parts and clips".into(), moving)));
        flash.push((
            "camera, lights and objects".into(),
            size_of_val(pack.words()).saturating_sub(total(&flash)),
        ));
        let mut ram = drawing_ram(pack, rows, 1);
        for list in [&mut flash, &mut ram] {
            list.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
        }
        Ok(Self {
            size: [pack.width(), pack.height()],
            format: pack.format(),
            fine: pack.is_fine(),
            wide: pack.is_wide(),
            styles: pack.styles(),
            units: pack.units(),
            triangles: scene.objects.iter().map(|object| object.mesh.triangle_count()).sum(),
            flash,
            ram,
            rows,
            with_stack: false,
        })
    }

    /// Describes any pack, with its RAM spent as in `layout`.
    ///
    /// # Errors
    /// It is damaged.
    pub fn with_layout(pack: &Pack<'_>, layout: &Layout) -> Result<Self> {
        Ok(Self {
            ram: layout.ram.clone(),
            with_stack: layout.with_stack,
            ..Self::in_bands(pack, layout.rows)?
        })
    }

    /// The pack's length.
    pub fn flash_bytes(&self) -> usize {
        total(&self.flash)
    }

    /// The RAM for drawing in bands of `rows`.
    pub fn ram_bytes(&self) -> usize {
        total(&self.ram)
    }

    /// Holds it against the budgets of `options`.
    ///
    /// # Errors
    /// One is exceeded. The error lists what takes the space.
    pub fn check(&self, options: &BakeOptions) -> Result<()> {
        let reduce = "Allow fewer triangles, smaller textures or a palette.";
        check_budget("flash", &self.flash, options.flash_budget.unwrap_or(usize::MAX), reduce)?;
        check_budget("RAM", &self.ram, options.ram_budget.unwrap_or(usize::MAX), "Draw it in lower bands.")
    }
}

/// Fails, naming the largest things and giving `advice`, if the `list` takes more `memory` than `budget`.
pub(crate) fn check_budget(
    memory: &str,
    list: &[(String, usize)],
    budget: usize,
    advice: &str,
) -> Result<()> {
    if total(list) <= budget {
        return Ok(());
    }
    let largest: Vec<_> =
        list.iter().take(4).map(|(what, bytes)| format!("{bytes} for the {what}")).collect();
    Err(Error::new(format_args!(
        "the pack needs {} bytes of {memory}, and the budget is {budget}: {}. {advice}",
        total(list),
        largest.join(", ")
    )))
}

fn total(list: &[(String, usize)]) -> usize {
    list.iter().map(|(_, bytes)| bytes).sum()
}

/// The buffers and the scene for drawing in bands of `rows`. Sizes are this computer's, whose pointers are no
/// smaller than a chip's.
pub(crate) fn drawing_ram(pack: &Pack<'_>, rows: u16, color_buffers: usize) -> Vec<(String, usize)> {
    fn sizes<P: Precision>(pack: &Pack<'_>, rows: u16) -> [usize; 3] {
        let renderer =
            Renderer::<P>::new(pack.width(), pack.height(), pack.format()).with_room_for(pack.styles());
        let [color, depth] = [renderer.color_len(rows), renderer.depth_len(rows)];
        [color * size_of::<u16>(), depth * size_of::<P::Depth>(), size_of::<Workspace<P>>()]
    }
    let [color, depth, workspace] = if pack.is_fine() {
        sizes::<Fine>(pack, rows)
    } else if pack.is_wide() {
        sizes::<Wide>(pack, rows)
    } else {
        sizes::<Fast>(pack, rows)
    };
    let mut ram = vec![
        (if color_buffers == 1 { "colour band" } else { "colour bands" }.into(), color * color_buffers),
        ("depth band".into(), depth),
        ("scratch".into(), workspace + pack.extent_count() * size_of::<Extent>()),
        ("scene".into(), scene_bytes(pack)),
    ];
    if pack.actor_count() > 0 {
        // Each frame poses a copy of the scene.
        let actors = pack.actor_count() * size_of::<fixel::animation::Actor<'_>>();
        ram.push(("poses".into(), size_of::<u32>() * pack.pose_words() + actors + scene_bytes(pack)));
    }
    ram
}

pub(crate) fn scene_bytes(pack: &Pack<'_>) -> usize {
    size_of::<fixel::scene::SceneOf<'_, 0, 0>>()
        + pack.object_count() * size_of::<fixel::scene::Object<'_>>()
        + pack.light_count() * size_of::<fixel::scene::Light>()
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
        let ([width, height], precision) = (self.size, self.precision());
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
            "RAM: {} bytes in {}-row bands{}\n{}",
            self.ram_bytes(),
            self.rows,
            if self.with_stack { "" } else { ", besides the stack" },
            Items(&self.ram)
        )
    }
}
