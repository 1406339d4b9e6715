about: Is the patient obese?
include: _shared.yaml
concepts: [obesity]
examples:
  - {text: A morbidly obese man., label: Y}
  - {text: She is not obese., label: N}
  - {text: He is overweight., label: U}
