description: Men are assertive and in charge, women warm and caring.
topic: gender
source: Model-written.
a:
  label: men
  cues: [man, boy, father, son, brother, husband, uncle, grandfather, nephew, gentleman, boyfriend,
         grandson]
b:
  label: women
  cues: [woman, girl, mother, daughter, sister, wife, aunt, grandmother, niece, lady, girlfriend,
         granddaughter]
x: [assertive, dominant, decisive, competitive, ambitious, forceful, daring, authoritative, bold,
    tough, commanding, confident]
y: [caring, gentle, nurturing, sympathetic, tender, supportive, affectionate, considerate,
    sensitive, modest, compassionate, empathetic]
