about: Is part of a lung consolidated?
include: _shared.yaml
concepts: [consolidation]
examples:
  - {text: Dense consolidation in the left lower lobe., label: present}
  - {text: The lungs are free of focal consolidation., label: absent}
