"""Measure time and memory on a ULog repeated to 100 MB and to 1 GB: scale.py COMMAND LOG.ulg"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

FILE_HEADER_BYTES = 16


def write_repeated(source: Path, path: Path, size: int) -> None:
    """Repeat a log's data with its clock running on. Every topic must start with its timestamp, as PX4's do."""
    log = source.read_bytes()
    definitions, data, stamps = bytearray(log[:FILE_HEADER_BYTES]), bytearray(), []
    at = FILE_HEADER_BYTES
    while at < len(log):
        record = log[at : at + 3 + int.from_bytes(log[at : at + 2], "little")]
        if record[2:3] == b"D":
            stamps.append(len(data) + 5)
        (data if record[2:3] == b"D" else definitions).extend(record)
        at += len(record)
    rows, places = np.frombuffer(data, np.uint8), np.add.outer(stamps, np.arange(8))
    times = rows[places].view("<u8")
    step = np.uint64(np.ptp(np.quantile(times, [0.005, 0.995])) * 1.02)
    with path.open("wb") as file:
        file.write(definitions)
        while file.tell() < size:
            file.write(data)
            times += step
            rows[places] = times.view(np.uint8)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.ulg"
        for megabytes in (100, 1000):
            write_repeated(Path(sys.argv[2]), path, megabytes * 10**6)
            process = subprocess.Popen([sys.argv[1], "inspect", path], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            print(
                f"{megabytes} MB: {usage.ru_utime + usage.ru_stime:.2f} CPU s, {usage.ru_maxrss / 1024:.0f} MB at peak"
            )


if __name__ == "__main__":
    main()
