version: 1
about: "The 16 diseases of the i2b2 2008 obesity challenge: Y present, Q questionable, N absent, U unmentioned."
# These are the challenge's textual judgements: what the note says, with nothing inferred from drugs or results.
labels: [Y, Q, N, U]
default: U

let:
  # A file narrows this where some kinds of its concept do not count.
  mentions: //problem
  own: $mentions[@subject = 'patient']

rules:
  - id: stated
    label: Y
    when: $own[@certainty = ('high', 'moderate')]
  - id: questioned
    label: Q
    when: $own[@certainty = 'low']
  - id: denied
    label: N
    when: $own[@certainty = 'no']
