about: Is there an infiltrate in a lung?
include: _shared.yaml
concepts: [infiltrate]
examples:
  - {text: Patchy right lower lobe infiltrate., label: present}
  - {text: Questionable lingular infiltrate., label: possible}
  - {text: No focal infiltrates., label: absent}
