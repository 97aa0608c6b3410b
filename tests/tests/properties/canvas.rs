//! Draws with the core, and keeps the colour and the depth that it wrote.

use fixel::pixel::Format;
use fixel::{Error, Extent, Fast, Fine, Rect, Renderer, Wide, Workspace};
use fixel_host::bake::{BakeOptions, Baked, bake};
use fixel_host::render::{HeapScene, scene_of};
use fixel_host::world::{Precision, World};
use proptest::prelude::*;

use crate::compare::Tolerance;

/// What a scene is drawn on.
#[derive(Clone, Copy, Debug)]
pub struct Canvas {
    pub fine: bool,
    /// Whether it is `Wide`, unless it is fine.
    pub wide: bool,
    pub size: [u16; 2],
    pub format: Format,
}

/// The precision and the format, which together choose the code that draws.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub fine: bool,
    /// Whether it is `Wide`, unless it is fine.
    pub wide: bool,
    pub format: Format,
}

impl Mode {
    pub const FAST: Self = Self { fine: false, wide: false, format: Format::Rgb565 };
    pub const WIDE: Self = Self { wide: true, ..Self::FAST };
    pub const FINE: Self = Self { fine: true, wide: false, format: Format::Rgb888 };

    pub fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            3 => Just(Self::FAST),
            1 => Just(Self::WIDE),
            1 => Just(Self::FINE),
            1 => (any::<bool>(), prop::sample::select(&Format::ALL[..]))
                .prop_map(|(fine, format)| Self { fine, wide: false, format }),
        ]
    }

    pub fn name(self) -> &'static str {
        if self.fine {
            "Fine"
        } else if self.wide {
            "Wide"
        } else {
            "Fast"
        }
    }

    /// `fast` or `fine`.
    pub fn pick<T>(self, fast: T, fine: T) -> T {
        if self.fine { fine } else { fast }
    }

    pub fn tolerance(self) -> Tolerance {
        self.pick(Tolerance::FAST, Tolerance::FINE)
    }

    pub fn canvas(self, size: [u16; 2]) -> Canvas {
        Canvas { fine: self.fine, wide: self.wide, size, format: self.format }
    }

    pub fn bake(self, world: &World) -> Baked {
        let world = World {
            precision: self.pick(if self.wide { Precision::Wide } else { Precision::Fast }, Precision::Fine),
            ..world.clone()
        };
        bake(&world, &BakeOptions { format: self.format, ..BakeOptions::default() }).unwrap()
    }

    /// Bakes `world` and draws all of it.
    pub fn draw(self, world: &World) -> Picture {
        self.draw_area(world, Rect::sized(world.width as u16, world.height as u16))
    }

    pub fn draw_area(self, world: &World, area: Rect) -> Picture {
        let baked = self.bake(world);
        let (canvas, scene) = unpack(&baked);
        canvas.draw(&scene, area).unwrap()
    }
}

pub fn unpack(baked: &Baked) -> (Canvas, HeapScene<'_>) {
    let pack = baked.pack();
    let canvas = Canvas {
        fine: pack.is_fine(),
        wide: pack.is_wide(),
        size: [pack.width(), pack.height()],
        format: pack.format(),
    };
    (canvas, scene_of(&pack).unwrap())
}

impl Canvas {
    pub fn area(&self) -> Rect {
        Rect::sized(self.size[0], self.size[1])
    }

    /// Up to `side` pixels square around `center`, inside the picture and starting on a whole byte.
    pub fn window(&self, center: [f64; 2], side: u16) -> Rect {
        let [left, top] = [0, 1].map(|axis| {
            let start = (center[axis] - f64::from(side / 2)) as u16;
            start.min(self.size[axis].saturating_sub(side)) / 8 * 8
        });
        Rect { left, top, right: left + side, bottom: top + side }.intersection(&self.area())
    }

    pub fn draw(&self, scene: &HeapScene<'_>, area: Rect) -> Result<Picture, Error> {
        if self.fine {
            self.draw_in::<Fine>(scene, area)
        } else if self.wide {
            self.draw_in::<Wide>(scene, area)
        } else {
            self.draw_in::<Fast>(scene, area)
        }
    }

