"""Dynamic exemplar-based enhancement (Mohammadiha and Doclo, 2014), and dynamic PLCA before it.

Equation numbers are those of the exemplar paper. All of these methods are causal.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from denoisers.base import TINY, Audio, Matrix, Spectrum, Training, require, unit_sum, wiener_gain
from denoisers.dictionary import Sampling, Selection, Supervised, mel_filters, pick_exemplars
from denoisers.dynamics import fit_transitions, predictor
from denoisers.kl import STEPS, Solver
from denoisers.nmf import Factorisation, learn_dictionary
from denoisers.stft import Causal, Filter


@dataclass(frozen=True)
class Plca:
    """How activations are found. With `filters`, both frames and atoms pass through them first."""

    steps: int
    sparsity: float
    filters: Matrix | None

    def solver(self, w: Matrix) -> Callable[[Matrix], Matrix]:
        """The function from magnitudes to the activations of `w`, summing to one in each frame."""
        filters = self.filters
        solve = Solver(w if filters is None else filters @ w, self.steps, sparsity=self.sparsity)
        return lambda v: unit_sum(solve(v if filters is None else filters @ v))


def learn_transitions(
    signals: Sequence[Audio], sampling: Sampling, w: Matrix, plca: Plca, order: int, steps: int
) -> Matrix:
    """One source's A, from the activations of all its training frames (eq. 6 and 7)."""
    return fit_transitions(map(plca.solver(w), sampling.spectrograms(signals)), order, steps)


def learn_components(signals: Sequence[Audio], sampling: Sampling, count: int) -> Matrix:
    """A compact dictionary, from the same KL factorisation as the sparse NMF methods use."""
    frames = np.hstack(sampling.spectrograms(signals))
    return learn_dictionary(frames, Factorisation(count, starts=1, steps=100), sampling.seed)


@dataclass(frozen=True, kw_only=True)
class Exemplar(Supervised):
    """Dictionaries of training frames, with the activations' prior weighted by the two betas.

    Both betas at 0 give the static method, and `mel_bands` the hybrid one. `prior="flat"` keeps
    the betas and drops the dynamics: the control for how much the weights alone achieve.
    """

    beta_speech: float = 0.4
    beta_noise: float = 0.1
    prior: Literal["dynamic", "flat"] = "dynamic"
    order: int = 1
    atoms: Literal[Selection, "learned"] = "random"
    mel_bands: int | None = None
    sparsity: float = 0.0
    steps: int = STEPS
    transition_steps: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "beta_speech beta_noise sparsity", 0, 2)
        require(self, "order", 1, 16)
        require(self, "steps transition_steps", 1)
        if self.mel_bands is not None:
            require(self, "mel_bands", 2, 128)

    def fit(self, training: Training) -> Causal:
        once, rate, n = training.once, training.sample_rate, self.n_bases
        sampling, sources = self.sampling(rate, training.seed), ("noise", "speech")
        filters = mel_filters(sampling.stft, rate, self.mel_bands) if self.mel_bands else None
        plca = Plca(self.steps, self.sparsity, filters)
        dynamic = self.prior == "dynamic" and (self.beta_speech or self.beta_noise)
        w, predict = {}, {}
        for source in sources:
            audio = getattr(training, source)
            if self.atoms == "learned":
                w[source] = once(learn_components, audio, sampling, n)
            else:
                w[source] = once(pick_exemplars, audio, source, sampling, n, self.atoms)
        for source in sources if dynamic else ():
            how = plca, self.order, self.transition_steps
            a = once(learn_transitions, getattr(training, source), sampling, w[source], *how)
            predict[source] = predictor(a)
        solve = plca.solver(np.hstack([w["speech"], w["noise"]]))
        beta = np.array([[self.beta_speech], [self.beta_noise]], np.float32)

        def start() -> Filter:
            past = np.full((2, self.order, n), 1 / (2 * n), np.float32)

            def weigh(h: Matrix) -> Matrix:
                """One frame's activations, 2 x atoms, weighted by their prediction (eq. 3, 4)."""
                prior = [predict[s](past[i].ravel()) for i, s in enumerate(("speech", "noise"))]
                posterior: Matrix = (h + TINY) * np.array(prior) ** beta
                past[:, 1:], past[:, 0] = past[:, :-1], posterior / posterior.sum()
                return past[:, 0]

            def process(spectrum: Spectrum) -> Spectrum:
                h = np.ascontiguousarray(solve(np.abs(spectrum)).T).reshape(-1, 2, n)
                if dynamic:
                    for frame in h:
                        frame[:] = weigh(frame)
                else:
                    h *= (1 / (2 * n)) ** beta
                gain = wiener_gain(w["speech"] @ h[:, 0].T, w["noise"] @ h[:, 1].T)  # eq. 5
                return spectrum * gain.astype(np.float32, copy=False)

            return process

        return Causal(sampling.stft, start)
