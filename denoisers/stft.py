"""Short-time Fourier analysis, and overlap-add synthesis block by block.

Frame t ends at sample (t + 1) * shift, so a frame never looks past the audio that has arrived.
Zeros stand before and after the signal, and every sample is covered by a full set of frames.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from denoisers.base import Audio, Denoiser, DenoiserError, Matrix, Spectrum, require
from denoisers.reuse import reused

#: Maps consecutive blocks of noisy frames to blocks of enhanced frames. It may keep state.
Filter = Callable[[Spectrum], Spectrum]
Taper = Literal["hann", "hamming"]

#: Frames handled at once, so that memory does not grow with a recording's length.
BLOCK_FRAMES = 2048


@dataclass(frozen=True)
class Stft:
    """Frames of `window` samples every `shift` samples, with window // 2 + 1 bins."""

    window: int
    shift: int
    taper: Taper = "hann"

    @property
    def overlap(self) -> int:
        return self.window - self.shift

    @cached_property
    def _analysis(self) -> Audio:
        periodic = {"hann": np.hanning, "hamming": np.hamming}[self.taper](self.window + 1)[:-1]
        return periodic.astype(np.float32)

    @cached_property
    def _synthesis(self) -> Audio:
        """The window that makes overlap-add the least-squares inverse of the analysis."""
        phase = np.arange(self.window) % self.shift
        coverage = np.bincount(phase, self._analysis**2)
        return (self._analysis / coverage[phase]).astype(np.float32)

    def analyse(self, audio: Audio) -> Spectrum:
        """The frames that lie wholly inside `audio`, which is padded if shorter than one."""
        import scipy.fft

        if len(audio) < self.window:
            audio = np.pad(audio, (0, self.window - len(audio)))
        frames = sliding_window_view(audio, self.window)[:: self.shift]
        spectrum: Spectrum = scipy.fft.rfft(frames * self._analysis).T
        return spectrum

    def magnitudes(self, audio: Audio) -> Iterator[Matrix]:
        """The magnitude of `analyse(audio)`, in blocks."""
        step = BLOCK_FRAMES * self.shift
        for start in range(0, max(len(audio) - self.window, 0) + 1, step):
            yield np.abs(self.analyse(audio[start : start + step + self.overlap]))

    def blocks_in_context(self, audio: Audio, reach: int) -> Iterator[tuple[Matrix, slice]]:
        """For each block that `apply` will filter, its magnitudes with `reach` frames either side.

        The slice picks the block's own frames from them.
        """
        padded = np.pad(audio, (self.overlap, self.window))
        for start in range(0, (len(padded) - self.overlap) // self.shift, BLOCK_FRAMES):
            first, last = max(start - reach, 0), start + BLOCK_FRAMES + reach
            frames = self.analyse(padded[first * self.shift : last * self.shift + self.overlap])
            yield np.abs(frames), slice(start - first, start - first + BLOCK_FRAMES)

    def centres(self, n_samples: int) -> NDArray[np.int64]:
        """The middle sample of each frame that `analyse` gives."""
        return np.arange(0, max(n_samples - self.window, 0) + 1, self.shift) + self.window // 2

    def overlap_add(self, spectrum: Spectrum) -> Audio:
        """Sum of the windowed inverse transforms: frames * shift + overlap samples."""
        import scipy.fft

        frames = scipy.fft.irfft(spectrum.T, self.window)
        frames *= self._synthesis
        count, hops = len(frames), -(-self.window // self.shift)
        audio = np.zeros((count + hops, self.shift), np.float32)
        for first in range(hops):
            apart = frames[first::hops]  # These do not overlap, so they are added in one go.
            places = audio[first : first + hops * len(apart)].reshape(-1, hops * self.shift)
            places[:, : self.window] += apart
        return audio.ravel()[: count * self.shift + self.overlap]

    def apply(self, process: Filter, audio: Audio) -> Audio:
        """Run a whole recording through a filter."""
        return Stream(self, process).push(np.pad(audio, (0, self.window)))[: len(audio)]


@reused(latest=1)
def _analysed(stft: Stft, samples: bytes) -> Spectrum:
    """Remembered, since a sweep gives one recording to several settings in a row."""
    return stft.analyse(np.frombuffer(samples, np.float32))


class Stream:
    """A filter fed with audio in blocks of any size.

    `push` returns the samples that are final so far, which lag by less than one window, and
    `finish` returns the rest. Joined, they are as long as the input and aligned with it.
    """

    def __init__(self, stft: Stft, process: Filter) -> None:
        self._stft, self._process = stft, process
        self._input = np.zeros(stft.overlap, np.float32)
        self._tail = np.zeros(stft.overlap, np.float32)
        self._padding = stft.overlap

    def push(self, audio: Audio) -> Audio:
        stft, done = self._stft, [np.empty(0, np.float32)]
        self._input = np.concatenate([self._input, audio], dtype=np.float32)
        while count := min((len(self._input) - stft.overlap) // stft.shift, BLOCK_FRAMES):
            used = count * stft.shift
            spectrum = _analysed(stft, self._input[: used + stft.overlap].tobytes())
            # A filter may overwrite the block that it is given.
            output = stft.overlap_add(self._process(np.copy(spectrum)))
            output[: stft.overlap] += self._tail
            done.append(output[self._padding : used])
            self._input, self._tail = self._input[used:], output[used:]
            self._padding = max(self._padding - used, 0)
        return np.concatenate(done)

    def finish(self) -> Audio:
        owed = len(self._input) - self._padding
        return self.push(np.zeros(self._stft.window, np.float32))[:owed]


@dataclass(frozen=True)
class Causal:
    """An enhancer that never looks ahead. `start` gives a filter that has heard nothing yet."""

    stft: Stft
    start: Callable[[], Filter]

    def __call__(self, noisy: Audio) -> Audio:
        return self.stft.apply(self.start(), noisy)

    def stream(self) -> Stream:
        """For block-by-block use, with the same result as a call on the whole recording."""
        return Stream(self.stft, self.start())


@dataclass(frozen=True, kw_only=True)
class Framing:
    """Frame parameters as users give them."""

    window_ms: float
    shift_ms: float
    taper: Taper

    def __post_init__(self) -> None:
        require(self, "window_ms", 2, 1000)
        require(self, "shift_ms", 0.125, 1000)
        if self.shift_ms > self.window_ms:
            raise DenoiserError(
                f"shift_ms ({self.shift_ms:g}) is longer than window_ms ({self.window_ms:g}), "
                "which would skip audio: shorten the shift or lengthen the window"
            )
        if self.taper == "hann" and self.shift_ms > 0.75 * self.window_ms:
            raise DenoiserError(
                f"Hann windows of {self.window_ms:g} ms leave gaps at shift_ms={self.shift_ms:g}: "
                f"use at most {0.75 * self.window_ms:g} ms, or taper=hamming"
            )

    def stft(self, sample_rate: int) -> Stft:
        window, shift = (round(ms * sample_rate / 1000) for ms in (self.window_ms, self.shift_ms))
        return Stft(window, shift, self.taper)


@dataclass(frozen=True, kw_only=True)
class Framed(Framing, Denoiser):
    """A denoiser that works on short-time spectra."""
