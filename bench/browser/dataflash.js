// Turns a simulated flight into an ArduPilot log as dense as real ones get: about 1 GB for two hours.

import { execFileSync } from "node:child_process";
import { closeSync, createReadStream, openSync, rmSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { COMMAND } from "../../tests/browser/site.js";

const DEGREES = 180 / Math.PI;
const METRES_PER_DEGREE = 111_195;
/** The simulator runs at 50 Hz and the log's fast loop at 400. */
const FAST_STEPS = 8;
const FAST_STEP_S = 1 / 400;
/** Each message's field types and names, after its time. */
const MESSAGES = {
  IMU: ["Bffffff", "I,GyrX,GyrY,GyrZ,AccX,AccY,AccZ"],
  ATT: ["fff", "Roll,Pitch,Yaw"],
  MAG: ["fff", "MagX,MagY,MagZ"],
  BARO: ["f", "Alt"],
  GPS: ["BLLffff", "Status,Lat,Lng,Alt,Spd,GCrs,VZ"],
  STAT: ["B", "isFlying"],
  PIDR: ["Bffffffff", "I,Tar,Act,Err,P,It,D,FF,Dmod"],
};
const NAMES = Object.keys(MESSAGES);
const PID_LOOPS = 6;
/** @typedef {keyof typeof MESSAGES} Name */

class Writer {
  buffer = Buffer.alloc(1 << 20);
  used = 0;

  /** @param {string} path */
  constructor(path) {
    this.file = openSync(path, "w");
    this.define(0x80, 89, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns");
    Object.entries(MESSAGES).forEach(([name, [types, fields]], id) => {
      const length = 11 + [...types].reduce((sum, type) => sum + (type === "B" ? 1 : 4), 0);
      this.define(id, length, name, `Q${types}`, `TimeUS,${fields}`);
    });
  }

  /** @param {number} id @param {number} length @param {string} name @param {string} types @param {string} fields */
  define(id, length, name, types, fields) {
    const text = name.padEnd(4, "\0") + types.padEnd(16, "\0") + fields.padEnd(64, "\0");
    writeSync(this.file, Buffer.concat([Buffer.of(0xa3, 0x95, 0x80, id, length), Buffer.from(text)]));
  }

  /**
   * Writes nothing if a value is missing.
   * @param {Name} name @param {number} seconds @param {number[]} values
   */
  record(name, seconds, values) {
    if (values.some(Number.isNaN)) return;
    const { buffer } = this;
    let at = buffer.writeUIntBE(0xa39500 + NAMES.indexOf(name), this.used, 3);
    at = buffer.writeUInt16LE(0, buffer.writeUIntLE(Math.round(seconds * 1e6), at, 6));
    const [types] = MESSAGES[name];
    for (let index = 0; index < values.length; index++) {
      if (types[index] === "f") at = buffer.writeFloatLE(values[index], at);
      else if (types[index] === "B") at = buffer.writeUInt8(values[index], at);
      else at = buffer.writeInt32LE(Math.round(values[index] * 1e7), at);
    }
    this.used = at;
    if (at > buffer.length - 256) this.flush();
  }

  flush() {
    writeSync(this.file, this.buffer, 0, this.used);
    this.used = 0;
  }
}

/** @param {string} path @param {number} seconds */
export async function writeDenseLog(path, seconds) {
  const csv = `${path}.csv`;
  execFileSync(COMMAND, ["simulate", "--seconds", String(seconds), "-o", csv], { stdio: "pipe" });
  const log = new Writer(path);
  /** @type {string[] | undefined} */
  let header;
  /** @type {number[] | undefined} */
  let earlier;
  for await (const line of createInterface(createReadStream(csv))) {
    const cells = line.split(",");
    const names = (header ??= cells);
    const read = (/** @type {string} */ list) => list.split(" ").map((name) => parseFloat(cells[names.indexOf(name)]));
    const [time] = read("time_s");
    const imu = read("gyro_x gyro_y gyro_z accel_x accel_y accel_z");
    if (!imu.some(Number.isNaN)) {
      for (let step = 1; earlier && step <= FAST_STEPS; step++) {
        const between = earlier.map((from, axis) => from + ((imu[axis] - from) * step) / FAST_STEPS);
        const at = time - (FAST_STEPS - step) * FAST_STEP_S;
        for (let device = 0; device < 3; device++) log.record("IMU", at, [device, ...between]);
        for (let loop = 0; loop < PID_LOOPS; loop++) log.record("PIDR", at, [loop, ...between, 0, 1]);
      }
      earlier = imu;
    }
    log.record("ATT", time, read("roll pitch yaw").map((angle) => angle * DEGREES));
    log.record("MAG", time, read("mag_x mag_y mag_z").map((gauss) => gauss * 1000));
    log.record("BARO", time, read("baro_height"));
    log.record("STAT", time, read("airborne"));
    const [north, east, down] = read("gnss_north gnss_east gnss_down");
    const [toNorth, toEast, toDown] = read("gnss_vel_north gnss_vel_east gnss_vel_down");
    const place = [0.1 + north / METRES_PER_DEGREE, 0.1 + east / METRES_PER_DEGREE, 100 - down];
    log.record("GPS", time, [3, ...place, Math.hypot(toNorth, toEast), Math.atan2(toEast, toNorth) * DEGREES, toDown]);
  }
  log.flush();
  closeSync(log.file);
  rmSync(csv);
}
