//! The arguments that describe a chip, and what a pack costs there.

use clap::value_parser;
use fixel::pack::Pack;
use fixel_host::Result;
use fixel_host::bake::Report;
use fixel_host::chip::{Budget, Chip, Estimate};

use crate::input::one_of;
use crate::pack::bytes;

/// Where a pack is to be drawn. None of these changes the pack.
#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
#[command(next_help_heading = "Fitting a chip")]
pub struct ChipArgs {
    /// Estimate the frame rate on this chip, and name the costliest thing
    #[arg(long, ignore_case = true, value_parser = one_of(Chip::ALL.map(|chip| (chip.name(), chip))))]
    chip: Option<Chip>,
    /// The most RAM that drawing may take, such as 64K. With --chip that includes the stack and copied code
    /// [default: half of the chip's]
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    ram: Option<usize>,
    /// The height of a band [default: what fits the RAM, and at most 16 without --chip]
    #[arg(long, value_parser = value_parser!(u16).range(1..))]
    rows: Option<u16>,
}

impl ChipArgs {
    /// The pack's flash and RAM, and its speed if a chip is named.
    pub fn assess(self, pack: &Pack) -> Result<(Report, Option<Estimate>)> {
        let layout =
            Budget { chip: self.chip, ram: self.ram, rows: self.rows, ..Budget::default() }.layout(pack)?;
        let estimate = self.chip.map(|chip| Estimate::of(pack, chip, &layout)).transpose()?;
        Ok((Report::with_layout(pack, &layout)?, estimate))
    }
}

/// Both, as text for people.
pub fn describe((report, estimate): &(Report, Option<Estimate>)) -> String {
    report.to_string() + &estimate.as_ref().map(Estimate::to_string).unwrap_or_default()
}
