about: >
  Heart failure by ejection fraction (EF), after the 2022 AHA/ACC/HFSA guideline. It needs a diagnosis of heart
  failure. Reduced: the latest EF is 40% or less. Improved: an earlier EF was, and the latest is higher.
  Mildly reduced: the latest is 41 to 49%. Preserved: 50% or more. With no EF, the type is unknown.
include: _shared.yaml
level: patient
labels: [reduced, improved, mildly reduced, preserved, unknown EF, absent]
default: absent

let:
  failure: $diagnoses[is-a('heart failure')]
  ef: $results[@name = 'ejection fraction'][@value][not(says('gall ?bladder|\bHIDA\b'))]
  # Those that a note only looks back on, as in "down from 55%" and "prior EF 60%".
  recalled: >
    $ef[matches(substring(../@text, 1, @end - ../@start),
                '(from|(prior|previous|previously|baseline)( (lv)?ef| ejection fraction)?( of| was|:)?) [\d-]+%?$', 'i')]
  last-ef: (latest($ef except $recalled), latest($ef))[1]
  low: $ef[@value < 40 or (@value = 40 and not(@comparator = '>'))]
  worst-ef: lowest($low)

rules:
  - {id: reduced, label: reduced, when: $failure and $last-ef and exists($last-ef intersect $low)}
  - {id: improved, label: improved, when: $failure and $worst-ef and $last-ef}
  - {id: mildly-reduced, label: mildly reduced, when: $failure and $last-ef and $last-ef/@value < 50}
  - {id: preserved, label: preserved, when: $failure and $last-ef}
  - {id: no-ef, label: unknown EF, when: $failure}

examples:
  - notes:
      - {date: 2023-02-01, text: Admitted with congestive heart failure.}
      - {date: 2023-02-03, text: "Echo: EF 25%."}
    label: reduced
  - notes:
      - {date: 2021-05-01, text: CHF with an EF of 30%.}
      - {date: 2023-05-01, text: LVEF 55%.}
    label: improved
  - {text: Heart failure. Ejection fraction 45%., label: mildly reduced}
  - {text: CHF. EF 60-65%., label: preserved}
  - {text: History of CHF., label: unknown EF}
  - {text: No heart failure. EF 35%., label: absent}
  - {text: "CHF. EF 25%, down from 55%.", label: reduced}
  - {text: "CHF. EF 55%, up from 25%.", label: improved}
  - {text: CHF. EF improved from 25% to 50%., label: improved}
  - {text: CHF. EF 30% today. Prior EF 60%., label: reduced}
  - {text: CHF. Previous EF of 30%., label: reduced}
  - {text: CHF. EF >40%., label: mildly reduced}
  - {text: CHF. EF 30%. Gallbladder EF 65%., label: reduced}
  - notes:
      - {date: 2023-01-01, text: CHF. EF 25%.}
      - {date: 2023-05-01, text: Echo in 2015 showed EF 60%.}
    label: reduced
