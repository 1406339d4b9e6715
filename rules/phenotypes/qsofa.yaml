about: >
  The quick SOFA score of Sepsis-3 (2016) in adults: two of these in one note, in its text or columns. Respiratory
  rate of 22 or more; systolic pressure of 100 mmHg or less; altered mental status, or a Glasgow coma scale under 15.
include: _shared.yaml
labels: [present, absent]
default: absent
optional-columns: [respiratory rate, resp rate, rr, sbp, systolic bp, gcs]

let:
  breathing: >
    $results[@name = 'respiratory rate'][@value >= 22]
    | $cells[@name = ('respiratory rate', 'resp rate', 'rr')][. >= 22]
  pressure: >
    $results[@name = 'systolic blood pressure'][@value <= 100]
    | $cells[@name = ('sbp', 'systolic bp')][. > 0 and . <= 100]
  mentation: >
    $diagnoses[is-a('altered mental status')][@status = ('now', 'unk')]
    | $results[@name = 'glasgow coma scale'][@value < 15] | $cells[@name = 'gcs'][. >= 3 and . < 15]
  # The notes that have each sign, and then those that have two.
  b: $breathing/ancestor::note
  p: $pressure/ancestor::note
  m: $mentation/ancestor::note
  two: ($b intersect $p) | (($b | $p) intersect $m)
  first: first($two except $children)

rules:
  - {id: two-signs, label: present, when: "($breathing | $pressure | $mentation)[ancestor::note is $first]"}

examples:
  - {text: "BP 88/50, RR 26.", label: present}
  - {text: Confused since this morning., columns: {SBP: 92}, label: present}
  - {text: No confusion., columns: {sbp: 92, resprate: 16}, label: absent}
  - {text: "BP 88/50, RR 26.", columns: {age: 3}, label: absent}
