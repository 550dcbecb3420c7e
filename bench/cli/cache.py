"""`python -m bench cache [clear]`: the cache's size, and emptying it."""

from bench.cache import Cache
from bench.config import sweep
from bench.config.arguments import Arguments
from bench.pipeline.options import RunOptions
from bench.settings import from_config


def main(words: list[str]) -> int:
    arguments = Arguments.parse(words, flags=["clear"])
    arguments.expect("python -m bench cache [clear] [cache=DIR]", 0)
    arguments.allow_only("cache", ["cache"])
    options = from_config(RunOptions, sweep.single_job(arguments, "cache").config)
    cache = Cache(options.cache_folder)
    sizes = cache.sizes()
    print(cache.folder)
    for kind, (entries, size) in sizes.items():
        print(f"  {kind:11}{entries:10,} entries{size / 1e6:12,.1f} MB")
    if "clear" in arguments.flags:
        cache.clear()
        print(f"Cleared {sum(size for _, size in sizes.values()) / 1e6:,.1f} MB")
    return 0
