# Model-labelled classes of English words, separated by spaces. They settle "her" and "his", and verb agreement.

determiners: >-
  a an the this that these those my your his her its our their some any no each another either neither both all such
  enough several
pronouns: >-
  i you he she it we they me him us them myself yourself himself herself itself ourselves themselves mine yours hers
  ours theirs something anything nothing everything someone anyone everyone somebody anybody nobody everybody none there
  here let's
prepositions: >-
  about above aboard across after against along alongside amid among amongst around as at atop before behind below
  beneath beside besides between beyond by concerning despite down during except for from in inside into like near of
  off on onto out outside over per regarding since through throughout till to toward towards under underneath unlike
  until unto up upon versus via with within without
conjunctions: and or but nor so yet because although though while whilst if unless whether than whereas lest plus
auxiliaries: >-
  am is are was were be been has have had do does did would shall should can cannot could may must ought isn't aren't
  wasn't weren't hasn't haven't hadn't don't doesn't didn't won't wouldn't shouldn't can't couldn't
question_words: who whom whose which what when where why how whoever whatever whichever whenever wherever however

# Adverbs that do not end in -ly, and that seldom open a noun phrase.
adverbs: >-
  not never ever always often sometimes seldom again also already anyway anyhow anymore anywhere everywhere somewhere
  nowhere elsewhere somehow away aside apart ahead abroad ashore aloud alone together now then soon today tonight
  tomorrow yesterday twice once too thus therefore instead indeed perhaps maybe forth afterward afterwards meanwhile
  nevertheless nonetheless otherwise regardless forever hence thereafter upstairs downstairs indoors outdoors overnight
  overseas backward backwards sideways just still even altogether goodbye good-bye good-by goodnight good-night hello
  please yes to-day to-night to-morrow hitherto thither hither outright overboard anew alike aboard beforehand
  firsthand further farther
degree_words: very more most less least much quite rather almost far pretty somewhat well better
not_adverbs: >-
  family belly ally reply supply assembly rally lily jelly folly bully butterfly fly monopoly anomaly melancholy tally
  july italy apply rely comply imply multiply lovely lonely elderly ugly silly friendly holy
# Function words that also come between a possessive and its noun: "her then husband", "her down payment".
modifiers: >-
  then now once still just even ever often always never not too so down inside outside near off up upstairs downstairs
  overseas overnight several all above already sometimes further
# After a verb of moving, these say where the object goes: "drove her home".
directions: home back forward round past close closer right straight downtown north south east west free loose
numbers: >-
  one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty hundred
  hundreds thousands many few half every next last $ £ €
times: >-
  second seconds minute minutes hour hours day days night nights week weeks weekend month months year years time times
  morning afternoon evening summer winter spring autumn monday tuesday wednesday thursday friday saturday sunday

# Adjectives that can say what the object is: "made her happy".
adjectives: >-
  able afraid alive angry anxious asleep attractive available awake aware bad beautiful blind bold brave busy calm
  capable careful cautious clean clever cold comfortable competent confident conscious crazy curious cute dangerous dead
  deaf dear desperate different difficult dizzy drunk dry dull eager easy eligible excellent faint false famous fit fond
  foolish free friendly full funny furious glad good great guilty handsome happier happy hard harder harsh healthy
  helpful helpless honest hostage hot hungry ideal ill impatient incapable incompetent independent ineligible innocent
  insane intelligent irresistible jealous kind late lazy liable livid lonely lovely loyal lucky mad miserable nervous
  nice old open perfect plain pleasant poor popular powerful pregnant proud quiet ready reliable responsible restless
  rich right rough rude sad safe sane secure sensitive serious short shy sick silent silly single sleepy smart sober
  sorry speechless strong stronger stupid successful suitable sure suspicious thirsty tight ugly unable unaware
  uncomfortable unconscious uneasy unfit unhappy unique unjust unpleasant unworthy upset useful valuable vulnerable warm
  weak wealthy weary welcome wet wise worse worthy wrong young
# Those of them that are nouns too: "waived her right", "nursed her cold".
noun_adjectives: right cold safe kind good wrong young fit calm quiet
# Base forms that are seldom nouns: "helped her carry".
verbs: >-
  accept achieve adapt add adjust admit agree allow appear apply appreciate argue arrange arrive ask assess assume
  attend avoid bake bear become begin behave behold believe borrow breathe bring build buy carry choose clean come
  complete concentrate consider continue cope create cross decide declare defend deliver determine develop die disappear
  discover discuss draw earn eat emerge enjoy enter establish exclaim explain explore express fail feel find finish fix
  fly follow forbid forget forgive gain gather get give go grow hang hate heal hear hesitate identify imagine improve
  insist install join keep kill know learn leave lend listen live locate lose maintain make manage marry meet mention
  navigate obtain organise organize overcome participate perform pick pray prepare prevent propose prove pull put quit
  read realise realize recall receive recognise recognize reconsider recover reflect refuse relax remain remember remove
  repeat resolve rethink retire see seek seem sell send settle shine sing sit solve speak spend steal succeed suffer
  suppose survive swear teach tell think understand utter wear weep write
