"""Denoiser files that `tune` wrote for the first `best`, which trained in each run."""

from typing import Any

from bench.config.catalogue import CONF, read_yaml
from bench.settings import MIGRATED, Config, is_first_best, parameters


def migrated(config: Config) -> dict[str, Any]:
    """Today's `best` has none of those keys, so the file stands for it, and the run says so."""
    if not is_first_best(config):
        return dict(config)
    retired = parameters(config, "denoiser")
    note = (
        f"{config['name']} was tuned for an earlier `best`, and is now today's. "
        f"These of its keys no longer apply: {', '.join(retired)}."
    )
    kept = {key: value for key, value in config.items() if key not in retired}
    return read_yaml(CONF / "denoiser/best.yaml") | kept | {MIGRATED: note}
