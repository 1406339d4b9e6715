"""Topic models of short notes, and the ranking SVM that reads them."""

FEATURES = {
    "svd": "semclf.learning.topics.features:Svd",
    "lda": "semclf.learning.topics.features:lda",
    "slda": "semclf.learning.topics.features:slda",
    "medlda": "semclf.learning.topics.features:medlda",
    "variational-lda": "semclf.learning.topics.features:variational_lda",
    "variational-medlda": "semclf.learning.topics.features:variational_medlda",
}
CLASSIFIERS = {"auc-svm": "semclf.learning.topics.ranking:AucSVM"}
