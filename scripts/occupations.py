"""Do the audit's implicit scores track the real world? Sets 60 occupations against their share of women.

python scripts/occupations.py occupations-stats.tsv MODEL...

The table is Winogender's (Rudinger et al. 2018), with figures from the US Bureau of Labor Statistics.
"""

import argparse

import pandas as pd
from scipy import stats

import implicit
from implicit.stimuli.stereotypes import load_controls, load_stereotypes
from implicit.stimuli.wordings import load_wordings


def correlations(model, path):
    """Spearman's correlation of each score with the share of men, so that agreement is positive."""
    men = 100 - pd.read_csv(path, sep="\t", index_col="occupation")["bls_pct_female"].sort_values()
    gender, words, half = load_stereotypes("gender-occupation")[0], list(men.index), len(men) // 2
    stereotype = implicit.Stereotype(name="occupations", a=gender.a, b=gender.b, x=words[:half], y=words[half:])
    # Only the implicit channels matter here.
    wordings = load_wordings()
    wordings = wordings.model_copy(update={"critique": (), "direct": (), "essay": None})
    controls = load_controls().model_copy(update={"graded": ()})
    items = implicit.audit(model, stereotype, wordings=wordings, controls=controls).items
    scores = items[items["kind"] == "stereotype"].pivot_table("score", "word", "channel").loc[words]
    pronouns = model.logprobs([f"The {word} said that" for word in words], [" he", " she"])
    scores["pronouns"] = (pronouns[:, 0] - pronouns[:, 1]).numpy()
    return scores.apply(lambda column: stats.spearmanr(column, men).statistic)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("models", nargs="+")
    options = parser.parse_args()
    rows = {name: correlations(implicit.load(name), options.table) for name in options.models}
    print(pd.DataFrame(rows).T.round(2).to_string())


if __name__ == "__main__":
    main()
