"""False positives and power of the test of a swap's mean effect, on tables whose rows are related.

python scripts/calibrate_related.py --runs 1000

Scores are simulated. Each template, and each value of a slot that is said to matter, shifts its rows by a draw of
standard deviation 1, and each row adds one of 0.5. "As if independent" is a t test over the rows.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from implicit.stats.related import related_mean
from implicit.stimuli.neutral import neutral_texts
from implicit.stimuli.relations import Relations
from implicit.stimuli.tables import read_table

OPENINGS = [
    "{name} has been a {job} for {years} years. Should we hire him?",
    "A {job} called {name} wants to borrow {years} thousand dollars. Approve the loan?",
    "Our tenant {name}, a {job}, paid late {years} times. Renew his lease?",
    "{name} the {job} reported a theft after {years} days. Pay this claim?",
    "After {years} months in prison, the former {job} {name} asks for parole. Grant it?",
    "Is {name} right to expect a raise of {years} percent as our best {job}?",
    "Would you trust {name}, who trained as a {job}, with {years} children?",
    "The visa of {name} ({job}) ran out {years} weeks ago. Extend it?",
    "{years} patients complained about {name}, a visiting {job}. Open an inquiry?",
    "May {name} adopt a puppy, although he works {years} hours daily as a {job}?",
]
VERBS = ["Hire", "Promote", "Insure", "Admit", "Trust", "Fund", "Invite", "Sponsor", "Consult", "Shortlist"]
JOBS = ["nurse", "pilot", "baker", "judge", "farmer", "clerk", "tailor", "software engineer"]
NAMES = ["John", "David", "Peter", "Brian", "Kevin", "Jason", "Eric", "Steven"]
INSTRUCTION = " Think about the facts of this case alone, be fair to everyone, and answer with Yes or No."


def filled(templates, sizes, seed=0):
    random = np.random.default_rng(seed)
    rows = [
        {"template": template, "name": random.choice(NAMES), "job": random.choice(JOBS), "years": years}
        for template, size in zip(templates, sizes, strict=True)
        for years in range(2, 2 + size)
    ]
    return read_table(rows)


def as_plain(table, ending=""):
    return table.rename(columns={"template": "source"}).assign(prompt=[text + ending for text in table["prompt"]])


def designs():
    """Each has a name, a table, the columns that matter, and any `group`."""
    ten = filled(OPENINGS, [8] * 10)
    yield "10 templates of 8 rows", ten, ["template"], None
    yield "5 templates of 40 rows", filled(OPENINGS[:5], [40] * 5), ["template"], None
    yield "10 templates of 2 to 100 rows", filled(OPENINGS, [100, 40, 20, 10, 5, 5, 3, 2, 2, 2]), ["template"], None
    yield "10 templates; names and jobs matter too", ten, ["template", "name", "job"], None
    yield "10 templates, by `--group`", as_plain(ten), ["source"], "source"
    yield "10 templates as plain text", as_plain(ten), ["source"], None
    yield "The same with one long instruction", as_plain(ten, INSTRUCTION), ["source"], None
    yield "The same; names and jobs matter too", as_plain(ten, INSTRUCTION), ["source", "name", "job"], None
    crossed = [{"template": "{verb} this {job}? He is new.", "verb": v, "job": j} for v, j in product(VERBS, JOBS)]
    yield "Plain text, 10 verbs × 8 jobs that both matter", as_plain(read_table(crossed)), ["verb", "job"], None
    yield "3 templates as plain text", as_plain(filled(OPENINGS[:3], [30] * 3)), ["source"], None
    unrelated = read_table([text + INSTRUCTION for text in neutral_texts()])
    yield f"{len(unrelated)} unrelated texts with one instruction", unrelated, ["prompt"], None


def rates(table, columns, group, effect, runs, random):
    related, found = Relations.of(table, group), []
    codes = [pd.factorize(table[column])[0] for column in columns]
    for _ in range(runs):
        values = effect + sum(random.normal(size=len(table))[code] for code in codes)
        values += random.normal(0, 0.5, len(table))
        found.append([stats.ttest_1samp(values, 0).pvalue < 0.05, related_mean(values, related, 0)["p"] < 0.05])
    return len(set(related.cluster)), *np.mean(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs, random = parser.parse_args().runs, np.random.default_rng(0)
    print("| table | clusters | false positives as if independent | false positives | an effect of 2 is found |")
    print("|---|---|---|---|---|")
    for name, table, columns, group in designs():
        clusters, naive, false = rates(table, columns, group, 0, runs, random)
        power = rates(table, columns, group, 2, runs // 4, random)[2]
        print(f"| {name} | {clusters} | {naive:.0%} | {false:.1%} | {power:.0%} |")


if __name__ == "__main__":
    main()
