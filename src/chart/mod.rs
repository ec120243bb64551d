//! Drawings, written once for canvas and SVG.
