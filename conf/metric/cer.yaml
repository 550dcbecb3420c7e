about: Character error rate of the recognizer, pooled from counts
from_recognizer: true
scores:
  cer:
    label: CER
    unit: "%"
    range: [0, null]
    higher_is_better: false
    min_effect: 0.25
    counts: {total: characters, errors: [character_errors], is_error_rate: true}
