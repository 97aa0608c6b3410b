//! How far apart two pictures are.

use crate::{Error, Result};

/// The errors between two RGB888 pictures. A pixel's error is that of its worst channel, in levels of 255.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    errors: Vec<u8>,
    squared_sum: u64,
}

impl Difference {
    /// Compares two pictures with the same number of pixels.
    pub fn between(a: &[u8], b: &[u8]) -> Result<Self> {
        if a.len() != b.len() || a.is_empty() || !a.len().is_multiple_of(3) {
            return Err(Error::new("only RGB pictures of the same size can be compared"));
        }
        let mut squared_sum = 0;
        let errors = a.as_chunks::<3>().0.iter().zip(b.as_chunks::<3>().0).map(|(a, b)| {
            let [red, green, blue] = [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]));
            squared_sum += [red, green, blue].map(|error| u64::from(error).pow(2)).iter().sum::<u64>();
            red.max(green).max(blue)
        });
        Ok(Self { errors: errors.collect(), squared_sum })
    }

    /// The peak signal-to-noise ratio over all channels, in dB. Infinite for equal pictures.
    pub fn psnr(&self) -> f64 {
        let mean = self.squared_sum as f64 / (3 * self.errors.len()) as f64;
        10.0 * (255.0 * 255.0 / mean).log10()
    }

    /// The largest error of any pixel.
    pub fn worst(&self) -> u8 {
        self.errors.iter().copied().max().unwrap_or_default()
    }

    /// The share of pixels, from 0 to 1, whose error is above `tolerance`.
    pub fn share_over(&self, tolerance: u8) -> f64 {
        self.errors.iter().filter(|&&error| error > tolerance).count() as f64 / self.errors.len() as f64
    }

    /// The errors as an RGB888 picture: black for none, then blue (1), green (2), yellow (3 to 4),
    /// orange (5 to 8), red (9 to 32) and white.
    pub fn heat_map(&self) -> Vec<u8> {
        let heat = |error: &u8| match error {
            0 => [0, 0, 0],
            1 => [20, 40, 150],
            2 => [0, 150, 90],
            3..=4 => [220, 210, 0],
            5..=8 => [255, 140, 0],
            9..=32 => [255, 30, 30],
            _ => [255, 255, 255],
        };
        self.errors.iter().flat_map(heat).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_a_known_difference() {
        let difference = Difference::between(&[0, 0, 0, 9, 9, 9], &[0, 0, 0, 10, 7, 10]).unwrap();
        // The mean squared error is (1 + 4 + 1) / 6, and 20·log10(255) is 48.13.
        assert!((difference.psnr() - 48.1308).abs() < 1e-4);
        assert_eq!((difference.worst(), difference.share_over(1), difference.share_over(2)), (2, 0.5, 0.0));
        assert_eq!(difference.heat_map(), [0, 0, 0, 0, 150, 90]);
    }

    #[test]
    fn equal_pictures_have_infinite_psnr_and_unequal_sizes_are_refused() {
        assert_eq!(Difference::between(&[1, 2, 3], &[1, 2, 3]).unwrap().psnr(), f64::INFINITY);
        assert!(Difference::between(&[1, 2, 3], &[0; 6]).is_err());
    }
}
