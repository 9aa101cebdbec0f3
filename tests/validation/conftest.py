import numpy as np
import pytest


@pytest.fixture(scope="session")
def cases():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4)).round(1)
    y = (X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=300) > 0).astype(int)
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y
