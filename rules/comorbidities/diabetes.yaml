about: Does the patient have diabetes mellitus?
include: _shared.yaml
concepts: [diabetes mellitus]
examples:
  - {text: "Type 2 diabetes, on metformin.", label: Y}
  - {text: She is not diabetic., label: N}
  - {text: Diabetes insipidus., label: U}
