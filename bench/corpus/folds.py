"""Speaker folds: each speaker is scored once, by models that have never heard them."""

from collections import Counter
from dataclasses import replace

from bench.corpus.manifest import Manifest, Utterance
from bench.corpus.training_data import TrainingData
from bench.fingerprint import fingerprint


def in_folds(data: TrainingData, split: str, count: int) -> list[TrainingData]:
    """For each fold that has scored utterances, what its models may learn from.

    That is the other speakers' training split or, in a corpus without one, all that they say.
    The folds follow from the corpus alone, so `limit` changes no model.
    """
    manifest = data.manifest
    speakers = sorted({each.speaker for each in manifest.split(split)}, key=fingerprint)
    sentence_folds = _sentence_folds(manifest.split(split), count)
    test_speakers = {each.speaker for each in manifest.split("test")}
    if test_speakers and test_speakers.isdisjoint(speakers) and not manifest.split("train"):
        count = 1  # For development speakers, the test speakers are enough to learn from.
    folds = []
    for fold in range(count):
        own = set(speakers[fold::count])
        if scored := [each for each in data.held_out if each.speaker in own]:
            without = _without(manifest, own)
            folds.append(
                replace(data, manifest=without, held_out=scored, sentence_folds=sentence_folds)
            )
    return folds


def _without(manifest: Manifest, speakers: set[str]) -> Manifest:
    """The corpus in which these speakers' own training recordings serve only their own models."""
    has_training_split = bool(manifest.split("train"))

    def split_of(utterance: Utterance) -> str:
        if utterance.speaker in speakers:
            return "adapt" if utterance.split == "train" else utterance.split
        return utterance.split if has_training_split else "train"

    by_name = sorted(manifest.utterances, key=lambda each: each.name)
    utterances = tuple(replace(each, split=split_of(each)) for each in by_name)
    others = tuple(each for each in manifest.multi_condition if each.speaker not in speakers)
    return replace(manifest, utterances=utterances, mixtures=(), multi_condition=others)


def _sentence_folds(utterances: list[Utterance], count: int) -> dict[str, int]:
    """Each speaker's sentences, dealt out to the folds in turn."""
    dealt, folds = Counter[str](), {}
    for each in utterances:
        folds[each.name] = dealt[each.speaker] % count
        dealt[each.speaker] += 1
    return folds
