about: Does the patient have high triglycerides?
include: _shared.yaml
concepts: [hypertriglyceridemia]
examples:
  - {text: "Hypertriglyceridemia, on fenofibrate.", label: Y}
  - {text: High cholesterol., label: U}
