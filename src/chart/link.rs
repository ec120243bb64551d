//! Drawings of the Link page. Not built yet.
