"""Training the network of `best`. This is the one module of the library that needs PyTorch."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import conv2d, normalize

from denoisers.best import network
from denoisers.best.examples import Examples
from denoisers.best.network import BIN_HZ, BINS, COMPRESSION, Array

BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 16, 4e-3, 0.07
#: The learning rate rises over this share of the steps, and falls to zero from the second on.
WARM_UP, DECAY_FROM = 0.01, 0.3
#: How far the target is lowered where the noise has turned the phase, which a gain cannot mend.
PHASE_WEIGHT = 0.15
ENVELOPE_WEIGHT = 0.1

_HZ = BIN_HZ * torch.arange(BINS)
#: Low frequencies count for more, roughly as on the Mel scale.
_IMPORTANCE = (1 + _HZ / 700) ** -0.5 / ((1 + _HZ / 700) ** -0.5).mean()
#: STOI's 15 third-octave bands, as bins x bands.
_THIRDS = (torch.round(3 * torch.log2(_HZ / 150))[:, None] == torch.arange(15)).float()
#: Envelopes are compared over 384 ms, where the speech has this energy and a band this size.
_SEGMENT_FRAMES, _SEGMENT_STEP, _LEAST_ENERGY, _LEAST_ENVELOPE = 24, 8, 100, 0.05
_SPREAD = torch.from_numpy(network.SPREAD)


@dataclass(frozen=True)
class Batch:
    """`noisy` and `target` are compressed magnitudes."""

    features: Array
    noisy: Array
    target: Array
    clean_power: Array

    @classmethod
    def of(cls, examples: Examples) -> Batch:
        clean, noisy = examples.batch(BATCH_SIZE)
        clean_size, noisy_size = np.abs(clean) + 1e-6, np.abs(noisy) + 1e-6
        agreement = (clean * noisy.conj()).real / (clean_size * noisy_size)
        target = clean_size**COMPRESSION * (1 - PHASE_WEIGHT * (1 - agreement))
        arrays = network.features(noisy_size**2), noisy_size**COMPRESSION, target, clean_size**2
        return cls(*map(torch.from_numpy, arrays))


def loss(mask: Array, batch: Batch) -> Array:
    """The squared error of compressed magnitudes, and a term for intelligibility."""
    estimate = mask * batch.noisy
    error = ((estimate - batch.target).square() * _IMPORTANCE).mean()
    power = ((estimate + 1e-4).log() * (2 / COMPRESSION)).exp()
    return error + ENVELOPE_WEIGHT * _envelope_mismatch(batch.clean_power, power)


def _envelope_mismatch(clean_power: Array, power: Array) -> Array:
    """One minus the correlation of band envelopes, as in STOI (Taal et al., 2011)."""
    envelopes = ((each @ _THIRDS + 1e-8).sqrt() for each in (clean_power, power))
    clean, own = (each.unfold(1, _SEGMENT_FRAMES, _SEGMENT_STEP) for each in envelopes)
    is_loud = clean.square().sum((2, 3))[..., None] > _LEAST_ENERGY
    has_speech = is_loud & (clean.norm(dim=3) > _LEAST_ENVELOPE)
    clean, own = (normalize(x - x.mean(3, keepdim=True), dim=3) for x in (clean, own))
    return ((1 - (clean * own).sum(3)) * has_speech).sum() / (has_speech.sum() + 1)


def _convolve(grid: Array, kernel: Array, bias: Array, dilation: int) -> Array:
    """Time goes on the last axis of a single band, where PyTorch is twice as fast."""
    channels = grid.shape[3]
    kernel = kernel.reshape(3, -1, channels, channels)
    if grid.shape[2] == 1:
        grid, kernel = grid.permute(0, 3, 2, 1), kernel.permute(3, 2, 1, 0)
        output = conv2d(grid, kernel, bias, padding=(0, dilation), dilation=(1, dilation))
        return output.permute(0, 3, 2, 1)
    grid, kernel = grid.permute(0, 3, 1, 2), kernel.permute(3, 2, 0, 1)
    output = conv2d(grid, kernel, bias, padding=(dilation, 1), dilation=(dilation, 1))
    return output.permute(0, 2, 3, 1)


TORCH = network.Operations(_convolve, torch.relu, lambda x: x.float().tanh(), lambda x: x @ _SPREAD)


def initial_weights(seed: int) -> dict[str, Array]:
    """Residual layers start small, and the output smaller."""
    rng, weights = np.random.default_rng(seed), {}
    for name, shape in network.shapes().items():
        size = {"in": 1, "gather": 1, "out": 0.1, "bias": 0}.get(name.rpartition(".")[2], 0.5)
        values = size / np.sqrt(shape[0]) * rng.standard_normal(shape)
        weights[name] = torch.tensor(values, dtype=torch.float32, requires_grad=True)
    return weights


def trained_weights(
    examples: Examples, steps: int, seed: int, after_step: Callable[[], None]
) -> dict[str, Array]:
    """Muon (Jordan et al., 2024) moves the hidden matrices, and Adam the rest."""
    weights = initial_weights(seed)
    hidden = [name for name in weights if name[0].isdigit() and not name.endswith("bias")]
    others = [each for name, each in weights.items() if name not in hidden]
    optimisers = [
        torch.optim.Muon(
            [weights[name] for name in hidden],
            weight_decay=WEIGHT_DECAY,
            adjust_lr_fn="match_rms_adamw",
        ),
        torch.optim.Adam(others, betas=(0.9, 0.98), fused=True),
    ]
    rates = np.interp((np.arange(steps) + 0.5) / steps, [0, WARM_UP, DECAY_FROM, 1], [0, 1, 1, 0])
    # Half precision is faster only on a processor that has it.
    precision = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    with ThreadPoolExecutor(1) as mixer:
        upcoming = mixer.submit(Batch.of, examples)
        for rate in LEARNING_RATE * rates:
            batch, upcoming = upcoming.result(), mixer.submit(Batch.of, examples)
            rounded = {name: each.to(precision) for name, each in weights.items()}
            loss(network.mask(rounded, batch.features.to(precision), TORCH), batch).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 0.1)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = float(rate)
                optimiser.step()
                optimiser.zero_grad()
            after_step()
    return {name: each.detach().half().numpy() for name, each in weights.items()}
