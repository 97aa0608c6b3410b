//! Shares a frame's bands among cores.

use core::cell::RefCell;

use critical_section::Mutex;

use super::{Band, Frame};
use crate::{Error, Precision};

/// Hands each band of a frame to whichever core asks first, from the top down. Needs the `multicore` feature.
///
/// Each core has its own scene and [`Memory`](crate::Memory). One core [starts](Self::start) a frame with a message
/// `T`, and the others [join](Self::join) it. The message says all that moves: a time, a few poses, or a whole scene.
/// Every core poses its scene from it, and plans the frame at the same time as the others, so none waits for a plan.
///
/// Nothing here blocks. It needs a [`critical_section`] that keeps other cores out, as the RP HALs' does.
///
/// ```
/// # fixel::include_pack!(mod ship = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/stored/v1/gouraud.fxl"));
/// use fixel::math::Angle;
/// use fixel::{BandQueue, Error, Share};
///
/// static QUEUE: BandQueue<Angle> = BandQueue::new();
///
/// /// Runs on each core, and counts the rows that it drew.
/// fn draw(mut share: Share<'_, Angle>) -> Result<u16, Error> {
///     let (mut scene, mut memory, mut rows) = (ship::scene()?, ship::Memory::new(), 0);
///     ship::PACK.turn(&mut scene.objects, *share.message());
///     let mut frame = ship::RENDERER.frame(&scene, &mut memory.scratch)?;
///     while let Some(band) = share.next_band(&mut frame, &mut memory.color, &mut memory.depth)? {
///         rows += band.area().height(); // send it to the panel
///     }
///     Ok(rows)
/// }
///
/// fn main() -> Result<(), Error> {
///     let share = QUEUE.start(Angle::of_turn(1, 8));
///     let second_core = std::thread::spawn(|| QUEUE.join().map_or(Ok(0), draw));
///     let rows = draw(share)?;
///     while QUEUE.is_drawing() {}
///     assert_eq!(rows + second_core.join().unwrap()?, ship::PACK.height());
///     Ok(())
/// }
/// ```
pub struct BandQueue<T>(Mutex<RefCell<State<T>>>);

struct State<T> {
    /// `None` once every band is taken.
    message: Option<T>,
    /// Counts frames, so that a core that is late takes no band of the next one.
    frame: u32,
    /// The first row that no core has taken.
    next_row: u16,
    /// The shares that have taken a band and have not been dropped.
    drawing: u32,
}

/// One core's part in a frame of a [`BandQueue`]. Drop it once its last band is on its way to the panel.
pub struct Share<'q, T> {
    queue: &'q BandQueue<T>,
    message: T,
    frame: u32,
    is_drawing: bool,
}

impl<T> BandQueue<T> {
    /// With no frame to draw.
    pub const fn new() -> Self {
        Self(Mutex::new(RefCell::new(State { message: None, frame: 0, next_row: 0, drawing: 0 })))
    }

    /// Starts a frame, and drops the bands of the last one that no core has taken.
    pub fn start(&self, message: T) -> Share<'_, T>
    where
        T: Clone,
    {
        let copy = Some(message.clone());
        let frame = self.lock(|state| {
            (state.message, state.frame, state.next_row) = (copy, state.frame.wrapping_add(1), 0);
            state.frame
        });
        Share { queue: self, message, frame: frame.unwrap_or_default(), is_drawing: false }
    }

    /// Joins the frame. `None` if it has no bands left.
    pub fn join(&self) -> Option<Share<'_, T>>
    where
        T: Clone,
    {
        let (message, frame) = self.lock(|state| Some((state.message.clone()?, state.frame)))??;
        Some(Share { queue: self, message, frame, is_drawing: false })
    }

    /// Whether a core still has a band. Wait for `false` before the next [`start`](Self::start), or an old band
    /// could reach the panel after a new one.
    pub fn is_drawing(&self) -> bool {
        self.lock(|state| state.drawing > 0).unwrap_or(true)
    }

    /// `None` only if a message's own `clone` or `drop` uses the queue.
    fn lock<R>(&self, access: impl FnOnce(&mut State<T>) -> R) -> Option<R> {
        critical_section::with(|held| Some(access(&mut *self.0.borrow(held).try_borrow_mut().ok()?)))
    }
}

impl<T> Default for BandQueue<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Share<'_, T> {
    /// What the frame was started with.
    pub fn message(&self) -> &T {
        &self.message
    }

    /// [`Frame::next_band`], for the next rows that no core has taken. Cores may have buffers of different heights.
    /// If one calls [`Frame::select`] or [`Frame::skip_corners`], all must, before their first band.
    ///
    /// # Errors
    /// As for [`Frame::next_band`].
    pub fn next_band<'b, P: Precision>(
        &mut self,
        frame: &mut Frame<'_, P>,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
    ) -> Result<Option<Band<'b>>, Error> {
        let next = self.queue.lock(|state| {
            if state.frame != self.frame {
                return None;
            }
            frame.remaining.top = frame.remaining.top.max(state.next_row);
            let Some(next) = frame.next_area((color.len(), depth.len())) else {
                state.message = None;
                return None;
            };
            state.next_row = next.rest;
            state.drawing = state.drawing.wrapping_add((!self.is_drawing).into());
            self.is_drawing = true;
            Some(next)
        });
        next.flatten()
            .map(|next| frame.plan.draw_around(next.area, next.foreground, frame.workspace, color, depth))
            .transpose()
    }
}

impl<T> Drop for Share<'_, T> {
    fn drop(&mut self) {
        if self.is_drawing {
            self.queue.lock(|state| state.drawing = state.drawing.wrapping_sub(1));
        }
    }
}
