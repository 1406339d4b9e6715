about: Is there air in the pleural space?
include: _shared.yaml
concepts: [pneumothorax]
examples:
  - {text: Small right apical pneumothorax., label: present}
  - {text: No pneumothorax., label: absent}
  - {text: History of pneumothorax., label: unmentioned}
