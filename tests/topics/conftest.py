import numpy as np
import pytest
from scipy.sparse import csr_matrix


@pytest.fixture(scope="session")
def planted():
    """Counts drawn from three topics of ten words each, and the proportions behind them."""
    random = np.random.default_rng(0)
    topics = np.kron(np.eye(3), np.full(10, 0.1))
    proportions = random.dirichlet([0.6, 0.2, 0.1], 600)
    return csr_matrix([random.multinomial(20, row @ topics) for row in proportions]), proportions
