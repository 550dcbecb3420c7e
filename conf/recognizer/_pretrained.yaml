revision: main    # a branch, tag or commit of that name
language: en      # of the speech; it also chooses the normaliser
beams: 1          # 1 is greedy decoding
options: {}       # further keywords of the model's generate()
batch_size: null  # by default 32 on a GPU, and 1 on the CPU
device: ${device}
engine: auto      # CTranslate2 for greedy Whisper on the CPU, and else transformers; or transformers
precision: float32  # or int8, on CTranslate2: faster, and a word differs now and then
