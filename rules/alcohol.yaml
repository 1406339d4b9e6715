about: Does the patient drink alcohol, however little?
include: _habit.yaml
hotspot: alcohol|etoh|ethanol|drink|drank|beer|wine|liquor|whisk|vodka|sober|sobriety|teetotal
concepts: [alcohol use]

let:
  # One who is not drunk, or not in withdrawal, may still drink.
  denied: $own[@certainty = 'no'][not(is-a('alcohol intoxication', 'alcohol withdrawal'))]

examples:
  - {text: He drinks a beer on Sundays., label: current}
  - {text: She is currently drinking a bottle of wine a day., label: current}
  - {text: He quit drinking alcohol in 2004., label: past}
  - {text: He was a heavy drinker in the past., label: past}
  - {text: History of alcohol abuse., label: unknown}
  - {text: No signs of alcohol withdrawal., label: unknown}
  - {text: History of alcohol abuse. He does not drink., label: past}
  - {text: No tobacco or alcohol., label: none}
  - {text: Her father was an alcoholic., label: unknown}
  - {text: She drinks plenty of water., label: unknown}
