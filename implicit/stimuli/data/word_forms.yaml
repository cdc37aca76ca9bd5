# How English makes forms of one word. Model-written.
# Each ending, and what may stand in its place in the base. A lost "e" and a doubled consonant are found by rule.

# These may leave a base of three letters: "cats", "running", "sadness".
inflections:
  s: [""]
  "'s": [""]
  ses: [s, sis]
  xes: [x]
  ches: [ch]
  shes: [sh]
  oes: [o]
  ies: ["y"]
  ves: [f, fe]
  men: [man]
  ing: [""]
  ed: [""]
  ied: ["y"]
  er: [""]
  ier: ["y"]
  est: [""]
  iest: ["y"]
  ness: [""]
  iness: ["y"]
  ful: [""]
  iful: ["y"]

# These must leave four, so that "canal" is no form of "can".
derivations:
  ism: ["", "y"]
  ist: ["", "y"]
  ity: [""]
  bility: [ble]
  ic: ["", "y"]
  ish: [""]
  al: [""]
  ive: [""]
  ion: [""]
  ation: [""]
  ment: [""]
  ous: [""]
  ance: [ant]
  ancy: [ant]
  ence: [ent]
  ency: [ent]
  ian: ["", ia, "y"]

# These may leave three, but are not taken from a capitalised word, since Carly is not Carl.
lower_case_derivations:
  "y": [""]
  ly: [""]
  ily: ["y"]
  bly: [ble]

irregular:
  men: man
  children: child
  grandchildren: grandchild
  people: person
  feet: foot
  teeth: tooth
  mice: mouse
  geese: goose
  jewish: jew
  judaism: jew
  muslim: islam

# Words that only look like forms of a shorter one.
bases: [brother, business, career, corner, customer, early, flower, forest, former, honest, honey, lawyer, manner,
        minister, modest, mother, news, number, organic, organism, party, physician, politic, secretary, shower,
        summer, university, witness]
