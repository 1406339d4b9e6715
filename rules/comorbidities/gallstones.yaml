about: Does the patient have gallstones, or have they had them?
include: _shared.yaml
concepts: [cholelithiasis]
examples:
  - {text: Ultrasound shows cholelithiasis., label: Y}
  - {text: No gallstones., label: N}
  - {text: Kidney stones., label: U}
