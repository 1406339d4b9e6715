about: Does the patient have gout?
include: _shared.yaml
concepts: [gout]
examples:
  - {text: Gout of the left great toe., label: Y}
  - {text: Gout versus cellulitis., label: Q}
  - {text: Pseudogout., label: U}
