about: Is there a hernia through the diaphragm, such as a hiatal one?
include: _shared.yaml
concepts: [hernia]
let:
  mentions: //problem[@name = 'hernia' and not(bodyloc) or is-a('diaphragmatic hernia')]
examples:
  - {text: Moderate hiatal hernia., label: present}
  - {text: No hiatal hernia., label: absent}
  - {text: Umbilical hernia., label: unmentioned}