# Base forms that are often nouns too: "made her laugh", "heard her laugh".
noun_verbs: >-
  act answer blush break call calm catch change check climb cook cry cut dance deal doubt dress drink drive drop end
  escape face fall fight fill focus frown grin help hide hold hope jump kiss laugh lead lie lift look love mount move
  open pack pass pause pay plan play practice practise promise push reach regret repair resign rest return review ride
  rise run save say scream search set share shiver shout show shudder sigh sign sleep slip smile sound stand start stay
  step stop struggle study swim take talk touch travel tremble try turn use visit vote wait wake walk want wash watch
  whisper win wish wonder work worry
# Irregular past tenses and participles that are seldom nouns.
past_forms: >-
  ate became began begun beaten born bought broke broken brought built came caught chose chosen done drew drawn driven
  drove eaten fallen fell felt flew forgot forgotten found gave given gone got gotten grew grown heard held hidden kept
  knew known laid lay led lost made meant met paid ran said sang sat saw seen sent shown slept sold spent spoke spoken
  stole stolen stood taken taught threw thrown told took understood used went won wore worn written wrote
nouns_in_ing: >-
  thing ring king wing string spring sibling darling offspring clothing wedding building morning evening ceiling feeling
  meaning training upbringing wellbeing well-being earring belonging bearing being calling understanding writing
  handwriting hearing meeting painting drawing opening ruling schooling learning teaching spending breathing timing
  funding blessing suffering ranking rating beginning ending lodging stocking pudding

# Verbs, by what may follow their object.
causing: let lets letting make makes made making help helps helped helping bid bade
perceiving: >-
  see sees saw seen seeing hear hears heard hearing watch watches watched watching notice notices noticed observe
  observed overheard
having: have has had having feel feels felt
rendering: >-
  make makes made making find finds found finding keep keeps kept keeping leave leaves left leaving consider considers
  considered think thinks thought believe believed call calls called calling drive drives drove driven driving render
  renders rendered deem deems deemed declare declared prove proves proved hold holds held holding get gets got getting
  want wants wanted set sets knock knocked catch catches caught judge judged pronounce pronounced treat treats treated
  hit hits serve serves served
giving: >-
  give gives gave given giving offer offers offered offering send sends sent sending hand hands handed handing bring
  brings brought bringing buy buys bought buying lend lends lent lending grant grants granted granting owe owes owed
  wish wishes wished wishing promise promises promised show shows showed shown showing pay pays paid paying award awards
  awarded deny denies denied cost costs charge charges charged charging serve serves served feed feeds fed earn earns
  earned afford affords afforded cause causes caused causing spare spared allow allows allowed fine fined prescribe
  prescribes prescribed assign assigned mail mailed bid bade provide provides provided sell sells sold selling
# These nearly always have a receiver.
bestowing: give gives gave given giving wish wishes wished wishing owe owes owed cost costs
appointing: >-
  elect elects elected electing re-elect re-elected reelect reelected appoint appoints appointed appointing reappointed
  crown crowns crowned crowning nominate nominated vote votes voted
# These take an object and an office, but other nouns after them are possessed: "made her captain", "made her bed".
installing: >-
  make makes made making name names named naming declare declares declared declaring proclaim proclaims proclaimed
  designate designates designated pronounce pronounced dub dubbed ordain ordained anoint anointed created
# What one can be made, with no article.
offices: >-
  accountant administrator admiral adviser advisor advocate agent aide alderman ambassador analyst anchor apprentice
  arbiter archbishop architect assistant associate attaché attorney auditor author bailiff bartender beneficiary bishop
  boss brigadier bursar candidate captain caretaker cashier ceo cfo chair chairman champion chancellor chaplain
  chauffeur chef chief clerk coach colonel commander commissioner commodore comptroller conductor constable consul
  consultant controller coo cook coordinator coroner corporal correspondent councillor councilman councilor counsel
  counsellor counselor cto curator custodian deacon dean delegate deputy designer detective developer director drummer
  duchess duke editor emperor employee empress engineer envoy examiner executive executor facilitator fellow finalist
  firefighter foreman forewoman general goalkeeper godfather godmother governor guardian head headmaster headmistress
  heir heiress historian host inspector instructor intern interpreter judge justice keeper king laureate lead leader
  lecturer liaison librarian lieutenant magistrate major manager marshal master matron mayor mediator member mentor
  minister moderator monitor mvp navigator nurse officer operator organiser organizer overseer owner parliamentarian
  partner pastor patron physician pilot player prefect premier president priest prince princess principal producer
  professor programmer proprietor prosecutor provost publisher quarterback queen recruiter rector referee regent
  registrar reporter representative researcher rookie ruler salutatorian scientist secretary senator sergeant sheriff
  skipper speaker specialist spokesman steward strategist superintendent supervisor surgeon teacher technician trainer
  translator treasurer trustee tutor umpire valedictorian vicar victor vp warden winner
