about: Is part of a lung airless or collapsed?
include: _shared.yaml
concepts: [atelectasis]
examples:
  - {text: Linear atelectasis at the left base., label: present}
  - {text: Right basilar atelectasis versus scar., label: possible}
  - {text: No atelectasis., label: absent}
