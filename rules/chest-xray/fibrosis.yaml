about: Is there fibrosis in a lung or the pleura?
include: _shared.yaml
concepts: [fibrosis]
let:
  mentions: //problem[not(bodyloc) or at('lung', 'pleura', 'mediastinum') or bodyloc = 'chest']
examples:
  - {text: Bibasilar pulmonary fibrosis., label: present}
  - {text: No fibrosis., label: absent}
  - {text: Cystic fibrosis., label: unmentioned}
