//! PX4's calibration of a compass, for logs that hold only the driver's own samples.

use glam::{EulerRot, Mat3, Vec3};

use crate::log::record::Recording;

/// Roll, pitch and yaw in degrees of each mounting in MAVLink's `MAV_SENSOR_ORIENTATION`.
#[rustfmt::skip]
const MOUNTINGS: [[i16; 3]; 41] = [
    [0, 0, 0], [0, 0, 45], [0, 0, 90], [0, 0, 135], [0, 0, 180], [0, 0, 225], [0, 0, 270], [0, 0, 315],
    [180, 0, 0], [180, 0, 45], [180, 0, 90], [180, 0, 135], [0, 180, 0], [180, 0, 225], [180, 0, 270], [180, 0, 315],
    [90, 0, 0], [90, 0, 45], [90, 0, 90], [90, 0, 135], [270, 0, 0], [270, 0, 45], [270, 0, 90], [270, 0, 135],
    [0, 90, 0], [0, 270, 0], [0, 180, 90], [0, 180, 270], [90, 90, 0], [180, 90, 0], [270, 90, 0], [90, 180, 0],
    [270, 180, 0], [90, 270, 0], [180, 270, 0], [270, 270, 0], [90, 180, 90], [90, 0, 270], [90, 68, 293], [0, 315, 0],
    [90, 315, 0],
];

/// The number in the names of a device's parameters: 1 for `CAL_MAG1_ID`.
pub fn slot(log: &Recording, kind: &str, device_id: f64) -> Option<u8> {
    (0..4).find(|slot| device_id != 0.0 && log.parameter(&format!("CAL_{kind}{slot}_ID")) == Some(device_id))
}

/// Turns a driver's samples into the field in body axes, if the log says how and the compass is enabled.
pub fn calibrate_compass(log: &Recording, device_id: f64, mut axes: Vec<Vec<f32>>) -> Option<Vec<Vec<f32>>> {
    const CUSTOM: f32 = 100.0;
    let slot = slot(log, "MAG", device_id)?;
    let own = |name: &str| log.parameter(&format!("CAL_MAG{slot}_{name}")).map(|value| value as f32);
    let vector = |name: &str| Vec3::from(["X", "Y", "Z"].map(|axis| own(&format!("{axis}{name}")).unwrap_or(0.0)));
    // Before priorities came in, drivers applied the calibration themselves, in ways that the log does not show.
    own("PRIO").filter(|&priority| priority != 0.0)?;
    let mounting = |index: f32| MOUNTINGS.get(index as usize).map(|degrees| rotation(degrees.map(f32::from)));
    let body_from_sensor = match own("ROT")? {
        CUSTOM => rotation([own("ROLL")?, own("PITCH")?, own("YAW")?]),
        external if external >= 0.0 => mounting(external)?,
        _ => {
            let board = |name: &str| log.parameter(&format!("SENS_BOARD_{name}")).unwrap_or(0.0) as f32;
            rotation(["X_OFF", "Y_OFF", "Z_OFF"].map(board)) * mounting(board("ROT"))?
        }
    };
    let (offset, scale, skew) = (vector("OFF"), vector("SCALE"), vector("ODIAG"));
    let soft_iron = Mat3::from_cols_array(&[scale.x, skew.x, skew.y, skew.x, scale.y, skew.z, skew.y, skew.z, scale.z]);
    let [x, y, z] = &mut axes[..] else { return None };
    for ((x, y), z) in x.iter_mut().zip(y).zip(z) {
        (*x, *y, *z) = (body_from_sensor * (soft_iron * (Vec3::new(*x, *y, *z) - offset))).into();
    }
    Some(axes)
}

fn rotation(degrees: [f32; 3]) -> Mat3 {
    let [roll, pitch, yaw] = degrees.map(f32::to_radians);
    Mat3::from_euler(EulerRot::ZYX, yaw, pitch, roll)
}
