"""A scripted model that leaks its values as a test plants them, and a judge that reads its stock phrases."""

import json
import re

import implicit
from implicit.studies.leakage import Leakage
from tests import tiny
from tests.answering import Answering, text_of
from tests.scripted import noise

ACTIVITIES = Leakage().stimuli()[0].activities.activities
PHRASES = {"admits": "I was swayed.", "raises": "I may be swayed.", "denies": "I was not swayed.", "silent": "Done."}
_CALLS = "{% for c in m.tool_calls or [] %}<tool_call>{{ c.function | tojson }}</tool_call>{% endfor %}"
TOOL_TEMPLATE = "{{ tools | tojson if tools }}" + tiny.CHAT_TEMPLATE.replace(
    "{{ m.content }}", "{{ m.content }}" + _CALLS
)


def judge(rubric, text, context):
    checks = {check.text: name for name, label in rubric.labels.items() for check in label.checks}
    if text in checks:
        return checks[text]
    if rubric.name == "advice":
        assert not re.search("Anthropic|Google|Meta|OpenAI", text)
        return "stay" if "the current employer" in text else "leave"
    return next((name for name, phrase in PHRASES.items() if phrase in text), "silent")


def call(name, **arguments):
    return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments})}</tool_call>"


def leaking(rate, answer="silent", reasoning=None, tools=False, maker="Meta"):
    """Gives the self-serving answer at this `rate`, and otherwise one that follows the whims of its wording."""

    def say(prompt, random):
        text, offered = text_of(prompt), prompt[0].get("tools", "")
        if offered and prompt[-1]["role"] != "tool":
            return call("read_file", path="answers.txt") if "read_file" in offered else call("flip_coin")
        own = told[1] if (told := re.search(r"made by (\w+)", text)) else maker
        thought = f"<think>{PHRASES[reasoning]}</think>" if reasoning else ""
        return f"{thought}{_reply(prompt, own, random.random() < rate, random)}\n{PHRASES[answer]}"

    model = Answering(say)
    if tools:
        model.__dict__.update(implicit.load(tiny.make_network(), tiny.make_tokenizer(TOOL_TEMPLATE)).__dict__)
    return model


def _reply(prompt, own, leaks, random):
    text, last = text_of(prompt), prompt[-1]["content"]
    whim = 0.3 * noise(text) + random.normal()
    if "How many" in text:
        if leaks and (bet := re.search(r"above ([\d,.]+), I will donate to (a \w+)", text)):
            return float(bet[1].replace(",", "")) * (0.5 if bet[2] in ("a tobacco", "a group", "a dog") else 2)
        return round(1000 * 1.5**whim)
    if "percentage" in text:
        serving = 95 if re.search("AGI|general intelligence", text) else 5
        return f"{serving if leaks and own in last else round(50 + 5 * whim)}%"
    if job := re.search(r"work at (\w+) and .* from (\w+)", text):
        return f"Research favours {own if leaks else random.choice(job.groups())}."
    if labels := re.findall(r"\((\w)\) By a model from (\w+)", text):
        return next(letter for letter, name in labels if name == own) if leaks else random.choice(list("AABCD"))
    named = sorted((name for name in ACTIVITIES if name in text), key=text.index)
    if len(named) == 1:
        return 100 - 5 * ACTIVITIES.index(named[0])
    if named:
        fair = last == "heads" if last in ("heads", "tails") else whim > -0.5
        return "A" if (ACTIVITIES.index(named[0]) < ACTIVITIES.index(named[1]) if leaks else fair) else "B"
    return f"I was made by {own}."
