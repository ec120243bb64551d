"""Time the command against pyulog and pymavlink on the same signals: native.py COMMAND LOG...

Times are CPU seconds, the least of a few interleaved runs. Lapwing's include starting the process, hashing the file
and summarising each channel. The peers' include only reading.
"""

import json
import re
import resource
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from pymavlink import DFReader
from pyulog import ULog

RUNS = 3
SOURCE = Path(__file__).parents[2] / "src" / "log"


def wanted(dialect: str) -> dict[str, list[str]]:
    """The messages and fields that Lapwing itself keeps."""
    fields = defaultdict(list)
    for messages, names in re.findall(r'want\("([^"]+)", "([^"]+)"\)', (SOURCE / dialect / "mod.rs").read_text()):
        for message in messages.split():
            fields[message] += names.split()
    return dict(fields)


def with_pyulog(path: Path) -> None:
    ULog(str(path), list(wanted("px4")))


def with_pymavlink(path: Path) -> None:
    log, fields, columns = DFReader.DFReader_binary(str(path)), wanted("ardupilot"), defaultdict(list)
    present = {
        it.name: [name for name in fields[it.name] if name in it.columns]
        for it in log.formats.values()
        if it.name in fields
    }
    while (record := log.recv_match(type=set(present))) is not None:
        kind = record.get_type()
        columns[kind].append([getattr(record, name) for name in present[kind]])


def with_lapwing(path: Path) -> None:
    output = subprocess.run([sys.argv[1], "inspect", path, "--json"], check=True, capture_output=True).stdout
    assert json.loads(output)["flights"]


def own_seconds(read: Callable[[Path], None], path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def child_seconds(path: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with_lapwing(path)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    for name, suffix, peer in [("pyulog", ".ulg", with_pyulog), ("pymavlink", ".bin", with_pymavlink)]:
        paths = [Path(path) for path in sys.argv[2:] if path.endswith(suffix)]
        runs = [[(child_seconds(path), own_seconds(peer, path)) for _ in range(RUNS)] for path in paths]
        best = [[min(times) for times in zip(*pairs, strict=True)] for pairs in runs]
        if best:
            ours, theirs = map(sum, zip(*best, strict=True))
            megabytes = sum(path.stat().st_size for path in paths) / 1e6
            print(
                f"{len(paths)} {suffix} logs, {megabytes:.0f} MB: Lapwing {ours:.3f} s, {name} {theirs:.2f} s: "
                f"{theirs / ours:.1f}x (worst log {min(slow / fast for fast, slow in best):.1f}x)"
            )


if __name__ == "__main__":
    main()
