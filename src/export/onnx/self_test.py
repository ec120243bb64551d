"""Runs each graph on its test vectors in ONNX Runtime, and compares the answers with Lapwing's."""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime

FOLDER = Path(__file__).parent
TOLERANCE = 1e-5


def array(tensor: dict) -> np.ndarray:
    """JSON has no NaN, so null stands for it."""
    return np.array(tensor["values"], dtype=np.float32).astype(tensor["type"]).reshape(tensor["shape"])


def worst_error(case: dict) -> float:
    """The largest error of a graph's outputs. It is relative where a value is above 1."""
    session = onnxruntime.InferenceSession(str(FOLDER / case["file"]), providers=["CPUExecutionProvider"])
    inputs = {tensor["name"]: array(tensor) for tensor in case["inputs"]}
    outputs = session.run([tensor["name"] for tensor in case["outputs"]], inputs)
    pairs = zip(outputs, map(array, case["outputs"]))
    return float(np.max([np.max(np.abs(found - wanted) / np.maximum(1, np.abs(wanted))) for found, wanted in pairs]))


def main() -> int:
    errors = {case["file"]: worst_error(case) for case in json.loads((FOLDER / "vectors.json").read_text())}
    for file, error in errors.items():
        print(f"{file}: {'passed' if error <= TOLERANCE else 'FAILED'}, with a worst error of {error:.1e}")
    return 0 if all(error <= TOLERANCE for error in errors.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
