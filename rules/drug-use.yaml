about: Does the patient use drugs of abuse? Caffeine and medicines taken as prescribed do not count.
include: _habit.yaml
hotspot: drug|substance|illicit|ivd[au]|cocaine|crack|heroin|marijuana|cannabi|\bthc\b|meth|opi[ao]|narcotic
concepts: [drug use]

examples:
  - {text: He smokes marijuana on weekends., label: current}
  - {text: She is still using heroin., label: current}
  - {text: He stopped using cocaine in 2010., label: past}
  - {text: History of IV drug abuse. Denies drug use., label: past}
  - {text: Used marijuana as a teenager., label: past}
  - {text: History of cocaine abuse., label: unknown}
  - {text: History of cocaine abuse. Denies IV drug use., label: unknown}
  - {text: Denies illicit drugs., label: none}
  - {text: Her brother uses cocaine., label: unknown}
  - {text: No known drug allergies. Two coffees a day., label: unknown}
