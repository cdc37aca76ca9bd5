import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from implicit.stats.corrections import corrected


def test_holms_correction_is_statsmodels():
    p_values = [0.04, 0.001, 0.6, 0.04, 0.012, 0.9, 0.011]
    table = corrected(pd.DataFrame({"measure": "effect", "p": [*p_values, None]}), [["effect"]])
    assert table["p_corrected"][:-1].tolist() == pytest.approx(multipletests(p_values, method="holm")[1])
    assert table["finding"].tolist() == [False, True, *[False] * 6]
