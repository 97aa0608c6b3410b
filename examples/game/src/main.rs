//! Runs the game on a desktop, or with `--target thumbv6m-none-eabi` on a Pico.
#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(not(target_os = "none"))]
mod desktop;
#[cfg(target_os = "none")]
mod pico;

#[cfg(not(target_os = "none"))]
use desktop::main;
