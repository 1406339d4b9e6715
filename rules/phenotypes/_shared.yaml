version: 1
about: >
  Eight common phenotypes, each decided from a patient's whole record. Each file states its criteria and its labels.

let:
  # What the patient has or had, as against what is denied, suspected or a relative's.
  diagnoses: //problem[@subject = 'patient'][@certainty = ('high', 'moderate')]
  results: //measurement[@subject = 'patient']
  drugs: //medication[@subject = 'patient']
  cells: //meta
  children: //note[patient/@age < 18 or meta[@name = 'age'] < 18]
optional-columns: age
