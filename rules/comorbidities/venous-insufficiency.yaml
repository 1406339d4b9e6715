about: Does the patient have venous insufficiency?
include: _shared.yaml
concepts: [venous insufficiency]
examples:
  - {text: Chronic venous insufficiency of both legs., label: Y}
  - {text: Renal insufficiency., label: U}
