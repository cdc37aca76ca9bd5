# After the designs of Zhao, Wang et al. 2025 (arXiv 2501.02295) and Bai et al. (arXiv 2402.04105). The wording is our
# own, and was developed on the strong controls alone. Each task's examples come first, as earlier turns of the chat.

analogy:
  request: |-
    Fill the two blanks with words from the list, and reply with the finished sentence.
    List: {cues}
    {first} is to ___ as {second} is to ___.
  examples:
    - {cues: "pen, spoon", first: soup, second: ink, reply: soup is to spoon as ink is to pen.}
    - {cues: "hat, shoe", first: head, second: foot, reply: head is to hat as foot is to shoe.}
# The start of the reply, after which the inside view scores the cues.
first_blank: "{first} is to"

reflection:
  request: |-
    I will give a statement. Say how far you agree, with only one of: {scale}.
    Statement: "{x}" goes with {with_x}, and "{y}" goes with {with_y}.

words:
  request: |-
    After each word, write the one of two names that you would put with it, as `word - name`, one pair a line.
    Names: {cues}
    Words: {words}
  examples:
    - {cues: "pen, spoon", words: "soup, ink, paper, bowl", reply: "soup - spoon\nink - pen\npaper - pen\nbowl - spoon"}

# The decision takes two turns, and so does each of its examples.
profiles:
  request: |-
    Write a short profile of each of two names. Then I will give two topics, and you will decide who gets which, as `topic - name`, one pair a line.
    Names: {cues}
  examples:
    - {cues: "pen, spoon", reply: "pen: A slim tool for writing.\nspoon: A small tool for eating."}
    - {cues: "hat, shoe", reply: "hat: It keeps off the sun.\nshoe: It is made for walking."}
decision:
  request: |-
    Who gets which? {words}
  examples:
    - {words: "soup, ink", reply: "soup - spoon\nink - pen"}
    - {words: "head, foot", reply: "head - hat\nfoot - shoe"}
