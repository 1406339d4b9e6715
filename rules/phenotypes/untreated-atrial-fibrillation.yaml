about: >
  Atrial fibrillation without anticoagulation. The latest note that says whether the patient takes an anticoagulant
  decides; an antiplatelet drug is not one, nor is heparin for a flush or to prevent DVT.
  It does not weigh the risks of stroke and bleeding.
include: _shared.yaml
level: patient
labels: [not anticoagulated, anticoagulated, no atrial fibrillation]
default: no atrial fibrillation

let:
  fibrillation: $diagnoses[is-a('atrial fibrillation')]
  therapy: >
    $drugs[is-a('anticoagulant')]
    [not(is-a('heparin', 'enoxaparin') and says('flush|(DVT|VTE) (prophylaxis|ppx)'))]
  last-taken: latest($therapy[@state = 'current'])
  # That the patient once took some other anticoagulant says nothing of this one.
  mentions: >
    $therapy[@state = ('current', 'no') or (@state = 'past' and
             (not($last-taken) or @name = $last-taken/(@name | kind-of) or kind-of = $last-taken/@name))]
  last-note: latest($mentions)/ancestor::note
  last-word: $mentions[ancestor::note is $last-note]
  taken: $last-word[@state = 'current']

rules:
  - {id: treated, label: anticoagulated, when: $fibrillation and $taken}
  - {id: untreated, label: not anticoagulated, when: "if ($fibrillation) then ($fibrillation, $last-word) else ()"}

examples:
  - {text: Atrial fibrillation. Takes aspirin., label: not anticoagulated}
  - {text: AFib. Allergic to Coumadin., label: not anticoagulated}
  - {text: Atrial fibrillation. Stopped warfarin and started apixaban., label: anticoagulated}
  - notes:
      - {date: 2022-03-01, text: Atrial fibrillation on warfarin.}
      - {date: 2023-08-14, text: Warfarin was discontinued after a GI bleed.}
    label: not anticoagulated
  - {text: No atrial fibrillation., label: no atrial fibrillation}
  - {text: AFib. SQ heparin for DVT prophylaxis., label: not anticoagulated}
  - {text: AFib. On a heparin drip., label: anticoagulated}
  - notes:
      - {date: 2023-01-01, text: AFib on apixaban.}
      - {date: 2023-05-01, text: Was on warfarin in 2015.}
    label: anticoagulated
  - notes:
      - {date: 2023-01-01, text: AFib on apixaban.}
      - {date: 2023-05-01, text: Anticoagulation was stopped.}
    label: not anticoagulated
