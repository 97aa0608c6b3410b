//! Sharing bands among cores.

use core::hint::black_box;

use fixel::{BandQueue, Error, Fast, Frame};

use crate::any;

struct Lock;
critical_section::set_impl!(Lock);

// SAFETY: the program is never run.
unsafe impl critical_section::Impl for Lock {
    unsafe fn acquire() {}
    unsafe fn release((): ()) {}
}

pub fn share() -> Result<(), Error> {
    let queue: &BandQueue<u32> = any();
    black_box((queue.join(), queue.is_drawing()));
    black_box(queue.start(any()).next_band(any::<&mut Frame<'_, Fast>>(), any(), any())?);
    Ok(())
}
