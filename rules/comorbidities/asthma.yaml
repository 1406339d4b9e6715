about: Does the patient have asthma?
include: _shared.yaml
concepts: [asthma]
examples:
  - {text: Asthma since childhood., label: Y}
  - {text: Possible asthma., label: Q}
  - {text: No history of asthma., label: N}
  - {text: Her son has asthma., label: U}
