about: Word error rate of the recognizer, pooled from counts
from_recognizer: true
scores:
  wer:
    label: WER
    unit: "%"
    range: [0, null]
    higher_is_better: false
    min_effect: 0.5
    counts: {total: words, errors: [word_errors], is_error_rate: true}
