//! The pages and their addresses.

mod diagnose;
mod export;
mod fleet;
mod hangar;
mod link;
mod sensor_settings;
mod vehicles;

use leptos::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(ascii_case_insensitive)]
pub enum Page {
    #[default]
    Diagnose,
    Vehicles,
    Fleet,
    Link,
}

impl Page {
    /// Only the fragment names a page, so any static host can serve them all.
    pub fn address(self) -> String {
        format!("#{self}").to_lowercase()
    }

    pub fn in_address() -> Self {
        window().location().hash().unwrap_or_default().trim_start_matches(['#', '/']).parse().unwrap_or_default()
    }

    pub fn view(self) -> AnyView {
        match self {
            Self::Diagnose => diagnose::DiagnosePage().into_any(),
            Self::Vehicles => vehicles::VehiclesPage().into_any(),
            Self::Fleet => fleet::FleetPage().into_any(),
            Self::Link => link::LinkPage().into_any(),
        }
    }
}

/// Provides what more than one page uses.
pub fn provide_shared_state() {
    provide_context(hangar::Hangar::open());
}
