about: >
  Eligibility for lung cancer screening, after the USPSTF (2021): aged 50 to 80, 20 pack-years or more, and smokes
  or quit within 15 years. Packs a day times years count as pack-years. Ages and years run to the latest note.
  Possible where a smoker is not ruled out, but the age, the amount or the time of quitting is not given.
  A patient who has had lung cancer needs surveillance, not screening.
include: _shared.yaml
level: patient
labels: [eligible, possible, not eligible]
default: not eligible

let:
  today: latest(//note)
  aged: latest(//patient[@age])
  age: $aged/@age + days($aged, $today) div 365.25
  smoking: $diagnoses[is-a('tobacco use')][not(is-a('smokeless tobacco use', 'vaping'))]
  pack-years: >
    max(($smoking/amount[@unit = 'pack-years'],
         $smoking ! (highest(amount[@unit = 'packs/day']) * highest(duration[. > 0]))))
  last-note: latest($smoking[@status != 'history'])/ancestor::note
  lately: $smoking[ancestor::note is $last-note]
  smokes: >
    $lately[@status = 'now' or (@status = 'unk' and not(amount/@unit = 'pack-years' or $lately/@status = 'previous'))]
  quit: latest($smoking[@status = 'previous'][ago >= 0])
  years-since: if ($smokes) then 0 else lowest($quit/ago) + days($quit, $today) div 365.25

rules:
  - {id: lung-cancer, label: not eligible, when: "$diagnoses[is-a('lung cancer')]"}
  - {id: outside-criteria, label: not eligible, when: $smoking and ($age < 50 or $age >= 81 or $pack-years < 20 or $years-since > 15)}
  - {id: all-criteria, label: eligible, when: $smoking and $aged and exists($pack-years) and exists($years-since)}
  - {id: incomplete, label: possible, when: $smoking}

examples:
  - {text: 62-year-old man. He smokes 1 pack a day for 40 years., label: eligible}
  - notes:
      - {date: 2020-02-01, text: 48-year-old woman with a 30 pack-year smoking history.}
      - {date: 2024-03-01, text: Quit smoking 2 years ago.}
    label: eligible
  - {text: 70-year-old man. 40 pack-year smoking history. Quit smoking 25 years ago., label: not eligible}
  - {text: 35-year-old smoker., label: not eligible}
  - {text: 66-year-old former smoker., label: possible}
  - {text: 66-year-old smoker with lung cancer., label: not eligible}
