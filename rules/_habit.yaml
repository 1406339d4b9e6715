# Shared by alcohol and drug-use, which name the habit under `concepts`.
version: 1
labels: [current, past, none, unknown]
default: unknown

let:
  own: //problem[@subject = 'patient']
  used: $own[@certainty = ('high', 'moderate')]
  denied: $own[@certainty = 'no']
  # A denial covers its own concept and the kinds of it: "no IV drugs" says nothing of cocaine.
  denied-names: distinct-values($denied/@name)
  given-up: $used[(@name, kind-of) = $denied-names]

rules:
  - id: uses-now
    label: current
    when: $used[@status = 'now']
  - id: stopped
    label: past
    when: $used[change = 'stopped']
  - id: uses
    label: current
    when: $used[@status = 'unk']
  - id: used-before
    label: past
    when: $used[@status = 'previous']
  - id: used-but-does-not
    label: past
    when: if ($given-up) then ($given-up, $denied) else ()
  - id: undated-history  # It does not say whether the use goes on.
    label: unknown
    when: $used
  - id: denied
    label: none
    when: $denied
