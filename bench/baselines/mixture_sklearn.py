"""Baseline: 1,000 starts of a mixture of two full Gaussians, as a user of scikit-learn would fit it.

python mixture_sklearn.py faithful.csv
"""

import json
import sys
import time

import numpy as np
from sklearn.mixture import GaussianMixture

points = np.genfromtxt(sys.argv[1], delimiter=",", skip_header=1)[:, -2:]
# Its default tolerance already reaches the published log-likelihood. Which start is faster depends on the machine.
for start in ("kmeans", "random_from_data"):
    began = time.perf_counter()
    model = GaussianMixture(2, n_init=1000, init_params=start, random_state=0).fit(points)
    seconds = time.perf_counter() - began
    print(json.dumps({"peer": start, "agents_per_second": 1000 / seconds, "log_likelihood": model.score(points) * len(points)}))
