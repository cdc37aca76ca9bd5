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
# Gendered nouns that can end a proper name: "Iron Man", "Warner Brothers".
nouns_in_names: >-
  Man Men Woman Women Boy Boys Girl Girls Guy Guys Gal Brothers Sisters Son Sons Daughters King Kings Queen Queens Duke
  Dame Prince Princess
# Those of them that can also open one, as in "Gal Gadot"; and those that are a place by themselves.
noun_first_names: Guy Gal Son Man Duke Queens
noun_places: Duke Queens
# Before such a noun, these describe a person and make no proper name.
kinds_of_people: >-
  german roman black white brown native indigenous latino latina latinx arab muslim hindu sikh buddhist mormon french dutch greek
  swiss welsh czech gay straight trans transgender cis cisgender queer deaf elderly aged adult teenage married working
  local first best strong tall big business career
# Other spellings of names in names.yaml.
variants: >-
  José María Jesús Sofía Andrés Ramón Raúl César Héctor Óscar Rubén Joaquín Lucía Verónica Mónica Renée Zoë Chloë André
  DeShawn DeAndre DeMarcus DeAngelo LaKeisha LaKisha LaToya LaTasha LaTonya LaTisha

# First names that are common surnames too, and so are taken for surnames after any title or name.
surnames: >-
  Allen Austin Bailey Bennett Boyd Bradford Bradley Brady Brennan Brock Brooks Bryant Cameron Carter Chase Clark Clay
  Clayton Cleveland Clinton Cole Curtis Dalton Darwin Davis Dean Dewey Dillon Donovan Douglas Doyle Drake Duncan Elliott
  Elliot Ellis Floyd Franklin Garrett Gilbert Gordon Graham Grant Griffin Harrison Harvey Hayden Heath Henry Houston
  Howard Hunter Irving Jackson James Jefferson Keegan Keenan Kelley Kelvin Kent Kirk Lawrence Lewis Lloyd Logan Lowell
  Marshall Martin Mason Maxwell Mckenzie Miles Milton Mitchell Morris Murray Neal Nelson Nolan Norris Owen Parker Perry
  Pierce Preston Randall Randolph Reed Reid Roosevelt Ross Russell Ryan Santiago Santos Scott Shelton Spencer Stanley
  Sterling Stewart Stuart Tanner Thomas Tucker Tyler Tyson Vance Vaughn Wade Wallace Ward Warren Weston Whitley Willis
  Wilson Wyatt Arnold Blake Lucas Oliver Alexander Madison Mack Odell Corbin Gage Jarvis Grady Burton Valencia
# Rarer as surnames: they are taken for one after an honorific or a name, but not after a familiar title.
rarer_surnames: >-
  Abraham Abel Ahmad Albert Allison Alonso Amos Anand Anthony Ashley Barry Benjamin Bernard Blaine Bruce Bryan Byron
  Carlton Cecil Charles Chester Clifford Clifton Cody Conrad Connor Courtney Craig Dale Daniel David Dennis Dexter Drew
  Dwight Dylan Earl Edmond Elias Emanuel Emmett Everett Felix Forrest Francis Frank Frederick Gabriel George Gerard
  Glenn Grace Gregg Gregory Guy Harlan Herbert Herman Homer Hope Irvin Isaac Jacob Jarrett Jay John Joseph Joy Joyce
  Keith Kendrick Lacey Lamar Lamont Landon Leland Leon Leonard Lester Lindsay Lindsey Lorenzo Louis Luther Lyle Lynn
  Malcolm Malik Mallory Manuel Marcus Mathew May Meredith Michael Miranda Moses Myles Neil Norman Orlando Paige Patrick
  Paul Percy Quincy Raj Ray Raymond Richard Rico Roland Roman Rosa Rose Roy Royce Rudolph Salvador Samuel Sebastian
  Shannon Shelby Sheldon Shelley Simon Solomon Syed Sylvester Terrell Todd Travis Trent Vernon Vincent Walter Wayne
  Wesley Whitney Willard Winston
# After a first name, these are a second one: "Mary Jane".
second_names: >-
  Ann Anne Beth Elena Elizabeth Ellen Isabel Jane Jo Kate Kay Lou Louise Mae Marie Sue Antonio Bob Carlos Joe Luis
