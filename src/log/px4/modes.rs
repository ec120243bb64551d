//! The names of PX4's navigation states. Some numbers were given new meanings in later releases.

pub fn name(state: u32, release: (u8, u8)) -> Option<&'static str> {
    let recent = release >= (1, 14);
    Some(match state {
        0 => "Manual",
        1 => "Altitude",
        2 => "Position",
        3 => "Mission",
        4 => "Hold",
        5 => "Return",
        6 if recent => "Position slow",
        6 => "Radio recovery",
        7 if !recent => "Return on link loss",
        8 if recent => "Altitude cruise",
        8 => "Land on engine failure",
        9 if !recent => "Land on GNSS failure",
        10 => "Acro",
        12 => "Descend",
        13 => "Termination",
        14 => "Offboard",
        15 => "Stabilized",
        16 if !recent => "Rattitude",
        17 => "Take-off",
        18 => "Land",
        19 => "Follow",
        20 => "Precision land",
        21 => "Orbit",
        22 => "VTOL take-off",
        23..=30 => "External",
        _ => return None,
    })
}
