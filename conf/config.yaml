defaults:
  - denoiser: best
  - corpus: embedded
  - noise: synthetic
  - recognizer: hmm
  - _self_

snrs_db: [-5, 0, 5, 10, 15, 20]  # from the active speech level; inf adds clean speech
distortions: [none]              # more conditions, as in [none,reverb,reverb+opus]; see conf/distortion
test_noises: null                # the noise types to score, if not noise.types, which training hears
metrics: ${oc.select:corpus.default_metrics,[pesq,segsnr,stoi,accuracy]}
split: test                      # or dev, the only split to tune on
limit: ${oc.select:corpus.default_limit,null}  # most clean utterances, spread over speakers
folds: ${oc.select:corpus.default_folds,null}  # groups of speakers, each tested by the others' models
seed: 0                          # several are pooled into one table
sample_rate: ${oc.select:corpus.default_sample_rate,null}  # 8000 to 48000; by default the files' own
training_speech: null            # a folder of clean speech in place of the training split
resample: auto                   # the unit of intervals: speaker or utterance; auto is speaker from five

race: null                       # a score, such as pesq_raw: stop scoring the settings that trail in it
out: null                        # by default a new folder under results/
cache: ${oc.env:BENCH_CACHE,null}  # by default the user's cache folder
cache_audio_gb: 2                # denoised audio kept, so that a new metric need not denoise
workers: null                    # processes; by default one per core
device: cpu                      # or cuda or cuda:N: where a pretrained recognizer runs
dask: null                       # a Dask scheduler's address, to use its workers
shards: 4                        # jobs to submit with hydra/launcher=submitit_slurm
