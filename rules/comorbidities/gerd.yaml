about: Does the patient have gastroesophageal reflux disease?
include: _shared.yaml
concepts: [gastroesophageal reflux disease]
examples:
  - {text: "GERD, on omeprazole.", label: Y}
  - {text: Vesicoureteral reflux., label: U}
