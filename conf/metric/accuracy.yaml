about: Word accuracy of the recognizer, pooled from HResults' counts
from_recognizer: true
scores:
  accuracy:
    label: Word accuracy
    unit: "%"
    range: [null, 100]
    min_effect: 1.0
    counts: {total: words, errors: [substitutions, deletions, insertions]}
