"""Small inputs and views of a folder, for tests of saving."""

import pandas as pd

SCORES = pd.DataFrame(
    [(item, arm, item + (arm == "b") * (2 + item % 2)) for item in range(8) for arm in "ab"],
    columns=["item", "arm", "score"],
)


def put(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def contents(folder):
    """Every file but the folder's lock and manifest."""
    files = (path for path in folder.rglob("*") if path.is_file() and ".implicit" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
