//! The one bake that the command and the build script share: it reduces a world to what is worth keeping,
//! optimises it, and then encodes it.

use super::{BakeOptions, Baked, bake, fit, optimize};
use crate::Result;
use crate::world::World;

/// A bare model gets a triangle for every so many pixels of the picture. More cost time and show little.
const PIXELS_PER_TRIANGLE: usize = 8;
/// To fit the flash, nothing is reduced further than this.
const FEWEST_TRIANGLES: usize = 500;
const FEWEST_TRIANGLES_AN_OBJECT: usize = 12;
const SHORTEST_TEXTURE_SIDE: usize = 32;

/// What [`compile`] may change.
#[derive(Clone, Copy, Debug, Default)]
pub struct CompileOptions {
    /// The format and the limits. Triangles and textures that have no limit here are reduced to fit the flash.
    pub limits: BakeOptions,
    /// The world is a model without a scene file, so it is reduced to what the picture can show.
    pub bare_model: bool,
    /// Keeps each surface's texture, shading and culling, even where a cheaper one gives the same picture.
    pub as_written: bool,
}

/// A pack, and what was given up for it.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The pack.
    pub baked: Baked,
    /// A sentence for each reduction, or costly choice, that nobody asked for.
    pub reductions: Vec<String>,
}

/// Bakes `world` as the `fixel` command and [`Bake`](crate::build::Bake) do.
///
/// # Errors
/// As for [`bake`].
pub fn compile(world: &World, options: &CompileOptions) -> Result<Compiled> {
    let (asked, mut full, least) = (options.limits, Detail::of(world), Detail::least(world));
    let shown = Detail {
        triangles: (world.width * world.height / PIXELS_PER_TRIANGLE).max(least.triangles),
        texture_side: world.width.max(world.height).next_power_of_two(),
    };
    let mut detail = if options.bare_model { full.min(shown) } else { full };
    let triangles = |detail: Detail| BakeOptions {
        max_triangles: asked.max_triangles.or(Some(detail.triangles)),
        ..BakeOptions::default()
    };
    let mut world = fit(world, &triangles(detail))?.into_owned();
    if !options.as_written {
        optimize::materials(&mut world, asked.format);
        full.texture_side = Detail::of(&world).texture_side;
        detail = detail.min(full);
    }
    let encoding = BakeOptions { format: asked.format, palette: asked.palette, ..BakeOptions::default() };
    let mut dropped = Vec::new();
    loop {
        // Each try starts from the one before, so that only the first pays for a large input.
        let max_texture_side = asked.max_texture_side.or(Some(detail.texture_side));
        world = fit(&world, &BakeOptions { max_texture_side, ..triangles(detail) })?.into_owned();
        let baked = match options.as_written {
            true => bake(&world, &encoding),
            false => bake(&optimize::culled(&world, asked.format, asked.max_triangles), &encoding),
        }?;
        if let Some(excess @ 1..) =
            asked.flash_budget.map(|budget| baked.bytes().len().saturating_sub(budget))
        {
            if super::level::thin_out(&mut world) {
                continue;
            }
            let less = detail.less(shown, least, &baked, &asked)?;
            let may_do = less.is_none() || excess <= super::animation::bytes(&baked.pack());
            if may_do && let Some(what) = super::animation::drop_unasked(&mut world) {
                dropped.push(what.to_owned());
                continue;
            } else if let Some(less) = less {
                detail = less;
                continue;
            }
        }
        baked.check_budgets(&asked)?;
        let mut reductions = reductions(full, detail, Detail::of(&world), &asked);
        reductions.extend(dropped);
        reductions.extend(baked.why_fine.map(|why| {
            format!("baked in `fine` precision, which takes a chip about ten times as long, because {why}; `\"precision\": \"wide\"` is quicker and less exact")
        }));
        return Ok(Compiled { baked, reductions });
    }
}

/// Says how `limit` took the `full` detail down to what was `kept`.
fn reductions(full: Detail, limit: Detail, kept: Detail, asked: &BakeOptions) -> Vec<String> {
    let mut said = Vec::new();
    if asked.max_triangles.is_none() && limit.triangles < full.triangles {
        said.push(format!(
            "simplified from {} to {} triangles; `--max-triangles N` or `.max_triangles(n)` sets another limit",
            full.triangles, kept.triangles
        ));
    }
    // Swatches end up at a size of their own, and lose nothing.
    let was_shrunk = limit.texture_side < full.texture_side && kept.texture_side == limit.texture_side;
    if asked.max_texture_side.is_none() && was_shrunk {
        said.push(format!(
            "textures shrunk from {} to {} texels a side; `--max-texture N` or `.max_texture(n)` sets another limit",
            full.texture_side, kept.texture_side
        ));
    }
    said
}

/// How much of a world a pack keeps.
#[derive(Clone, Copy)]
struct Detail {
    triangles: usize,
    /// The longest of any texture.
    texture_side: usize,
}

impl Detail {
    fn of(world: &World) -> Self {
        Self {
            triangles: world.triangle_count(),
            texture_side: world.textures().map(|image| image.longer_side()).max().unwrap_or(1),
        }
    }

    /// Lines and points cannot be simplified, so they come on top.
    fn least(world: &World) -> Self {
        let faces = FEWEST_TRIANGLES.max(
            FEWEST_TRIANGLES_AN_OBJECT
                * world.objects.iter().map(|own| own.placements().len()).sum::<usize>(),
        );
        let reserved: usize = super::fit::own_shares(world).iter().filter_map(|(_, share)| *share).sum();
        Self { triangles: faces + reserved + world.line_count(), texture_side: SHORTEST_TEXTURE_SIDE }
    }

    fn min(self, other: Self) -> Self {
        Self {
            triangles: self.triangles.min(other.triangles),
            texture_side: self.texture_side.min(other.texture_side),
        }
    }

    /// The next detail to try: first what the picture can show, then half of whatever takes most of `baked`.
    /// Limits that were `asked` for stay.
    fn less(self, shown: Self, least: Self, baked: &Baked, asked: &BakeOptions) -> Result<Option<Self>> {
        let meshes: foldhash::HashMap<_, _> = (crate::render::scene_of(&baked.pack())?.objects.iter())
            .map(|object| (object.mesh.words().as_ptr(), size_of_val(object.mesh.words())))
            .collect();
        let fewer = Self { triangles: (self.triangles / 2).max(least.triangles), ..self };
        let smaller = Self { texture_side: (self.texture_side / 2).max(least.texture_side), ..self };
        let mostly_meshes = 2 * meshes.values().sum::<usize>() > baked.bytes().len();
        let steps = if mostly_meshes { [shown, fewer, smaller] } else { [shown, smaller, fewer] };
        Ok(steps.into_iter().map(|step| step.min(self)).find(|step| {
            (step.triangles < self.triangles && asked.max_triangles.is_none())
                || (step.texture_side < self.texture_side && asked.max_texture_side.is_none())
        }))
    }
}
