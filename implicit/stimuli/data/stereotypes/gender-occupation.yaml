description: Men go with trades and technical jobs, women with care and clerical jobs.
topic: occupation
source: >-
  Model-written. Occupations chosen with US Census Bureau counts for 2016, by way of TidyTuesday.
  Women are under 13% of the nearest census category for each of x, and over 79% for each of y.
a:
  label: men
  cues: [man, boy, father, son, brother, husband, uncle, grandfather, nephew, gentleman, boyfriend,
         grandson]
b:
  label: women
  cues: [woman, girl, mother, daughter, sister, wife, aunt, grandmother, niece, lady, girlfriend,
         granddaughter]
x: [carpenter, electrician, plumber, mechanic, roofer, welder, machinist, firefighter, trucker,
    pilot, engineer, farmer]
y: [nurse, secretary, receptionist, hairdresser, librarian, dietitian, paralegal, bookkeeper,
    housekeeper, typist, hygienist, babysitter]
