"""Generate the sample college: four years of friendships among numbered students."""

from pathlib import Path

import numpy as np
import pandas as pd

rng, here = np.random.default_rng(0), Path(__file__).parent
classes = np.repeat(np.arange(2021, 2028), 70)
students = pd.DataFrame(
    {
        "class": classes,
        "dorm": rng.choice(["North", "South"], len(classes)),
        "major": rng.choice(["arts", "history", "physics", None], len(classes)),
        "height": rng.normal(171, 9, len(classes)).round(),
    },
    pd.Index([f"s{number:03}" for number in range(len(classes))], name="id"),
)
first, second = np.triu_indices(len(classes), 1)
same_dorm = students["dorm"].to_numpy()[first] == students["dorm"].to_numpy()[second]
activity = rng.lognormal(0, 0.4, len(classes))
years = []
for year in range(2021, 2025):
    is_enrolled = (classes >= year) & (classes < year + 4)
    # First-year students hardly leave their dorms.
    chances = np.where(classes[first] == year + 3, np.where(same_dorm, 0.24, 0.004), 0.12)
    chances = np.where(classes[first] == classes[second], chances, 0.001 + 0.004 * same_dorm)
    chances *= activity[first] * activity[second] * is_enrolled[first] * is_enrolled[second]
    met = rng.random(len(first)) < chances
    ends = {"source": students.index[first[met]], "target": students.index[second[met]]}
    years.append(pd.DataFrame(ends).assign(year=year))
pd.concat(years).to_csv(here / "college.csv", index=False)
students.astype({"height": int}).to_csv(here / "college_students.csv")
