"""Where a pretrained model runs."""

import ctypes
import re

from bench.errors import BenchError


def is_gpu(device: object) -> bool:
    return str(device).startswith("cuda")


def check_device(device: str) -> None:
    """Raise unless this machine has it. NVIDIA's driver answers sooner than PyTorch imports."""
    if device == "cpu":
        return
    if not (named := re.fullmatch(r"cuda(?::(\d+))?", device)):
        raise BenchError(f"device={device} is unknown; choose from cpu, cuda, cuda:N")
    if int(named[1] or 0) >= (count := _gpu_count()):
        found = f"its last GPU is cuda:{count - 1}" if count else "it has no NVIDIA GPU in reach"
        raise BenchError(f"device={device} cannot be used on this machine: {found}")


def _gpu_count() -> int:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int(0)
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return 0 if failed else count.value
