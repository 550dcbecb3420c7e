language: en       # of the speech; it chooses the normaliser
sample_rate: null  # the rate that it wants to hear; by default 8000 or 16000
device: ${device}  # with cuda it is run in one process only, so the GPU holds one copy
