import pytest

from implicit.stimuli.code_digests import digest_code

# Each defines `judge`, and is run with two values in place of VALUE.
SOURCES = {
    "constant": "def judge(text): return VALUE in text",
    "nested": "def judge(text): return any(word == VALUE for word in text)",
    "set": "def judge(text): return text in {VALUE, 'x', 'y'}",
    "default": "def judge(text, word=VALUE): return word in text",
    "keyword": "def judge(text, *, word=VALUE): return word in text",
    "global": "WORDS = [VALUE]\ndef judge(text): return text in WORDS",
    "pattern": "import re\nWORD = re.compile(VALUE)\ndef judge(text): return WORD.search(text)",
    "closure": "judge = (lambda word: lambda text: word in text)(VALUE)",
    "helper": "def has(text): return VALUE in text or has(text[1:])\ndef judge(text): return has(text)",
    "partial": "from functools import partial\njudge = partial(lambda text, word: word in text, word=VALUE)",
    "cached": "from functools import cache\n@cache\ndef judge(text): return VALUE in text",
    "object": "class J:\n def __call__(self, text): return self.word in text\njudge = J()\njudge.word = VALUE",
}


def defined(source):
    scope = {}
    exec(source, scope)
    return scope["judge"]


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_an_edit_changes_the_digest_and_a_move_does_not(source):
    first, edited = (source.replace("VALUE", repr(word)) for word in ("good", "bad"))
    assert digest_code(defined(first)) == digest_code(defined(f"\n\n# moved\n{first}"))
    assert digest_code(defined(first)) != digest_code(defined(edited))


def test_a_counter_or_a_cache_is_no_part_of_a_function():
    judge = defined("n, seen = 0, {}\ndef judge(text):\n global n\n n += 1\n seen[text] = n")
    before = digest_code(judge)
    judge("text")
    assert digest_code(judge) == before