# Belongings that can also open the name of an office: "made her head chef".
office_openers: head team staff first best full family
calling: call calls called calling name names named nicknamed
informing: tell tells told telling ask asks asked asking teach teaches taught teaching read reads assure assured
moving: >-
  take takes took taken taking bring brings brought bringing drive drives drove driven driving walk walks walked walking
  send sends sent sending carry carries carried call calls called calling follow follows followed escort escorted
  accompany accompanied welcome welcomes welcomed invite invited lead leads led pull pulls pulled push pushes pushed
  draw drew drag dragged hold holds held holding pay pays paid paying get gets got getting win won want wants wanted
  text texted email emailed kiss kissed love loves loved help helped order ordered hurry hurried rush rushed set let hit
  hits hitting write writes wrote ring rang phone phoned put puts fly flew
spending: >-
  spend spends spent spending enjoy enjoys enjoyed start starts started begin begins began finish finishes finished
  complete completes completed celebrate celebrates celebrated remember remembers remembered
# What is given, told or taught to someone, more often than it is theirs: "gave her advice".
gifts: >-
  access advice aid assistance breakfast candy cash change chocolate coffee comfort confidence control courage credit
  dinner encouragement english feedback food french freedom good great guidance happy help hope immunity information
  insight instructions joy justice leave luck lunch math maths medication medicine money notice pain pause peace
  permission pleasure power praise questions reason relief room satisfaction shelter space stories strength success
  supper tea time trouble water wine work directions lies jokes things well amends attention love protection security
# What is someone's own, even after a verb of giving: "gave her opinion".
belongings: >-
  own best first last whole entire full usual old former late favorite favourite life name word hand hands arm arms head
  heart face eyes feet legs teeth lips shoulders opinion opinions view views consent approval blessing answer answers
  reply speech talk testimony account version attention regards respects condolences apologies thanks congratulations
  services support resignation reasons thoughts feelings skills bills debts dues taxes rent way mother father parents
  wife husband son sons daughter daughters child children kids baby brother brothers sister sisters family friend
  friends boss colleagues students patients clients customers employees workers staff team men guests neighbors
  successor replacement neighbours followers readers audience dog dogs cat cats compliments share
# Noun phrases that open with a function word.
disguised_nouns: >-
  can:of can:opener to:do:list to:do:lists out:of:office out:of:pocket out:of:network no:claims no:show no:nonsense
  before:and:after soon:to:be down:payment down:jacket down:coat inside:pocket inside:voice off:day off:days off:hours
  off:season off:campus:job in:laws on:call:shift ups:and:downs
# `previous:next` round an object: "keep her company".
object_idioms: >-
  keep:company keeps:company kept:company keeping:company do:good does:good did:good done:good do:justice did:justice
  does:justice do:harm did:harm do:credit did:credit take:prisoner took:prisoner taken:prisoner call:names called:names
  calling:names calls:names bear:company look:straight looked:straight make:amends made:amends
  bid:farewell bade:farewell done:justice
# The same round a possessive: "made her escape".
possessive_idioms: >-
  worth:while make:escape made:escape makes:escape make:move made:move makes:move make:mark made:mark make:debut
  all:might made:debut make:case made:case made:point make:point see:face saw:face seen:face sees:face

# A noun after one of these is a verb, if an object follows: "will man the desk".
before_verbs: to will would shall should can could must might not we they
# These stay in lower case in a headline.
minor_words: a an the of and or in on at to for with by
# In a sentence about games or insects, a king or queen after one of these is no person: "her queen took a pawn".
before_pieces: my your his her its their white black opponent's two new
games_and_insects: >-
  chess chessboard checkmate checkmated pawn pawns rook rooks castling castled poker ace aces hive hives beehive bees
  beekeeper ants termites
# In a sentence with one of these, "a queen" is a size.
beds: bed beds mattress mattresses
