//! Questions about a scene that draw nothing.

mod bounds;
