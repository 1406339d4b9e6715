about: Is there a mass in a lung, the pleura or the mediastinum?
include: _shared.yaml
concepts: [mass]
let:
  mentions: //problem[not(bodyloc) or at('lung', 'pleura', 'mediastinum') or bodyloc = 'chest']
examples:
  - {text: There is a 5 cm mass in the right upper lobe., label: present}
  - {text: No lung mass., label: absent}
  - {text: Left breast mass., label: unmentioned}
