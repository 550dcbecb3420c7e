"""The audio that denoisers learn from, checked to hold nothing that is scored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bench.audio import Clip, audio_files
from bench.corpus.embedded import Embedded
from bench.corpus.manifest import Manifest, Recordings, Signal, Utterance, check, parts
from bench.corpus.noise import Noises
from bench.errors import BenchError, refuse


@dataclass
class TrainingData:
    """It remembers what was asked for, so that a run can say what its models learned from.

    With speaker folds, `sentence_folds` has each sentence's fold among its speaker's.
    """

    manifest: Manifest
    noises: Noises
    folder: Path | None
    sample_rate: int
    held_out: list[Utterance]
    sentence_folds: dict[str, int] = field(default_factory=dict)
    _speech: dict[tuple[str, int | None] | None, Recordings] = field(
        default_factory=dict, init=False
    )
    _noise: dict[str | None, Recordings] = field(default_factory=dict, init=False)

    @cached_property
    def general_speech(self) -> list[Utterance]:
        """What models for any speaker learn from: the training split, or else a stand-in."""
        if self.folder:
            files = audio_files(self.folder)
            return [Utterance(str(f), f.parent.name, "train", Clip(f)) for f in files]
        return self.manifest.split("train") or Embedded().load().split("train")

    def speech(self, scored: Utterance | None = None) -> Recordings:
        """The general speech, or other recordings by the speaker of a scored utterance."""
        if scored is None:
            if None not in self._speech:
                self._speech[None] = self.checked([u.audio for u in self.general_speech])
            return self._speech[None]
        key = scored.speaker, self._sentence_fold(scored)
        if key not in self._speech:
            self._speech[key] = self._own_speech(scored)
        return self._speech[key]

    @cached_property
    def _set_aside(self) -> dict[str, list[Utterance]]:
        """Each speaker's recordings that are there to be learned from."""
        found = defaultdict(list)
        for utterance in self.manifest.split("train", "adapt"):
            found[utterance.speaker].append(utterance)
        return dict(found)

    def _sentence_fold(self, utterance: Utterance) -> int | None:
        is_needed = utterance.speaker not in self._set_aside
        return self.sentence_folds.get(utterance.name) if is_needed else None

    def _own_speech(self, scored: Utterance) -> Recordings:
        """What is set aside or, failing that, the speaker's sentences in the other folds."""
        if own := self._set_aside.get(scored.speaker):
            return self.checked([utterance.audio for utterance in own])
        fold = self._sentence_fold(scored)
        said = [u for u in self.manifest.utterances if u.speaker == scored.speaker]
        if others := [u for u in said if self._sentence_fold(u) != fold]:
            return self.checked([u.audio for u in others], [u for u in said if u not in others])
        raise BenchError(
            f"speaker {scored.speaker} has no recordings to train a speaker-dependent model on: "
            "set denoiser.supervision=noise or none"
        )

    def noise_types(self) -> dict[str, Signal]:
        stretches = self.noises.stretches("train")
        check(stretches.values())
        return stretches

    def noise(self, name: str | None) -> Recordings:
        """The training stretch of one noise type, or those of all."""
        if name not in self._noise:
            types = self.noise_types()
            if name is not None and name not in types:
                raise BenchError(
                    f"there is no training noise of type '{name}' among {', '.join(types)}: supply "
                    "it with noise=folder, or pool them with denoiser.supervision=none"
                )
            self._noise[name] = self.checked([types[name]] if name else list(types.values()))
        return self._noise[name]

    def checked(
        self, signals: Sequence[Signal], held_out: list[Utterance] | None = None
    ) -> Recordings:
        """Training audio, once it is known to be readable and to hold no scored recording."""
        check(signals)
        scored = {part.digest: u for u in held_out or self.held_out for part in parts(u.audio)}
        leaks = [
            scored[p.digest] for signal in signals for p in parts(signal) if p.digest in scored
        ]
        refuse([f"{u.name} is in both the training and the {u.split} data" for u in leaks])
        return Recordings(tuple(signals), self.sample_rate)

    def notes(self, *, ready_made: bool) -> list[str]:
        notes = list(self.manifest.notes)
        if None in self._speech and not (self.folder or self.manifest.split("train")):
            notes.append(
                "The corpus has no training speech, so speech models learned from the embedded "
                "synthetic voices. Name real speech with training_speech=DIR."
            )
        if self._noise and self.noises.synthetic and ready_made:
            notes.append(
                "Noise models learned from synthetic noise. Name real noise with noise=folder."
            )
        return notes

    def shares_speakers(self, recognizing: bool) -> bool | None:
        """Whether a scored speaker also trains. None if that is not known, or nothing trains."""
        general = None in self._speech
        if not self.manifest.utterances or not (self._speech or recognizing):
            return None
        trained = {key[0] for key in self._speech if key}
        trained |= {utterance.speaker for utterance in self.general_speech if general}
        if recognizing:
            trained |= {utterance.speaker for utterance in self.manifest.split("train")}
        if any(utterance.speaker in trained for utterance in self.held_out):
            return True
        # Who speaks in a plain folder is not known.
        return False if self.manifest.names_speakers and not (general and self.folder) else None
