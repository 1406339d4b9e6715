about: >
  The systemic inflammatory response syndrome in adults (1992): two of these in one note, in its text or columns.
  Temperature over 38 or under 36 °C; heart rate over 90; respiratory rate over 20 or pCO2 under 32 mmHg;
  white cells over 12 or under 4, or bands over 10%. A column's temperature may be in °C or °F, and its white
  cells per microlitre. Children have other limits, so a note about one does not count.
include: _shared.yaml
labels: [present, absent]
default: absent
optional-columns: [temperature, temp, bt, heart rate, hr, pulse, respiratory rate, resp rate, rr, wbc]

let:
  temperature: >
    $results[@name = 'temperature'][@value > 38 or @value < 36]
    | $cells[@name = ('temperature', 'temp', 'bt')][(. > 24 and . < 36) or (. > 38 and . < 96.8) or . > 100.4]
  heart: >
    $results[@name = 'heart rate'][@value > 90] | $cells[@name = ('heart rate', 'hr', 'pulse')][. > 90]
  breathing: >
    $results[@name = 'respiratory rate'][@value > 20] | $results[@name = 'pco2'][@value < 32]
    | $cells[@name = ('respiratory rate', 'resp rate', 'rr')][. > 20]
  white-cells: >
    $results[@name = 'white cell count'][@value > 12 or @value < 4] | $results[@name = 'band percent'][@value > 10]
    | $cells[@name = 'wbc'][(. > 0 and . < 4) or (. > 12 and . < 4000) or . > 12000]
  # The notes that have each sign, and then those that have two.
  t: $temperature/ancestor::note
  h: $heart/ancestor::note
  b: $breathing/ancestor::note
  w: $white-cells/ancestor::note
  two: (($t | $h) intersect ($b | $w)) | ($t intersect $h) | ($b intersect $w)
  first: first($two except $children)

rules:
  - id: two-signs
    label: present
    when: >
      ($temperature | $heart | $breathing | $white-cells)[ancestor::note is $first]

examples:
  - {text: "T 102.1, HR 118, RR 18, BP 124/70.", label: present}
  - {text: Feels hot. WBC 15.2., columns: {heartrate: 104}, label: present}
  - {text: Cough., columns: {Temp: 101.2, RR: 26}, label: present}
  - {text: Cough., columns: {temperature: 98.6, heartrate: 110, resprate: n/a}, label: absent}
  - {text: "2-year-old boy. HR 120, RR 28.", label: absent}
  - notes:
      - {date: 2023-01-01, text: Temp 39.0 C.}
      - {date: 2023-09-01, text: HR 110.}
    label: absent