    /// The bytes of `area`, with colour and depth in one buffer.
    pub fn draw_in_one_buffer(&self, scene: &HeapScene<'_>, area: Rect) -> Result<Vec<u8>, Error> {
        fn draw<P: fixel::Precision>(
            canvas: &Canvas,
            scene: &HeapScene<'_>,
            area: Rect,
        ) -> Result<Vec<u8>, Error> {
            let renderer = Renderer::<P>::new(canvas.size[0], canvas.size[1], canvas.format);
            let mut extents = vec![Extent::EMPTY; scene.extent_count()];
            let (plan, workspace) = (renderer.plan(scene, &mut extents)?, &mut Workspace::new());
            let Err(Error::TooSmall { needed, .. }) = plan.draw(area, workspace, &mut [], &mut []) else {
                panic!("an empty buffer was enough");
            };
            // Every other buffer starts in the middle of a word.
            let start = area.bottom as usize % 2;
            let buffer = &mut vec![0xFFFE; start + needed][start..];
            Ok(plan.draw(area, workspace, buffer, &mut [])?.into_bytes().to_vec())
        }
        let draw = if self.fine {
            draw::<Fine>
        } else if self.wide {
            draw::<Wide>
        } else {
            draw::<Fast>
        };
        draw(self, scene, area)
    }

    fn draw_in<P: fixel::Precision>(&self, scene: &HeapScene<'_>, area: Rect) -> Result<Picture, Error> {
        let renderer = Renderer::<P>::new(self.size[0], self.size[1], self.format);
        let mut extents = vec![Extent::EMPTY; scene.extent_count()];
        let plan = renderer.plan(scene, &mut extents)?;
        let (colors, depths) = plan.buffer_lens(area);
        let (mut color, mut depth) = (vec![0xA5A5; colors], vec![P::Depth::default(); depths]);
        // Fill depth with a value nearer than any surface's. If the renderer reads depth that it has not cleared, pixels go missing.
        bytemuck::cast_slice_mut::<_, u16>(&mut depth).fill(0xFFFE);
        let uncleared = depth[0];
        let bytes = plan.draw(area, &mut Workspace::new(), &mut color, &mut depth)?.into_bytes().to_vec();
        let depth =
            depth.into_iter().map(|depth| if depth == uncleared { 0 } else { depth.into() }).collect();
        Ok(Picture { area, format: self.format, bytes, depth })
    }
}

/// A drawn rectangle. Its methods take the whole picture's coordinates.
pub struct Picture {
    pub area: Rect,
    format: Format,
    pub bytes: Vec<u8>,
    depth: Vec<u32>,
}

pub type Pixel = [u16; 2];

impl Picture {
    pub fn pixels(&self) -> impl Iterator<Item = Pixel> + use<> {
        let Rect { left, top, right, bottom } = self.area;
        (top..bottom).flat_map(move |y| (left..right).map(move |x| [x, y]))
    }

    pub fn color(&self, [x, y]: Pixel) -> [u8; 3] {
        let (x, y) = (x - self.area.left, y - self.area.top);
        self.format.color_at(&self.bytes, self.area.width().into(), x.into(), y.into())
    }

    /// Row by row.
    pub fn colors(&self) -> Vec<[u8; 3]> {
        self.pixels().map(|at| self.color(at)).collect()
    }

    /// The stored depth: larger is nearer, and 0 is the background. Not for a scene with an outline.
    pub fn stored_depth(&self, [x, y]: Pixel) -> u32 {
        let (x, y) = (usize::from(x - self.area.left), usize::from(y - self.area.top));
        self.depth[y * usize::from(self.area.width()) + x]
    }

    pub fn covers(&self, pixel: Pixel) -> bool {
        self.stored_depth(pixel) > 0
    }

    /// The first of its pixels that has another colour in `other`.
    pub fn first_difference(&self, other: &Self) -> Option<(Pixel, [u8; 3], [u8; 3])> {
        self.pixels().map(|at| (at, self.color(at), other.color(at))).find(|(_, own, other)| own != other)
    }
}
