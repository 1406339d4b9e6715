"""How the supervised estimators here turn classes into yes-or-no responses."""

import numpy as np

from semclf.errors import SemclfError


class OneClassError(SemclfError, ValueError):
    """A ValueError too, as scikit-learn expects."""


def one_against_rest(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and those that are responses: each of many, or the second of two."""
    classes = np.unique(labels)
    if len(classes) < 2:
        raise OneClassError("Notes of two classes or more are needed, and these have one class.")
    return classes, classes[1:] if len(classes) == 2 else classes
