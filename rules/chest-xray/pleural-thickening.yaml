about: Is the pleura thickened?
include: _shared.yaml
concepts: [pleural thickening]
examples:
  - {text: Biapical pleural thickening., label: present}
  - {text: No pleural thickening., label: absent}
  - {text: Peribronchial thickening., label: unmentioned}
