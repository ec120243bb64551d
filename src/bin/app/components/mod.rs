//! Parts that any page may use. Their styles are in `www/styles/components.css`.

mod activity;
mod chart;
mod drop_zone;
mod fields;
mod icon;
mod layout;
mod search;
mod time_chart;

pub use activity::{Activity, ActivityPanel, sentence};
pub use chart::{Canvas, Chart, save_png};
pub use drop_zone::{DropZone, FileButton};
pub use fields::{Choice, NumberField};
pub use icon::{Glyph, Icon};
pub use layout::{Badge, Folded, Notice, Table, Tone, cells};
pub use search::{Search, SearchTable};
pub use time_chart::{TimeAxis, TimeChart, ZoomButtons};
