about: >
  Chronic kidney disease of stage 3 or worse, after KDIGO. Present with two eGFRs under 60 at least 90 days apart,
  and no eGFR of 60 or more in a note from the first of them on. Possible with a diagnosis but not those
  results, or where the latest eGFR is under 60.
include: _shared.yaml
level: patient
labels: [present, possible, absent]
default: absent

let:
  egfr: $results[@name = 'egfr'][@value]
  last-normal: latest($egfr[@value >= 60][not(@comparator = '<' and @value = 60)])
  low: >
    $egfr[@value < 60 or (@value = 60 and @comparator = '<')][not(@comparator = ('>', '>='))]
    [not(days($last-normal, .) <= 0)]
  # A result that is copied into a later note keeps its own date.
  dates: ($low ! string((@date[string-length() = 10], ancestor::note/@date)[1]))[. != '']

rules:
  - {id: two-low-results, label: present, when: "$low and days(min($dates), max($dates)) >= 90"}
  - {id: diagnosis, label: possible, when: "$diagnoses[is-a('chronic kidney disease')][not(stage/@number < 3)]"}
  - {id: low-result, label: possible, when: $low}

examples:
  - notes:
      - {date: 2023-01-05, text: eGFR 48.}
      - {date: 2023-06-20, text: "Creatinine 1.7, eGFR 44."}
    label: present
  - notes:
      - {date: 2023-01-05, text: eGFR 48.}
      - {date: 2023-02-01, text: eGFR 44.}
    label: possible
    rule: low-result
  - notes:
      - {date: 2022-01-05, text: eGFR 35.}
      - {date: 2022-06-01, text: eGFR 41.}
      - {date: 2023-01-09, text: eGFR >60.}
    label: absent
  - {text: CKD stage 3., label: possible, rule: diagnosis}
  - {text: CKD stage 2. eGFR 75., label: absent}
  - {text: eGFR >59., label: absent}
  - notes:
      - {date: 2023-01-01, text: eGFR 45.}
      - {date: 2023-05-01, text: eGFR was 45 on 1/1/2023.}
    label: possible
