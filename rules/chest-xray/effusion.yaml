about: Is there fluid in the pleural space?
include: _shared.yaml
concepts: [effusion]
let:
  mentions: //problem[not(bodyloc) or at('lung', 'pleura') or bodyloc = 'chest']
examples:
  - {text: Small left pleural effusion., label: present}
  - {text: A trace effusion cannot be excluded., label: possible}
  - {text: No pneumothorax or effusion., label: absent}
  - {text: The right pleural effusion has resolved., label: absent}
  - {text: Large pericardial effusion., label: unmentioned}
