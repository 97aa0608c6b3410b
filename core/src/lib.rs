//! A 3D renderer for microcontrollers: fixed point, `no_std`, no heap.
#![no_std]

pub mod parse;
pub mod scene;
