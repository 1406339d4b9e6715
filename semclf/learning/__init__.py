"""Features, classifiers and model files."""

FEATURES = {
    "words": "semclf.learning.words:Words",
    "counts": "semclf.learning.words:Counts",
    "triples": "semclf.learning.semantic:Triples",
    "stream": "semclf.learning.semantic:Stream",
    "medications": "semclf.learning.chart:Medications",
    "measurements": "semclf.learning.chart:Measurements",
    "procedures": "semclf.learning.chart:Procedures",
    "columns": "semclf.learning.columns:columns",
}
CLASSIFIERS = {
    "boostexter": "semclf.learning.boosting:BoosTexter",
    "svm": "semclf.learning.classifiers:svm",
    "logistic": "semclf.learning.classifiers:logistic",
    "adaboost": "semclf.learning.classifiers:adaboost",
}
