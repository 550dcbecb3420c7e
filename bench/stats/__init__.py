"""Means, gains and paired differences with 95% intervals. docs/results.md gives the rules."""

from bench.stats.comparisons import compare_systems, paired_difference
from bench.stats.intervals import Estimate, estimate, holm
from bench.stats.summary import scores_of, summarize

__all__ = [
    "Estimate",
    "compare_systems",
    "estimate",
    "holm",
    "paired_difference",
    "scores_of",
    "summarize",
]
