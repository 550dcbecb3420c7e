"""The audio that denoisers learn from, checked to hold nothing that is scored."""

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
    """It remembers what was asked for, so that a run can say what its models learned from."""

    manifest: Manifest
    noises: Noises
    folder: Path | None
    sample_rate: int
    held_out: list[Utterance]
    _speech: dict[str | None, Recordings] = field(default_factory=dict)
    _noise: dict[str | None, Recordings] = field(default_factory=dict)

    @cached_property
    def general_speech(self) -> list[Utterance]:
        """What models for any speaker learn from: the training split, or else a stand-in."""
        if self.folder:
            files = audio_files(self.folder)
            return [Utterance(str(f), f.parent.name, "train", Clip(f)) for f in files]
        return self.manifest.split("train") or Embedded().load().split("train")

    def speech(self, speaker: str | None) -> Recordings:
        """One speaker's other recordings, or the general speech."""
        if speaker not in self._speech:
            own = [u for u in self.manifest.split("train", "adapt") if u.speaker == speaker]
            if speaker is not None and not own:
                raise BenchError(
                    f"speaker {speaker} has no recordings to train a speaker-dependent model on: "
                    "set denoiser.supervision=noise or none"
                )
            self._speech[speaker] = self.checked([u.audio for u in own or self.general_speech])
        return self._speech[speaker]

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

    def checked(self, signals: Sequence[Signal]) -> Recordings:
        """Training audio, once it is known to be readable and to hold no scored recording."""
        check(signals)
        scored = {part.digest: u for u in self.held_out for part in parts(u.audio)}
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
        trained = set(self._speech) | {u.speaker for u in self.general_speech if general}
        if recognizing:
            trained |= {utterance.speaker for utterance in self.manifest.split("train")}
        if any(utterance.speaker in trained for utterance in self.held_out):
            return True
        # Who speaks in a plain folder is not known.
        return False if self.manifest.names_speakers and not (general and self.folder) else None
