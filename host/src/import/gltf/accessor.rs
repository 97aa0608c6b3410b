//! Reads the elements of accessors, in any component type.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::HashMap;

use super::buffers::Buffers;
use super::document::{ComponentType, Whole};
use super::get_or_try_init;
use crate::{Error, Result};

/// All accessors of a file. Each is checked once, when it is first used.
pub struct Accessors<'a> {
    pub buffers: &'a Buffers<'a>,
    checked: Vec<OnceCell<Accessor<'a>>>,
}

impl<'a> Accessors<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, checked: buffers.document.accessors.iter().map(|_| OnceCell::new()).collect() }
    }

    pub fn get(&self, index: Whole) -> Result<&Accessor<'a>> {
        get_or_try_init(index.item_of(&self.checked, "accessor")?, || Accessor::new(index, self.buffers))
    }
}

/// How one element is stored.
#[derive(Clone, Copy)]
pub struct Layout {
    pub component_type: ComponentType,
    pub components: usize,
    /// Whether an integer type's range stands for 0..1 or -1..1.
    pub is_normalized: bool,
}

impl Layout {
    /// In bytes.
    pub fn size(self) -> usize {
        self.components * self.component_type.size()
    }
}

/// A list of elements that are read one at a time. Primitives often share one long list and each use a
/// little of it, so converting it whole for each would take quadratic time.
pub struct Accessor<'a> {
    index: Whole,
    pub count: usize,
    pub layout: Layout,
    /// From the first element on. Empty without a buffer view, and then every element is zero.
    bytes: Cow<'a, [u8]>,
    stride: usize,
    /// Elements that replace those in `bytes`, by index.
    sparse: HashMap<u32, &'a [u8]>,
}

impl<'a> Accessor<'a> {
    fn new(index: Whole, buffers: &'a Buffers<'a>) -> Result<Self> {
        let source = &buffers.document.accessors[index.0];
        let layout = Layout {
            component_type: source.component_type,
            components: source.element_type.components(),
            is_normalized: source.normalized,
        };
        let mut accessor = Self { count: source.count.0, ..Self::packed(index, layout, Vec::new()) };
        let range = |view: Whole, Whole(offset), Whole(count), stride: usize, size: usize| {
            let length =
                count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            let bytes = buffers.view(view)?.get(offset..).and_then(|bytes| bytes.get(..length));
            bytes.ok_or_else(|| fault(index, "runs past the end of its buffer view"))
        };
        if let Some(view) = source.buffer_view {
            let stride = view.item_of(&buffers.document.buffer_views, "buffer view")?.byte_stride.0;
            accessor.stride = if stride == 0 { layout.size() } else { stride };
            accessor.bytes =
                range(view, source.byte_offset, source.count, accessor.stride, layout.size())?.into();
        }
        if let Some(sparse) = &source.sparse {
            let packed = |view, offset, size| {
                Ok::<_, Error>(range(view, offset, sparse.count, size, size)?.chunks(size))
            };
            let (indices, values) = (&sparse.indices, &sparse.values);
            let indices = packed(indices.buffer_view, indices.byte_offset, indices.component_type.size())?;
            let values = packed(values.buffer_view, values.byte_offset, layout.size())?;
            accessor.sparse = indices.map(little_endian).zip(values).collect();
            if accessor.sparse.keys().any(|&at| at as usize >= accessor.count) {
                return Err(fault(index, "has a sparse index out of range"));
            }
        }
        Ok(accessor)
    }

    /// Elements that lie side by side in `bytes`. `index` is for error messages.
    pub fn packed(index: Whole, layout: Layout, bytes: Vec<u8>) -> Self {
        let (count, stride) = (bytes.len() / layout.size(), layout.size());
        Self { index, count, layout, bytes: bytes.into(), stride, sparse: HashMap::default() }
    }

    /// An error that names this accessor. `cause` completes the sentence.
    pub fn fault(&self, cause: &str) -> Error {
        fault(self.index, cause)
    }

    /// A function from an index to the first `N` components of that element. Normalised integers are scaled.
    pub fn floats<const N: usize>(&self) -> Result<impl Fn(u32) -> [f32; N]> {
        if self.layout.components < N {
            return Err(self.fault("has too few components"));
        }
        let scaled =
            |value: f32, max: f32| if self.layout.is_normalized { (value / max).max(-1.0) } else { value };
        let convert = move |bits: u32| match self.layout.component_type {
            ComponentType::F32 => f32::from_bits(bits),
            ComponentType::I8 => scaled((bits as i8).into(), 127.0),
            ComponentType::U8 => scaled(bits as f32, 255.0),
            ComponentType::I16 => scaled((bits as i16).into(), 32767.0),
            ComponentType::U16 => scaled(bits as f32, 65535.0),
            ComponentType::U32 => bits as f32,
        };
        Ok(move |at| self.bits(at).map(convert))
    }

    /// As [`floats`](Self::floats), for colours. Their integers are normalised even where an exporter forgot to
    /// say so, and alpha is 1 if they have none.
    pub fn colors(&self) -> Result<impl Fn(u32) -> [f32; 4]> {
        let (rgb, rgba) = (self.floats::<3>()?, self.floats::<4>().ok());
        let full = match self.layout.component_type {
            ComponentType::U8 if !self.layout.is_normalized => 255.0,
            ComponentType::U16 if !self.layout.is_normalized => 65535.0,
            _ => 1.0,
        };
        let opaque = move |[red, green, blue]: [f32; 3]| [red, green, blue, full];
        Ok(move |at| rgba.as_ref().map_or_else(|| opaque(rgb(at)), |rgba| rgba(at)).map(|value| value / full))
    }

    /// All elements, as vertex indices.
    pub fn indices(&self) -> Vec<u32> {
        let convert = |[bits]: [u32; 1]| match self.layout.component_type {
            ComponentType::F32 => f32::from_bits(bits) as u32,
            _ => bits,
        };
        (0..self.count as u32).map(|at| convert(self.bits(at))).collect()
    }

    fn bits<const N: usize>(&self, at: u32) -> [u32; N] {
        let stored = || self.bytes.get(at as usize * self.stride..).unwrap_or_default();
        let element = self.sparse.get(&at).copied().unwrap_or_else(stored);
        let mut components = element.chunks(self.layout.component_type.size());
        std::array::from_fn(|_| components.next().map_or(0, little_endian))
    }
}

fn fault(index: Whole, cause: &str) -> Error {
    Error::new(format!("accessor {} {cause}", index.0))
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
