pub const BETAFLIGHT: &str = "H Firmware revision:Betaflight 4.4.2 (23d066d08) STM32F7X2\nH gyro_scale:0x3f800000\n";

const HEADER: &str = "H Product:Blackbox flight data recorder by Nicholas Sherlock
H Data version:2
H Field I name:loopIteration,time,gyroADC[0],gyroADC[1],gyroADC[2],accSmooth[0],accSmooth[1],accSmooth[2],attitude[0],attitude[1],attitude[2]
H Field I signed:0,0,1,1,1,1,1,1,1,1,1
H Field I predictor:0,0,0,0,0,0,0,0,0,0,0
H Field I encoding:1,1,0,0,0,0,0,0,0,0,0
H Field P predictor:6,1,1,1,1,1,1,1,1,1,1
H Field P encoding:9,0,7,7,7,6,6,6,10,10,10
H Field H name:GPS_home[0],GPS_home[1]
H Field H signed:1,1
H Field H predictor:0,0
H Field H encoding:0,0
H Field G name:time,GPS_numSat,GPS_coord[0],GPS_coord[1],GPS_altitude,GPS_speed,GPS_ground_course
H Field G signed:0,0,1,1,0,0,0
H Field G predictor:10,0,7,7,0,0,0
H Field G encoding:1,1,0,0,1,1,1
H I interval:8
H P interval:1/1
H acc_1G:2048
";

fn unsigned(bytes: &mut Vec<u8>, mut value: u32) {
    while value > 0x7F {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

fn signed(bytes: &mut Vec<u8>, value: i32) {
    unsigned(bytes, (value << 1 ^ value >> 31) as u32);
}

/// At 100 Hz, gyro X counts the steps and the vehicle climbs a count of GNSS altitude at every tenth. It has no end event.
pub fn flight(steps: usize, start_us: u32, firmware: &str) -> Vec<u8> {
    let mut bytes = [HEADER, firmware].concat().into_bytes();
    for step in 0..steps as i32 {
        if step % 8 == 0 {
            bytes.push(b'I');
            unsigned(&mut bytes, step as u32);
            unsigned(&mut bytes, start_us.wrapping_add(10_000 * step as u32));
            [step, 20, 30, 0, 0, 2048, 100, 50, 2700].into_iter().for_each(|value| signed(&mut bytes, value));
        } else {
            bytes.push(b'P');
            signed(&mut bytes, 10_000);
            // Gyro X is one more; the accelerometer and the attitude are unchanged, the last in its 5-5-4 form.
            bytes.extend([0b00_01_00_00, 0, 0b0100_0000, 0]);
        }
        if step == 0 {
            bytes.push(b'H');
            [450_000_000, 70_000_000].into_iter().for_each(|value| signed(&mut bytes, value));
        }
        if step % 10 == 0 {
            bytes.extend([b'G', 100, 9]);
            [step, 0].into_iter().for_each(|value| signed(&mut bytes, value));
            [500 + step as u32 / 10, 200, 900].into_iter().for_each(|value| unsigned(&mut bytes, value));
        }
    }
    bytes
}
