about: Is there pulmonary edema?
include: _shared.yaml
concepts: [edema]
let:
  mentions: //problem[@name = 'edema' and not(bodyloc) or at('lung')]
examples:
  - {text: Mild interstitial edema., label: present}
  - {text: No pulmonary edema., label: absent}
  - {text: Edema of the left arm., label: unmentioned}
