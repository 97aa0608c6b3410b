//! Readers for OBJ, PNM and scene JSON that need no heap.
