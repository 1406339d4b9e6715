about: Is there pulmonary emphysema?
include: _shared.yaml
concepts: [emphysema]
examples:
  - {text: Emphysematous changes in both lungs., label: present}
  - {text: No emphysema., label: absent}
  - {text: Subcutaneous emphysema., label: unmentioned}
