//! Chooses a palette, alpha included: splits along the greatest variance, then refines by k-means.
//!
//! The `quantette` crate has no alpha, and every firmware's build script would have to compile it.

use std::hash::Hash;

use foldhash::HashMap;
use glam::DVec4;

use crate::model::Image;

/// How much an error in each of red, green, blue and alpha shows.
const VISIBILITY: DVec4 = DVec4::new(1.0, 1.4, 0.8, 2.0);
/// Similar colours are merged until there are no more than this, which bounds the search.
const MAX_SAMPLES: usize = 1 << 15;
const REFINEMENTS: usize = 4;

/// Some pixels, by their count and the sum of their colours scaled by [`VISIBILITY`].
#[derive(Clone, Copy, Default)]
struct Cluster {
    sum: DVec4,
    count: f64,
}

impl Cluster {
    fn of(pixel: [u8; 4]) -> Self {
        Self { sum: DVec4::from_array(pixel.map(f64::from)) * VISIBILITY, count: 1.0 }
    }

    fn with(self, other: &Self) -> Self {
        Self { sum: self.sum + other.sum, count: self.count + other.count }
    }

    fn mean(&self) -> DVec4 {
        self.sum / self.count
    }
}

/// A palette of at most `colors` (2 to 256) entries, and each pixel's index into it.
///
/// An image with that few colours comes back exactly. In any other, fully transparent pixels share
/// one fully transparent entry. There is no dithering, which a magnified texture would show as noise.
pub fn palettize(image: &Image, colors: usize) -> (Vec<[u8; 4]>, Vec<u8>) {
    let colors = colors.clamp(2, 256);
    exact_palette(image.pixels.iter().copied(), colors).unwrap_or_else(|| approximate(image, colors))
}

/// The distinct `pixels` and the index of each, unless there are more than `colors` or an `Index` can count.
pub(crate) fn exact_palette<Pixel: Copy + Eq + Hash, Index: TryFrom<usize>>(
    pixels: impl Iterator<Item = Pixel>,
    colors: usize,
) -> Option<(Vec<Pixel>, Vec<Index>)> {
    let (mut palette, mut index_of) = (Vec::new(), HashMap::default());
    let indices = pixels.map(|pixel| {
        let index = *index_of.entry(pixel).or_insert_with(|| {
            palette.push(pixel);
            palette.len() - 1
        });
        index.try_into().ok().filter(|_| index < colors)
    });
    let indices = indices.collect::<Option<_>>()?;
    Some((palette, indices))
}

fn approximate(image: &Image, colors: usize) -> (Vec<[u8; 4]>, Vec<u8>) {
    let (dropped_bits, mut bins) = histogram(image);
    let transparent = bins.remove(&None);
    // Sorted, so that the palette does not depend on the hasher's seed.
    let mut bins = Vec::from_iter(bins);
    bins.sort_unstable_by_key(|&(key, _)| key);

    let mut samples: Vec<_> = bins.iter().map(|&(_, sample)| sample).collect();
    let mut means = sorted_by_green(split(&mut samples, colors - usize::from(transparent.is_some())));
    for _ in 0..REFINEMENTS {
        let mut clusters = vec![Cluster::default(); means.len()];
        for sample in &samples {
            let cluster = &mut clusters[nearest(&means, sample.mean())];
            *cluster = cluster.with(sample);
        }
        means = sorted_by_green(
            clusters.iter().filter(|cluster| cluster.count > 0.0).map(Cluster::mean).collect(),
        );
    }

    let mut index_of: HashMap<_, _> =
        bins.iter().map(|(key, sample)| (*key, nearest(&means, sample.mean()) as u8)).collect();
    if let Some(transparent) = transparent {
        index_of.insert(None, means.len() as u8);
        means.push(transparent.mean());
    }
    let palette = means.iter().map(|mean| (mean / VISIBILITY).round().to_array().map(|value| value as u8));
    (palette.collect(), image.pixels.iter().map(|&pixel| index_of[&bin(pixel, dropped_bits)]).collect())
}

/// `None` for a fully transparent pixel.
fn bin(pixel: [u8; 4], dropped_bits: u32) -> Option<u32> {
    (pixel[3] != 0).then(|| u32::from_le_bytes(pixel.map(|channel| channel >> dropped_bits)))
}

/// The finest histogram within [`MAX_SAMPLES`], and how many bits of each channel it ignores.
fn histogram(image: &Image) -> (u32, HashMap<Option<u32>, Cluster>) {
    let mut dropped_bits = 0;
    loop {
        let mut bins = HashMap::<_, Cluster>::default();
        let fits = image.pixels.iter().all(|&pixel| {
            let cluster = bins.entry(bin(pixel, dropped_bits)).or_default();
            *cluster = cluster.with(&Cluster::of(pixel));
            bins.len() <= MAX_SAMPLES
        });
        if fits {
            return (dropped_bits, bins);
        }
        dropped_bits += 1;
    }
}

/// The means of up to `colors` groups, made by halving whichever varies most along one channel.
fn split(samples: &mut [Cluster], colors: usize) -> Vec<DVec4> {
    fn measure(samples: &mut [Cluster]) -> (DVec4, DVec4, &mut [Cluster]) {
        let mean = samples.iter().fold(Cluster::default(), Cluster::with).mean();
        let squared_error = |sample: &Cluster| (sample.mean() - mean) * (sample.mean() - mean) * sample.count;
        (mean, samples.iter().map(squared_error).sum(), samples)
    }

    let mut groups = Vec::from_iter((!samples.is_empty()).then(|| measure(samples)));
    while groups.len() < colors {
        let divisible = (0..groups.len()).filter(|&at| groups[at].2.len() > 1);
        let spread = |at: &usize| groups[*at].1.max_element();
        let Some(widest) = divisible.max_by(|a, b| spread(a).total_cmp(&spread(b))) else { break };
        let (mean, errors, samples) = groups.swap_remove(widest);
        let channel = errors.max_position();
        samples.sort_by(|a, b| a.mean()[channel].total_cmp(&b.mean()[channel]));
        let middle = samples.partition_point(|sample| sample.mean()[channel] < mean[channel]);
        let (low, high) = samples.split_at_mut(middle.clamp(1, samples.len() - 1));
        groups.extend([measure(low), measure(high)]);
    }
    groups.iter().map(|&(mean, ..)| mean).collect()
}

/// The index of the mean that is nearest to `color`. `means` are sorted by green, so the search goes outwards
/// from `color`'s, and ends where green alone is too far off.
fn nearest(means: &[DVec4], color: DVec4) -> usize {
    let start = means.partition_point(|mean| mean.y < color.y);
    let (mut nearest, mut least) = (0, f64::INFINITY);
    let mut visit = |index: usize| {
        let (mean, green) = (means[index], means[index].y - color.y);
        let distance = mean.distance_squared(color);
        if distance < least {
            (nearest, least) = (index, distance);
        }
        green * green < least
    };
    (start..means.len()).all(&mut visit);
    (0..start).rev().all(visit);
    nearest
}

fn sorted_by_green(mut means: Vec<DVec4>) -> Vec<DVec4> {
    means.sort_by(|a, b| a.y.total_cmp(&b.y));
    means
}
