//! Live meshes, streams, STL files and a hook that reads data.

use core::hint::black_box;

use fixel::asset::MeshBuilder;
use fixel::live::{ColorRamp, HeightField, LiveMesh, LiveVertex, PointCloud, Stream, StreamStorage};
use fixel::math::Fx;
use fixel::parse::stl::{self, Model, Reader};
use fixel::shader::{LiveValue, Point, Shader, ShaderData, VertexHook};
use fixel::{Fast, Fine, Frame, Precision};

use crate::any;

fn build<P: Precision>() {
    black_box(HeightField::new::<P>(any(), any(), any(), any()).ok());
    black_box(HeightField::faceted::<P>(any(), any(), any(), any()).ok());
    black_box(PointCloud::new::<P>(any(), any(), any()).ok());
    black_box(any::<MeshBuilder<'_>>().build_live::<P>(any(), any(), any()).ok());
    black_box(any::<&mut StreamStorage>().mesh::<P>(any(), any()).ok());
}

fn update() {
    let scale = black_box(ColorRamp::new(any()).over(any(), any()));
    black_box((scale.color(any()), scale.fraction(any())));
    black_box((HeightField::words(any(), any()), HeightField::extent_count(any(), any())));
    black_box((PointCloud::words(any()), PointCloud::extent_count(any())));
    any::<&mut HeightField<'_>>().update(&scale, |_, _| any());
    any::<&mut HeightField<'_>>().update_with_colors(|_, _| any());
    any::<&mut LiveMesh<'_>>().update(|_, vertex| *vertex = any());
    black_box(any::<&mut PointCloud<'_>>().set(core::iter::from_fn(any)).ok());
    black_box(any::<&mut PointCloud<'_>>().overwrite(any(), core::iter::from_fn(any)).ok());
}

fn card(_offset: u64, block: &mut [u8]) -> Result<usize, ()> {
    black_box(block);
    any()
}

fn stream<P: Precision>() -> Result<(), stl::Error<()>> {
    let mut model = Model::open(card, any())?;
    black_box((model.bounds(), model.size()));
    let band = any::<&mut Frame<'_, P>>().next_band_with(any(), any(), |stream: &mut Stream<'_, P>| {
        stream.triangle(any::<[LiveVertex; 3]>());
        stream.line(any::<[LiveVertex; 2]>());
        stream.point(any::<LiveVertex>());
        model.draw(stream)
    });
    black_box(band?);
    Ok(())
}

fn read() -> Result<(), stl::Error<()>> {
    let mut reader = Reader::new(card, any())?;
    black_box((reader.facet::<Fx>()?, reader.rewind().ok()));
    black_box(Reader::new(any::<&[u8]>(), any()).ok());
    Ok(())
}

struct Hook;

impl VertexHook for Hook {
    fn vertex<P: Precision>(point: &mut Point<'_, P>) {
        black_box((point.index(), point.data::<[u8; 3]>(), point.values().first().map(LiveValue::get)));
        black_box(point.sample(point.uv()));
        (point.position, point.normal) = any();
    }
}

pub fn run() {
    build::<Fast>();
    build::<Fine>();
    update();
    black_box((stream::<Fast>().ok(), stream::<Fine>().ok(), read().ok()));
    black_box((Shader::vertex::<Fast, Hook>(any()), ShaderData::of::<Fx>(any())));
}
