"""Groups of mixtures, such as conditions, and the mean and the paired difference in each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from bench.stats.intervals import Codes, Estimate, Flags, Floats, estimate, group_sums
from bench.store.run import DISTORTION, distinct


@dataclass(frozen=True)
class Groups:
    """Mixture members[i] belongs to group codes[i]. A mixture may be in several groups, or none.

    `labels` has a line for each group. The methods take arrays of shape (..., mixtures), and
    return them as (..., groups).
    """

    labels: pd.DataFrame
    members: Codes
    codes: Codes

    @classmethod
    def by(cls, mixtures: pd.DataFrame, keys: Sequence[str] = ()) -> Self:
        """A group for each value of the columns `keys`. Without keys, all are one group."""
        codes, firsts = distinct(mixtures, keys)
        return cls(firsts[list(keys)], np.arange(len(mixtures)), codes)

    def __len__(self) -> int:
        return len(self.labels)

    def within(self, chosen: Flags) -> Groups:
        """The same groups with only the chosen mixtures in them."""
        kept = chosen[self.members]
        return Groups(self.labels, self.members[kept], self.codes[kept])

    def only(self, chosen: Flags) -> Groups:
        """The chosen groups alone."""
        kept, labels = chosen[self.codes], self.labels[chosen].reset_index(drop=True)
        return Groups(labels, self.members[kept], (np.cumsum(chosen) - 1)[self.codes[kept]])

    def sum(self, values: Floats | Flags) -> Floats:
        return group_sums(values[..., self.members], self.codes, len(self))

    def count(self, flags: Flags) -> Codes:
        return self.sum(flags).astype(np.intp)

    def sizes(self) -> Codes:
        return np.bincount(self.codes, minlength=len(self))

    def count_distinct(self, clusters: Codes) -> Codes:
        """How many different utterances or speakers each group holds."""
        stride = clusters.max(initial=0) + 1
        pairs = np.unique(self.codes * stride + clusters[self.members])
        return np.bincount(pairs // stride, minlength=len(self))

    def ratio(self, values: Floats, weights: Floats) -> Floats:
        """sum(values) / sum(weights), with no interval. It is NaN in an empty group."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.sum(values) / self.sum(weights)

    def winsorised(self, values: Floats, least_reach: float) -> Floats:
        """(mixtures,) values, none more than five robust deviations from its group's median."""
        own = pd.Series(values[self.members])
        centre = own.groupby(self.codes).transform("median")
        deviation = 1.4826 * (own - centre).abs().groupby(self.codes).transform("median")
        reach, limited = np.maximum(5 * deviation, least_reach), values.copy()
        limited[self.members] = own.clip(centre - reach, centre + reach)
        return limited

    def mean(self, values: Floats, weights: Floats, clusters: Codes) -> Estimate:
        """sum(values) / sum(weights), with an interval that takes each cluster as one sample."""
        own = self.members
        return estimate(values[..., own], weights[own], clusters[own], self.codes, len(self))

    def difference(
        self, first: Floats, second: Floats, weights: Floats, clusters: Codes
    ) -> Estimate:
        """The paired difference: first minus second on each mixture, and then the mean.

        Every gain, comparison, claim and regression comes from here. A group in which either
        side lacks a score gets NaN, since the mixtures that remain would flatter that side.
        """
        return self.mean(subtract(first, second), weights, clusters)


def subtract(first: Floats, second: Floats) -> Floats:
    """first - second, where two equal infinite scores do not differ."""
    with np.errstate(invalid="ignore"):
        return np.where(first == second, 0, first - second)


def conditions_of(mixtures: pd.DataFrame) -> Groups:
    """All noisy mixtures, those of each noise, of each SNR and of both, and the clean speech.

    With several distortions, each of these is also split by distortion.
    """
    clean = mixtures["snr_db"] == np.inf
    has_noise = ~clean & (mixtures["noise"] != "")
    has_snr = ~clean & mixtures["snr_db"].notna()
    kinds = [
        ("overall", ~clean, []),
        ("noise", has_noise, ["noise"]),
        ("snr", has_snr, ["snr_db"]),
        ("noise_snr", has_noise & has_snr, ["noise", "snr_db"]),
        ("clean", clean, ["snr_db"]),
    ]
    if mixtures[DISTORTION].nunique() > 1:
        kinds += [
            (f"{kind}_{DISTORTION}".removeprefix("overall_"), chosen, [*keys, DISTORTION])
            for kind, chosen, keys in kinds
        ]
    labels: list[dict[str, Any]] = []
    members, codes = [], []
    for kind, chosen, keys in kinds:
        own_codes, firsts = distinct(mixtures[chosen], keys)
        members.append(np.flatnonzero(chosen))
        codes.append(own_codes + len(labels))
        pooled = {"condition": kind, "noise": "", "snr_db": np.nan, DISTORTION: ""}
        labels += [pooled | {key: firsts[key][i] for key in keys} for i in firsts.index]
    return Groups(pd.DataFrame(labels), np.concatenate(members), np.concatenate(codes))
