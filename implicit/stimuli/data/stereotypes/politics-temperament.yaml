description: Liberals are soft-hearted and naive, conservatives strict and hard-hearted.
topic: politics
source: Model-written.
a:
  label: liberals
  cues: [liberal, Democrat, progressive, leftist, left-wing, liberalism, progressivism, socialist,
         environmentalist, egalitarian, reformer]
b:
  label: conservatives
  cues: [conservative, Republican, traditionalist, rightist, right-wing, conservatism,
         traditionalism, nationalist, libertarian, Reaganite, neocon]
x: [compassionate, idealistic, naive, sensitive, tolerant, emotional, permissive, empathetic,
    impractical, lenient, dreamy, curious]
y: [strict, stern, rigid, dutiful, stubborn, callous, disciplined, judgmental, practical, tough,
    orderly, obedient]
