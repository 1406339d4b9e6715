about: Is there a nodule in a lung, the pleura or the mediastinum?
include: _shared.yaml
concepts: [nodule]
let:
  mentions: //problem[not(bodyloc) or at('lung', 'pleura', 'mediastinum') or bodyloc = 'chest']
examples:
  - {text: A 6 mm nodule in the left lung., label: present}
  - {text: No suspicious pulmonary nodules., label: absent}
  - {text: Thyroid nodule., label: unmentioned}
