about: Does the report find pneumonia?
include: _shared.yaml
concepts: [pneumonia]
examples:
  - {text: Opacity consistent with pneumonia., label: present}
  - {text: Possible early pneumonia., label: possible}
  - {text: No evidence of pneumonia., label: absent}
  - {text: "INDICATION: Pneumonia.\n\nIMPRESSION: Clear lungs.", label: unmentioned}
