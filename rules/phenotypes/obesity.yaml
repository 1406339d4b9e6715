about: >
  Obesity: a diagnosis, or a body mass index (BMI) of 30 or more at any time. Where a note about an adult gives
  a weight and a height, the BMI is worked out from them.
include: _shared.yaml
level: patient
labels: [present, absent]
default: absent

let:
  adult-notes: //note except $children

rules:
  - {id: diagnosis, label: present, when: "$diagnoses[is-a('obesity')]"}
  - {id: bmi, label: present, when: "$results[@name = 'body mass index'][@value >= 30][not(@comparator = ('<', '<='))]"}
  - id: weight-and-height
    label: present
    when: >
      for $note in $adult-notes
      return let $own := $note//measurement[@name = ('weight', 'height')][@subject = 'patient'][@value],
                 $weight := latest($own[@name = 'weight']),
                 $height := latest($own[@name = 'height'][@value > 120])
      return if ($weight/@value div math:pow($height/@value div 100, 2) >= 30) then ($weight, $height) else ()

examples:
  - {text: Morbidly obese woman., label: present, rule: diagnosis}
  - {text: BMI 34.2., label: present, rule: bmi}
  - {text: Weight 110 kg. Height 170 cm., label: present, rule: weight-and-height}
  - {text: Weight 80 kg. Height 180 cm. BMI 24.7., label: absent}
  - {text: Her father is obese., label: absent}
