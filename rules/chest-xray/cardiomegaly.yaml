about: Is the heart enlarged?
include: _shared.yaml
concepts: [cardiomegaly]
examples:
  - {text: The heart is mildly enlarged., label: present}
  - {text: Stable cardiomegaly., label: present}
  - {text: The heart is not enlarged., label: absent}
