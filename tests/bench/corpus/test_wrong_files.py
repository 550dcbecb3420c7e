"""Folders and manifests from which other files could be scored than the user meant."""

from pathlib import Path

import numpy as np
import pytest
import scipy.signal

import bench

SEGSNR = ["metrics=[segsnr]", "workers=1"]
RUN = ["denoiser=wiener", "snrs_db=[5]", "noise.types=[car]", *SEGSNR]
PAIRS = ["denoiser=wiener", "corpus=pairs", "corpus.clean=clean", "corpus.noisy=noisy"]


@pytest.mark.parametrize(
    ("clean", "processed", "orphan"),
    [
        ("ann/001 ann/002 bob/001", "ann/001 bob/001 bob/002", "bob/002"),
        ("ann/001 ann/002", "ann/001 bob/002", "bob/002"),
        ("ann/002 bob/001", "ann_out/002 bob_out/002", "bob_out/002"),
        ("rec_a rec_a_b", "rec_a_c", "rec_a_c"),
        ("ann/a ann/b bob/c", "car/bob/b_out", "car/bob/b_out"),
        ("ann/001 ann/002 bob/001", "002", "002"),
        ("002 bob/001", "bob/002", "bob/002"),
        ("take take_1", "take_1 take_2", "take_2"),
    ],
)
def test_a_missing_reference_is_not_replaced_by_a_namesake(
    quick, wav, pairs, clean, processed, orphan
):
    for folder, names, audio in zip(("clean", "proc"), (clean, processed), pairs[0], strict=True):
        for name in names.split():
            is_orphan = (folder, name) == ("proc", orphan)
            wav(f"{folder}/{name}", np.resize(pairs[5][1], len(audio)) if is_orphan else audio)
    status, printed = quick("score", "clean", "proc", *SEGSNR)
    assert (status, f"proc/{orphan}.wav is not in clean" in printed) == (2, True)


def test_names_that_each_speaker_has_pair_by_their_folders(quick, wav, pairs):
    for speaker, (clean, _) in zip(("ann", "bob"), pairs, strict=False):
        wav(f"clean/{speaker}/001", clean)
        wav(f"proc/model/{speaker}/001_out", clean)
    assert quick("score", "clean", "proc", *SEGSNR, "out=run")[0] == 0
    assert (bench.load("run").segsnr > 30).all()


@pytest.mark.parametrize(
    ("clean", "processed"),
    [
        ("1/x 5/x", "0/1/x 5/5/x"),
        ("train/a test/b", "car/train/a train/test/b"),
        ("wav/a wav/b", "wav/a model/b"),
        ("ann/1 bob/2 ann/3 bob/3", "1 2"),
        ("ann/1 bob/1", "ann/car/1 bob/car/1"),
    ],
)
def test_folders_that_merely_share_a_name_still_pair(wav, pairs, clean, processed):
    for folder, names in {"clean": clean, "proc": processed}.items():
        for name, (audio, _) in zip(names.split(), pairs, strict=False):
            wav(f"{folder}/{name}", audio)
    Path("proc/linked").symlink_to("../clean")
    assert list(bench.score("clean", "proc", *SEGSNR).rows.segsnr > 30) == [True, True]


def test_mixed_rates_are_refused_unless_one_is_chosen_and_tables_give_it(quick, wav, pairs):
    for index, pair in enumerate(pairs[:3]):
        for folder, audio in zip(("clean", "noisy"), pair, strict=True):
            up = 2 if index else 1
            wav(f"{folder}/{index}", scipy.signal.resample_poly(audio, up, 1), 8000 * up)
    for command in ["score", "clean", "noisy"], PAIRS:
        status, printed = quick(*command, *SEGSNR)
        assert (status, "mixed sample rates" in printed) == (2, True)
    status, printed = quick(*PAIRS, *SEGSNR, "sample_rate=16000")
    assert (status, printed.count("scored at 16 kHz")) == (0, 2)


@pytest.mark.parametrize(
    ("link", "target"), [("latest", "v1"), ("again", "."), ("v1/up", ".."), ("b.wav", "v1/a.wav")]
)
def test_a_link_does_not_count_a_file_again(quick, wav, pairs, link, target):
    for folder, audio in zip(("clean", "noisy"), pairs[0], strict=True):
        wav(f"{folder}/v1/a", audio)
        Path(folder, link).symlink_to(target)
    quick("score", "clean", "noisy", *SEGSNR, "out=run")
    assert list(bench.load("run").utterance) == ["v1/a"]


def manifest_of(wav, pairs, header, last_cells):
    lines = [header]
    for index, cell in enumerate(last_cells):
        wav(f"clean/{index}", pairs[index][0])
        wav(f"noisy/{index}", pairs[index][1])
        lines.append(",".join(filter(None, [f"clean/{index}.wav", f"noisy/{index}.wav", cell])))
    Path("list.csv").write_text("\n".join(lines))
    return "corpus=csv", "corpus.path=list.csv", *RUN