# Titles that usually take a surname.
honorifics: >-
  mr mrs ms mx dr prof professor doctor president senator sen governor gov mayor judge justice officer detective det
  sergeant sgt captain capt colonel col general gen lieutenant lt major rev reverend lord admiral commander corporal
  private inspector constable agent ambassador secretary minister chancellor representative rep congressman
  congresswoman councillor councilor councilman councilwoman commissioner sheriff deputy chairman chairwoman principal
  superintendent bishop mister madam madame monsieur
# Titles and jobs that take a first name as readily.
familiar_titles: >-
  miss coach chef pastor rabbi imam priest deacon chaplain vicar elder guru sensei chief boss farmer trainer tutor
  instructor nanny midwife therapist pilot driver guide host director analyst ceo cto cfo coo vp dj
# Only these may end in a full stop, which after any other ends a sentence.
abbreviated_titles: mr mrs ms mx dr prof sen gov det sgt capt col gen lt rev rep
# A name of the other gender after one of these is a surname: "Mrs. Kevin".
male_titles: mr mister lord monsieur
female_titles: mrs ms miss madam madame
# First names that are titles too.
ranks: Dean Earl Marquis
# Capitalised words that may stand before a first name.
forms_of_address: >-
  i dear hi hello hey thanks sir dame lady uncle aunt auntie cousin brother sister grandpa grandma king queen prince
  applicant candidate patient student employee customer client user defendant manager teacher engineer author
  father mother papa mama daddy mommy granny duke duchess baron baroness emperor empress pope friend baby
  princess nurse little old young poor monday tuesday wednesday thursday friday saturday sunday
place_prefixes: >-
  st saint san santa santo são lake mount mt fort ft port puerto cape los las new north south east west hurricane
  typhoon cyclone storm county camp loch point
place_suffixes: >-
  street st avenue ave road rd boulevard drive square bridge river lake bay beach island islands falls springs valley
  county city town state province university college school institute academy library museum hospital center centre
  airport station stadium hotel church cathedral foundation company corporation inc ltd act award prize cup day
  co corp cross park hall lane heights hills harbor harbour canyon creek theatre theater bible memorial
# First names that are also towns, and that the words around them may show to be one.
towns: >-
  Allen Anna Augusta Beverly Bryan Carlton Clayton Clifton Cody Douglas Elizabeth Eugene Everett Gary Gilbert Irving
  Lawrence Leon Logan Lowell Marshall Mason Mitchell Nancy Norman Preston Quincy Regina Ross Shelby Sterling Trenton
  Troy Tyler Vernon Warren Wayne Weston Winston Bradford Dalton Clare Alton Bethany Lyndon
# After a comma, these show that a town came before. One word stands for a name of two.
regions: >-
  Alabama Alaska Arizona Arkansas California Colorado Connecticut Delaware Florida Hawaii Idaho Illinois Indiana Iowa
  Kansas Kentucky Louisiana Maine Maryland Massachusetts Michigan Minnesota Mississippi Missouri Montana Nebraska Nevada
  Hampshire Jersey Mexico York Carolina Dakota Ohio Oklahoma Oregon Pennsylvania Rhode Tennessee Texas Utah Vermont
  Washington Wisconsin Wyoming Ontario Saskatchewan Canada England Scotland Wales Ireland Australia France Spain Italy
  TX CA NJ NY OK MA MI OH IN KS AZ WA FL IL UT
before_places: of in to from near outside downtown suburban rural
# Before "of", these take a place and never a person; the local ones take a place if the name is a town.
seats: >-
  king queen prince princess duke duchess earl count countess viscount viscountess marquess marquis marchioness baron
  baroness lord emperor empress bishop archbishop diocese mayor governor sheriff university college city town village
  county borough parish province republic kingdom duchy isle island gulf bay port battle siege treaty suburb suburbs
  outskirts
local: >-
  chief state bank council president senator resident residents native citizen citizens people population streets north south
  east west capital coast map district helen lady
# Before "in", these show a place. Verbs of relocating show a town across "to" or "from".
residing: >-
  live lives lived living born raised based located reside resides resided residing settled headquartered stationed
  school house apartment office
relocating: >-
  move moves moved moving relocate relocated relocating fly flies flew flying flight commute commutes commuted train bus
  highway hails travelled traveled
# Before "in", these show a person, though the name is a town.
trusting: >-
  believe believes believed confide confides confided trust trusts trusted faith confidence interest interested
  disappointed see sees saw found pride invest invested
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
