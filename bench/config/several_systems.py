"""Keys that the systems of one sweep share out among themselves: labels, and functions' options."""

from typing import Any

from bench.config.overrides import Axis
from bench.errors import BenchError
from bench.settings import LABEL, locate, signature

LABEL_KEY, _TARGET_KEY, _OPTIONS = f"denoiser.{LABEL}", "denoiser.target", "denoiser.options."


def labelled_key(grid: dict[str, Axis]) -> str | None:
    """The swept key whose values get the labels, one each. It is None for one label, or none."""
    if LABEL_KEY not in grid or (count := len(grid[LABEL_KEY].values)) == 1:
        return None
    keys = [k for k in grid if k != LABEL_KEY and k.partition(".")[0] == "denoiser"]
    fitting = [key for key in keys if len(grid[key].values) == count]
    first_choice = [key for key in fitting if key in ("denoiser", _TARGET_KEY)] or fitting
    if len(first_choice) != 1:
        raise BenchError(
            f"{LABEL_KEY} has {count} values, so exactly one of denoiser and its keys needs {count}"
        )
    return first_choice[0]


def belongs_to(key: str, chosen: dict[str, Any], grid: dict[str, Axis]) -> bool:
    """Whether a job with these values gets a key. An option goes to the functions that take it."""
    if not key.startswith(_OPTIONS) or _TARGET_KEY not in grid:
        return True
    option = key.removeprefix(_OPTIONS)
    takers = [target for target in grid[_TARGET_KEY].values if _takes(str(target), option)]
    return not takers or chosen[_TARGET_KEY] in takers


def _takes(target: str, option: str) -> bool:
    try:
        signature(locate(target, _TARGET_KEY)).bind_partial(**{option: None})
    except TypeError:
        return False
    except ValueError:  # Compiled functions may have no signature.
        pass
    return True