@pytest.mark.parametrize(
    ("header", "cells", "tested"),
    [
        ("clean,noisy", ["", ""], 2),
        ("clean,noisy_wav,set", ["train", "test", "Train"], 1),
        ("Reference,Mixture,partition", ["training", "testing", "dev"], 1),
        ("clean_wav,noisy_wav,place", ["train", "car"], 2),
    ],
)
def test_a_manifests_noisy_files_and_splits_are_found(wav, pairs, header, cells, tested):
    rows = bench.run(*manifest_of(wav, pairs, header, cells)).query("system == 'noisy'")
    assert list(rows.noise) == ["noisy"] * tested


@pytest.mark.parametrize(
    ("header", "cells", "named"),
    [
        ("clean,recording", [""], "`recording` names audio"),
        ("clean,noisy,use", ["train", "eval"], "`use`"),
        ("clean,noisy,set", ["tr", "tt"], "`set`"),
        ("clean,noisy,is_train", ["1", "0"], "`is train`"),
        ("clean,noisy,old split,my split", ["train,test", "test,test"], "Name one `split`"),
    ],
)
def test_a_column_that_may_matter_is_not_ignored(quick, wav, pairs, header, cells, named):
    status, printed = quick(*manifest_of(wav, pairs, header, cells))
    assert (status, named in printed) == (2, True)


def test_librispeechs_two_test_sets_are_never_pooled(wav, pairs):
    for speaker, subset in (1, "test-clean"), (2, "test-other"):
        wav(f"books/{subset}/{speaker}/7/{speaker}-7-0001", pairs[speaker][0])
    words = ["corpus=librispeech", "corpus.root=books", *RUN]
    assert set(bench.run(*words).speaker) == {"1"}
    assert set(bench.run(*words, "corpus.subset=other").speaker) == {"2"}


def test_a_flat_folder_is_tested_whole(quick, wav, pairs):
    for index, (clean, _) in enumerate(pairs):
        wav(f"flat/{index}", clean)
        wav(f"nested/{index % 2}/{index}", clean)
    assert bench.run("corpus=folder", "corpus.root=flat", *RUN, "limit=6").utterance.nunique() == 6
    assert "8 files, 2 are the test split" in quick("corpus=folder", "corpus.root=nested", *RUN)[1]


@pytest.mark.parametrize(
    "learner",
    [
        ["denoiser=wiener", "metrics=[accuracy]"],
        ["denoiser=wiener", "metrics=[accuracy]", "recognizer.training=multi"],
        ["denoiser=ond", "metrics=[segsnr]"],
    ],
)
def test_nothing_trains_on_a_copy_of_a_test_file(quick, wav, pairs, learner):
    for name, index in {"a": 1, "copy": 0, "tested": 0}.items():
        wav(f"speech/ann/{name}", pairs[index][0])
        Path(f"speech/ann/{name}.txt").write_text("one")
    wav("speech/bob/tested", pairs[2][0])
    status, printed = quick("corpus=folder", "corpus.root=speech", *RUN[1:3], *learner)
    assert (status, "ann/tested is in both the training and the test" in printed) == (2, True)


def test_training_speech_may_not_hold_a_recording_of_a_test_string(quick, wav, pairs):
    for digit, (clean, _) in enumerate(pairs[:4]):
        wav(f"fsdd/{digit}_ann_0", clean)
    wav("more/other_name", pairs[2][0])
    words = ["corpus=fsdd", "corpus.root=fsdd", "training_speech=more", "denoiser=ond", *RUN[1:]]
    status, printed = quick(*words)
    assert (status, "in both the training and the test data" in printed) == (2, True)


@pytest.mark.parametrize("way", ["pairs", "csv"])
@pytest.mark.parametrize("noise_level", [1, 0.1])
def test_swapped_pairs_are_refused(quick, wav, pairs, way, noise_level):
    swapped = [(clean + noise_level * (noisy - clean), clean) for clean, noisy in pairs]
    words = manifest_of(wav, swapped, "clean,noisy,split,noise", ["test"] * 3)
    status, printed = quick(*(words if way == "csv" else PAIRS))
    assert (status, "swapped" in printed) == (2, True)


def test_pairs_of_different_speech_are_refused(quick, wav, pairs):
    for index in range(3):
        clean = pairs[index][0]
        wav(f"clean/{index}", clean)
        wav(f"noisy/{index}", np.resize(pairs[index + 4][1], len(clean)))
    status, printed = quick(*PAIRS, *SEGSNR)
    assert (status, "different speech" in printed) == (2, True)


def test_noisy_files_cannot_be_their_own_references(quick, wav, pairs):
    manifest_of(wav, pairs, "", [""])
    Path("list.csv").write_text("path,reference,noisy\nnoisy/0.wav,clean/0.wav,noisy/0.wav")
    status, printed = quick("corpus=csv", "corpus.path=list.csv", *RUN)
    assert (status, "name the same files" in printed) == (2, True)


def test_one_bad_pair_among_good_ones_enters_no_mean(wav, pairs):
    other_speech = pairs[6][0], np.resize(pairs[0][1], len(pairs[6][0]))
    words = manifest_of(wav, [*pairs[:6], other_speech, pairs[7][::-1]], "clean,noisy", [""] * 8)
    rows = bench.run(*words).query("system == 'noisy'")
    assert list(rows.segsnr.notna()) == [True] * 6 + [False] * 2
    assert "different speech" in rows.failure[6]
    assert "swapped" in rows.failure[7]
