//! From a [`World`] to a pack that the core draws in place.

mod animation;
mod assets;
mod choose;
mod cluster;
mod compile;
mod fit;
mod hierarchy;
mod level;
mod library;
mod meshes;
mod optimize;
mod overdraw;
mod placement;
mod regroup;
mod report;
mod seams;
mod split;
mod translucent;
mod trial;

use assets::Assets;
pub use compile::{CompileOptions, Compiled, compile};
use fit::fit;
use fixel::pixel::Format;
use fixel::{Fast, Fine, Precision, Renderer, Wide};
pub(crate) use level::Level;
use placement::Placement;
pub use report::Report;
pub(crate) use report::{check_budget, drawing_ram, scene_bytes};
use split::EdgeLimits;

use crate::Result;
use crate::world::{self, World};

/// What a pack is for, and what it may take.
#[derive(Clone, Copy, Debug, Default)]
pub struct BakeOptions {
    /// The pixel format that it will be drawn in.
    pub format: Format,
    /// Simplifies the models to at most this many triangles in the whole scene.
    pub max_triangles: Option<usize>,
    /// Shrinks textures to at most this many texels a side. Faces that take one colour from a texture keep it.
    pub max_texture_side: Option<usize>,
    /// Stores textures as palette indices of this many bits: 8 or 4.
    pub palette: Option<u8>,
    /// Fails if the pack has more bytes than this.
    pub flash_budget: Option<usize>,
    /// Fails if drawing it in 16-row bands takes more bytes of RAM than this.
    pub ram_budget: Option<usize>,
}

/// A pack in memory.
#[derive(Clone, Debug)]
pub struct Baked {
    words: Vec<u32>,
    /// Why a panel's scene was baked in `Fine`, though it did not ask for that.
    why_fine: Option<&'static str>,
}

impl Baked {
    /// Reads a pack from the bytes of its file.
    ///
    /// # Errors
    /// They are not a pack.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
        fixel::pack::Pack::new(&words[..bytes.len() / 4])?;
        Ok(Self { words, why_fine: None })
    }

    /// The bytes of its file.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::must_cast_slice(&self.words)
    }

    /// The core's view of it.
    #[expect(clippy::missing_panics_doc, reason = "every constructor has checked the header")]
    pub fn pack(&self) -> fixel::pack::Pack<'_> {
        fixel::pack::Pack::new(&self.words).expect("the header was checked")
    }

    pub(crate) fn check_budgets(&self, options: &BakeOptions) -> Result<()> {
        if options.flash_budget.or(options.ram_budget).is_none() {
            return Ok(());
        }
        Report::of(&self.pack())?.check(options)
    }
}

/// Bakes `world` as it is written, in the precision that it asks for or that suits it. [`compile`] also makes it
/// cheaper to draw, and reduces it to fit.
///
/// # Errors
/// An option or a value in the scene is out of range, or the pack exceeds a budget.
pub fn bake(world: &World, options: &BakeOptions) -> Result<Baked> {
    let world = fit(world, options)?;
    let world = level::assemble(&world)?;
    let world = translucent::split(&world, options.format);
    let fine = world.precision == world::Precision::Fine
        || options.format.is_deep() && world.precision == world::Precision::Auto;
    let world = seams::closed(&world, if fine { 20 } else { 14 });
    let baked = match world.precision {
        world::Precision::Fast => bake_in::<Fast>(&world, options, &EdgeLimits::new())?.0,
        world::Precision::Wide => bake_in::<Wide>(&world, options, &EdgeLimits::new())?.0,
        world::Precision::Fine => bake_in::<Fine>(&world, options, &EdgeLimits::new())?.0,
        world::Precision::Auto => choose::bake_in_best(&world, options)?,
    };
    baked.check_budgets(options)?;
    Ok(baked)
}

/// Also returns how much the assets were rounded, which decides whether the precision will do.
fn bake_in<P: Precision>(
    world: &World,
    options: &BakeOptions,
    limits: &EdgeLimits,
) -> Result<(Baked, assets::Rounding)> {
    let side = |side: usize| u16::try_from(side).ok().filter(|side| (1..=P::MAX_SIDE).contains(side));
    let size = side(world.width).zip(side(world.height));
    let (width, height) = size.ok_or(fixel::Error::OutOfRange(fixel::error::Value::PictureSize))?;
    let renderer = Renderer::<P>::new(width, height, options.format);
    let assets = Assets::build::<P>(world, options, limits)?;
    let placement = Placement::of::<P>(world, &assets);
    let mut scene = placement.scene(world, &assets)?;
    hierarchy::adopt(world, &mut scene.objects)?;
    let sections = animation::sections(world, &assets, &scene.objects)?;
    // Whatever the chip would refuse is refused here.
    renderer.plan(&scene, &mut vec![fixel::Extent::EMPTY; scene.extent_count()])?;
    let library = (fixel::pack::Section::Library, library::section(world, &mut scene.objects));
    let mut head = Vec::new();
    fixel::pack::write_head(&renderer, &scene, placement.units, &assets.words, &mut |word| head.push(word))?;
    let look = fixel::pack::look_section(&scene.look);
    let Assets { mut words, rounding, .. } = assets;
    words.splice(0..0, head);
    if let Some(look) = look {
        fixel::pack::write_section(&mut words, fixel::pack::Section::Look, &look)?;
    }
    for (kind, section) in sections.iter().chain([&library]).filter(|(_, section)| !section.is_empty()) {
        fixel::pack::write_section(&mut words, *kind, section)?;
    }
    Ok((Baked { words, why_fine: None }, rounding))
}
