(:~
about: Does the patient smoke tobacco? The library's `smoking`, in XQuery.
labels: [CURRENT SMOKER, PAST SMOKER, SMOKER, NON-SMOKER, UNKNOWN]
default: UNKNOWN
concepts: [tobacco use]
examples:
  - {text: She still smokes half a pack a day., label: CURRENT SMOKER}
  - {text: "Tobacco: 1 ppd.", label: CURRENT SMOKER}
  - {text: He quit smoking three months ago., label: CURRENT SMOKER}
  - {text: Does not smoke. Quit in 1990., label: PAST SMOKER}
  - {text: He has a 20 pack-year smoking history. He does not smoke now., label: PAST SMOKER}
  - {text: History of tobacco abuse., label: SMOKER}
  - {text: Denies tobacco and alcohol., label: NON-SMOKER}
  - {text: Her husband smokes., label: UNKNOWN}
:)
let $own := //problem[@subject = 'patient'][not((@name, kind-of) = ('smokeless tobacco use', 'vaping'))]
let $smoked := $own[@certainty = ('high', 'moderate')]
let $denied := $own[@certainty = 'no']
let $quit := $smoked[@status = 'previous']
return (
  <rule id="smokes-now" label="CURRENT SMOKER">{ $smoked[@status = 'now'] }</rule>,
  <rule id="quit-within-a-year" label="CURRENT SMOKER">{
    for $mention in $quit
    where $mention/ago < 1
    order by min($mention/ago)
    return $mention
  }</rule>,
  <rule id="quit" label="PAST SMOKER">{ $quit }</rule>,
  <rule id="smokes" label="CURRENT SMOKER">{ $smoked[@status = 'unk'] }</rule>,
  <rule id="smoked-but-does-not" label="PAST SMOKER">{
    if ($smoked and $denied) then ($smoked, $denied) else ()
  }</rule>,
  <rule id="undated-history" label="SMOKER">{ $smoked }</rule>,
  <rule id="denied" label="NON-SMOKER">{ $denied }</rule>
)
