"""Check the readers against pyulog and pymavlink: agreement.py [COMMAND], with the logs under LAPWING_LOGS.

For every ULog and DataFlash .bin it compares the count of every message, every value of the sensors' fields, and the
gyro channel that a diagnosis gets.
"""

import csv
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from pymavlink import DFReader
from pyulog import ULog

COMMAND = sys.argv[1] if len(sys.argv) > 1 else "target/debug/lapwing"
SENSORS = re.compile(
    r"(sensor_combined|vehicle_(attitude|magnetometer|air_data|gps_position|imu)|(ATT|IMU|MAG|BARO?|GPS|ARSP)\d?)$"
)


def lapwing(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def label(message, instance):
    return f"{message}[{instance}]" if instance else message


def from_pyulog(path):
    """Each message's count, and the sensors' values by field."""
    counts, values = {}, {}
    for data in ULog(str(path)).data_list:
        name = label(data.name, data.multi_id)
        counts[name] = len(data.data["timestamp"])
        if SENSORS.match(data.name):
            values |= {f"{name}.{field}": column for field, column in data.data.items() if "_padding" not in field}
    return counts, values


def from_pymavlink(path):
    counts, values = defaultdict(int), defaultdict(list)
    log = DFReader.DFReader_binary(str(path))
    while (record := log.recv_msg()) is not None:
        kind, column = record.get_type(), record.fmt.instance_field
        instance = getattr(record, column) if column else 0
        name = label(kind, instance if isinstance(instance, int) else 0)
        if kind != "FMT" and set(record.fmt.format) - set("nNZ"):
            counts[name] += 1
        if SENSORS.match(kind):
            for field in record.get_fieldnames():
                values[f"{name}.{field}"].append(getattr(record, field))
    return dict(counts), values


def differences(path, counts, values):
    fields = json.loads(lapwing("fields", path, "--json"))
    own = {field["name"].split(".")[0]: field["samples"] for field in fields}
    for name in sorted(own.keys() | counts.keys()):
        if own.get(name) != counts.get(name):
            yield f"{name}: {own.get(name)} rows, not {counts.get(name)}"
    by_message = defaultdict(list)
    for name in values:
        by_message[name.split(".")[0]].append(name)
    for names in by_message.values():
        rows = list(csv.reader(lapwing("fields", path, *names, "-o", "/dev/stdout").splitlines()))[1:]
        for name, column in zip(names, np.array(rows, dtype=float).T[1:], strict=True):
            expected = np.array(values[name], dtype=float)
            if len(column) != len(expected) or not np.allclose(column, expected, rtol=2e-7, atol=0, equal_nan=True):
                yield f"{name}: values differ"
    channels = json.loads(lapwing("inspect", path, "--json"))["flights"][0]["channels"]
    gyro = next((it for it in channels if it["name"] == "gyro_x" and it["instance"] == 0), None)
    sources = [np.array(values[name], dtype=float) for name in values if name.endswith((".GyrX", ".gyro_rad[0]"))]
    summary = gyro and [gyro[key] for key in ("samples", "min", "max", "mean")]
    if sources and not (gyro and any(np.allclose(summary, [len(it), it.min(), it.max(), it.mean()]) for it in sources)):
        yield f"gyro_x: {summary} is no gyro of the log"


def main():
    folder = os.environ.get("LAPWING_LOGS")
    if folder is None:
        print("skipped: LAPWING_LOGS is not set")
        return 0
    peers = {".ulg": from_pyulog, ".bin": from_pymavlink}
    paths = sorted(path for path in Path(folder).rglob("*") if path.suffix in peers)
    failures = compared = 0
    for path in paths:
        counts, values = peers[path.suffix](path)
        compared += sum(map(len, values.values()))
        for difference in differences(path, counts, values):
            failures += 1
            print(f"{path.name}: {difference}")
    print(f"{len(paths)} logs, {compared} values, {failures} differences")
    return 1 if failures or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
