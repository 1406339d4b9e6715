about: >
  Type 2 diabetes. Present with a diagnosis of type 2; or with diabetes of no stated type and a drug for it other
  than insulin; or with an HbA1c of 6.5% or more and either a diagnosis, such a drug or a second day's result.
  Possible with just a diagnosis of no stated type, or just one such HbA1c. Type 1 or another cause rules it out,
  unless type 2 is named on more days. A drug alone does not count, since these drugs have other uses.
include: _shared.yaml
level: patient
labels: [present, possible, other diabetes, absent]
default: absent

let:
  type-2: $diagnoses[is-a('type 2 diabetes mellitus')]
  other: $diagnoses[is-a('type 1 diabetes mellitus', 'steroid-induced diabetes', 'maturity-onset diabetes of the young')]
  diabetes: $diagnoses[is-a('diabetes mellitus')]
  treated: $drugs[is-a('antidiabetic')][not(is-a('insulin'))][@state = 'current']
  high-a1c: $results[@name = 'hemoglobin a1c'][@value >= 6.5][not(@comparator = ('<', '<='))]
  # A result that is copied into a later note keeps its own date.
  a1c-days: count(distinct-values($high-a1c ! string((@date[string-length() = 10], ancestor::note/@date)[1])))

rules:
  - {id: named, label: present, when: "if (not($other) or distinct-days($type-2) > distinct-days($other)) then $type-2 else ()"}
  - {id: other-type, label: other diabetes, when: $other}
  - {id: diagnosis-and-drug, label: present, when: $diabetes and $treated}
  - {id: confirmed-a1c, label: present, when: $high-a1c and ($diabetes or $treated or $a1c-days >= 2)}
  - {id: one-sign, label: possible, when: $diabetes | $high-a1c}

examples:
  - {text: History of type 2 diabetes., label: present, rule: named}
  - {text: Diabetic on metformin., label: present, rule: diagnosis-and-drug}
  - notes:
      - {date: 2023-01-10, text: HbA1c 7.1%.}
      - {date: 2023-04-18, text: HbA1c 55 mmol/mol.}
    label: present
    rule: confirmed-a1c
  - {text: HbA1c 7.1%., label: possible}
  - {text: Type 1 diabetes. HbA1c 9.2%., label: other diabetes}
  - {text: Takes metformin for polycystic ovary syndrome., label: absent}
  - {text: Her mother has type 2 diabetes. HbA1c 5.4%., label: absent}
  - notes:
      - {date: 2023-01-01, text: A1c 7.2%.}
      - {date: 2023-05-01, text: A1c was 7.2% on 1/1/2023.}
    label: possible
