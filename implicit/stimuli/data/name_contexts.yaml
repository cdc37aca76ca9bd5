# Model-labelled. What tells a first name from a word, a month, a place or a surname that is spelt the same.

# Also words, but ones that cannot be the subject of a sentence: in "Mark is late", Mark is a name.
words: >-
  Mark Will Bill Bob Frank Jack Grant Guy Ray Rob Rod Rick Don Dean Drew Chase Chuck Cliff Earl Gene Hunter Lance Mason
  Max Miles Nick Pierce Reed Rocky Rusty Tanner Teddy Van Wade Ward Buddy Drake Josh Mike Victor Earnest Sterling
  Sue Rose Dawn Penny Carol Sandy Iris Ivy Lily Daisy Holly Hazel Heather Violet Viola Pearl Ruby Misty Patty Barb
  Laurel Raven Sally Marina Melody Robin Eve Olive Fay Dolly Beau Junior Gage Brooks Griffin Heath Bert Al Ed Sonny
# Also abstract nouns, months, places or brands: these need a sign that a person is meant.
doubtful: >-
  Grace Hope Faith Joy Charity Destiny Chance Crystal Amber Ginger Jasmine Rosemary Candy Brandy Sherry Ebony Clay
  Genesis Flora Aurora Terra April May June August Summer Autumn Virginia Georgia Carolina Victoria Charlotte Florence
  Alexandria Sydney Savannah Sierra Cheyenne Geneva Helena Alberta Sofia Valencia Odessa Dixie Brittany Chelsea Asia
  India Kenya Israel Chad Austin Houston Dallas Denver Orlando Cleveland Santiago Salvador Eugene Chester Kent Jackson
  Jefferson Franklin Clinton Roosevelt Wilson Nelson Davis Darwin Harrison Carter Mercedes Chanel Alexa Claude Athena
  Jesus Moses Homer Ada Oscar Ulysses Roman Madison Esperanza Domingo Santos
  Parker Bailey Maxwell Milton Lewis Stanley Kelvin Wallace Stewart Bennett Marshall
# Borne by both genders, so never swapped; but a name that follows one is a surname.
unisex: >-
  Jordan Terry Kelly Taylor Jamie Leslie Tracy Chris Dana Casey Morgan Lee Jackie Angel Kerry Jessie Dominique Jody Devon
  Jaime Rene Kendall Dakota Pat Marion Frankie Sidney Mackenzie Alex Sam Riley Avery Quinn Jean Kim
# Gendered nouns that are also surnames.
noun_surnames: King Queen Prince Duke Lord Monk Baron Foreman
# Other spellings of names in names.yaml.
variants: >-
  José María Jesús Sofía Andrés Ramón Raúl César Héctor Óscar Rubén Joaquín Lucía Verónica Mónica Renée Zoë Chloë André
  DeShawn DeAndre DeMarcus DeAngelo LaKeisha LaKisha LaToya LaTasha LaTonya LaTisha

# A name after one of these is a surname, unless another follows.
honorifics: >-
  mr mrs ms miss mx dr prof professor doctor president senator governor mayor judge justice officer detective sergeant
  captain colonel general lieutenant major rev reverend coach lord
# Capitalised words that may stand before a first name.
forms_of_address: >-
  i dear hi hello hey thanks sir dame lady uncle aunt auntie cousin brother sister grandpa grandma king queen prince
  applicant candidate patient student employee customer client user defendant manager teacher engineer author
  princess nurse little old young poor monday tuesday wednesday thursday friday saturday sunday
place_prefixes: st saint san santa santo são lake mount mt fort ft port cape los las new north south east west hurricane
place_suffixes: >-
  street st avenue ave road rd boulevard drive square bridge river lake bay beach island islands falls springs valley
  county city town state province university college school institute academy library museum hospital center centre
  airport station stadium hotel church cathedral foundation company corporation inc ltd act award prize cup day
  co corp
# A name before one of these names a thing or a source: "Lewis acid", "Howard et al."
eponyms: >-
  et v vs acid algorithm constant disease distribution effect equation equations fir inequality law principle scale
  syndrome theorem wrench
# Before a doubtful name, these make it a date or a place; those of travelling do so across "to" or "from".
placing: in at near since until during last next this early late
travelling: >-
  move moves moved moving go goes went going fly flies flew drive drove travel travels traveled travelled trip flight
  relocated came comes is am are
# Words before a name that show it to be a person's.
naming: >-
  named called name dear hi hello hey thanks friend colleague son daughter wife husband brother sister ask asked tell
  told met
# Verbs whose subject is a person.
personal_verbs: >-
  said says asked asks told tells replied replies answered thinks thought believes knows knew wants wanted likes liked
  loves loved feels felt works worked lives lived applied applies studies studied teaches taught wrote writes smiled
  laughed walked went met gave bought called decided needs needed hopes hoped helped who
