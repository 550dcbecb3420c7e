"""DNSMOS's P.835 network, run so that overlapping windows share their work.

DNSMOS rates a window of 9 s, once a second. Nearly all of its time goes into the first four
convolutions, each of which sees one frame to either side. So they are run on short stretches of
the spectrogram, and the next window finds most of its stretches done. The ratings are the same.
"""

import os
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from denoisers.base import Matrix

#: The network is cut at these tensors. The maps have passed the four convolutions and a pooling.
_AUDIO, _SPECTROGRAM, _RATINGS = "input_1", "adjusted_input6", "Identity:0"
_MAPS = "mos_estimator_logpow/conv2d_3/Relu:0_pooling0"
_WINDOW_FRAMES, _HOP_FRAMES, _CONTEXT_FRAMES, _POOLED_FRAMES = 900, 100, 4, 2

#: Each second is a stretch but for its two ends, which differ where they are a window's ends too.
_CUTS = [
    0,
    *(
        start + offset
        for start in range(0, _WINDOW_FRAMES, _HOP_FRAMES)
        for offset in (_CONTEXT_FRAMES, _HOP_FRAMES - _CONTEXT_FRAMES)
    ),
    _WINDOW_FRAMES,
]


def session(model: str | bytes) -> Any:
    """On one thread. By default it would take every core, in every worker."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime would report its use.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options)


class Network:
    """Stands in for the ONNX session of the model at `path`."""

    def __init__(self, path: str) -> None:
        import onnx
        from onnx.utils import Extractor

        model = onnx.load(path)
        del model.graph.value_info[:]  # It holds the lengths to those of a whole window.
        for name in _SPECTROGRAM, _MAPS:
            tensor = onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 4)
            model.graph.value_info.append(tensor)
        self._to_spectrogram, self._to_maps, self._to_ratings = (
            session(Extractor(model).extract_model([first], [last]).SerializeToString())
            for first, last in pairwise([_AUDIO, _SPECTROGRAM, _MAPS, _RATINGS])
        )
        self._remembered_maps = lru_cache(2 * len(_CUTS))(self._maps)

    def run(self, outputs: None, inputs: dict[str, Matrix]) -> Any:
        [spectrogram] = self._to_spectrogram.run(None, inputs)
        frames, maps = spectrogram[0, 0], []
        for start, stop in pairwise(_CUTS):
            first = max(start - _CONTEXT_FRAMES, 0)
            stretch = frames[first : stop + _CONTEXT_FRAMES]
            own = slice((start - first) // _POOLED_FRAMES, (stop - first) // _POOLED_FRAMES)
            maps.append(self._remembered_maps(stretch.tobytes(), len(stretch))[:, :, own])
        return self._to_ratings.run(outputs, {_MAPS: np.concatenate(maps, axis=2)})

    def _maps(self, stretch: bytes, n_frames: int) -> Any:
        spectrogram = np.frombuffer(stretch, np.float32).reshape(1, 1, n_frames, -1)
        return self._to_maps.run(None, {_SPECTROGRAM: spectrogram})[0]
