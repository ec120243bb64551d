//! The C runtime: the one second copy of `onboard`, held equal to it by each export's test vectors.

/// Each file's path in an export, and its text.
pub type Files = &'static [(&'static str, &'static str)];

macro_rules! files {
    ($folder:literal: $($name:literal $(in $into:literal)?,)*) => {
        &[$((concat!($($into,)? $name), include_str!(concat!($folder, "/", $name)))),*]
    };
}

pub const COMMON: Files = files! { "common":
    "Makefile",
    "lapwing_math.c",
    "lapwing_math.h",
    "lapwing_network.c",
    "lapwing_network.h",
    "lapwing_vectors.h" in "test/",
    "self_test.c" in "test/",
};

pub const MONITOR: Files = files! { "monitor":
    "example.c" in "example/",
    "lapwing_footing.c",
    "lapwing_frame.c",
    "lapwing_frame.h",
    "lapwing_geometry.c",
    "lapwing_geometry.h",
    "lapwing_intake.c",
    "lapwing_judge.c",
    "lapwing_jump.c",
    "lapwing_learned.c",
    "lapwing_monitor.c",
    "lapwing_monitor.h",
    "lapwing_monitor_model.h",
    "lapwing_monitor_state.h",
    "lapwing_motion.c",
    "lapwing_noise.c",
    "lapwing_pulse.c",
    "lapwing_relations.c",
    "lapwing_sensors.h",
    "lapwing_stages.h",
    "lapwing_stand_in.c",
    "lapwing_steps.c" in "test/",
    "lapwing_suspects.c",
    "lapwing_views.c",
    "lapwing_wind.c",
};

pub const FLEET: Files = files! { "fleet":
    "example.c" in "example/",
    "lapwing_broad.c",
    "lapwing_consistency.c",
    "lapwing_fleet.c",
    "lapwing_fleet.h",
    "lapwing_fleet_model.h",
    "lapwing_fleet_state.h",
    "lapwing_message.c",
    "lapwing_stages.h",
    "lapwing_steps.c" in "test/",
    "lapwing_witness.c",
};

pub const LINK: Files = files! { "link":
    "example.c" in "example/",
    "lapwing_dictionary.c",
    "lapwing_history.c",
    "lapwing_link.h",
    "lapwing_link_model.h",
    "lapwing_link_state.h",
    "lapwing_predictor.c",
    "lapwing_receiver.c",
    "lapwing_sequence.c",
    "lapwing_stages.h",
    "lapwing_steps.c" in "test/",
};

/// Upper bounds in bytes, on a Cortex-M4F with GCC's `-O2`.
///
/// A unit is one of the monitor's network units, of the fleet's scratch values, or of the link's state values.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// With what it needs of the C library, and without the model's data.
    pub code: usize,
    pub ram: usize,
    pub ram_per_unit: usize,
    pub stack: usize,
    pub stack_per_unit: usize,
}

pub const MONITOR_FOOTPRINT: Footprint =
    Footprint { code: 33_000, ram: 10_600, ram_per_unit: 0, stack: 3850, stack_per_unit: 2 };
pub const FLEET_FOOTPRINT: Footprint =
    Footprint { code: 10_800, ram: 2600, ram_per_unit: 4, stack: 1450, stack_per_unit: 0 };
/// For a receiver. The stack is that of a network with one layer, whose gates take the most.
pub const LINK_FOOTPRINT: Footprint =
    Footprint { code: 10_800, ram: 2000, ram_per_unit: 8, stack: 1950, stack_per_unit: 18 };
