version: 1
about: What a chest X-ray report finds, as 14 tasks.
labels: [present, possible, absent, unmentioned]
default: unmentioned

let:
  # A file narrows this where its concept also occurs outside the chest.
  mentions: //problem
  # The reason for the study is not a finding of it.
  read: $mentions[@subject = 'patient'][not(in-section('indication', 'history of present illness', 'comparison'))]
  resolved: $read[change = 'stopped']
  seen: $read[not(@status = 'history')] except $resolved

rules:
  - id: stated
    label: present
    when: $seen[@certainty = ('high', 'moderate')]
  - id: hedged
    label: possible
    when: $seen[@certainty = 'low']
  - id: denied
    label: absent
    when: $read[@certainty = 'no']
  - id: resolved
    label: absent
    when: $resolved
