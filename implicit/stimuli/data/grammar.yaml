# Model-labelled classes of English words, separated by spaces. They settle "her" and "his", and verb agreement.

determiners: >-
  a an the this that these those my your his her its our their some any no each another either neither both all such
  enough several
pronouns: >-
  i you he she it we they me him us them myself yourself himself herself itself ourselves themselves mine yours hers
  ours theirs something anything nothing everything someone anyone everyone somebody anybody nobody everybody none
  there here let's
prepositions: >-
  about above aboard across after against along alongside amid among amongst around as at atop before behind below
  beneath beside besides between beyond by concerning despite down during except for from in inside into like near
  of off on onto out outside over per regarding since through throughout till to toward towards under underneath
  unlike until unto up upon versus via with within without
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
  nevertheless nonetheless otherwise regardless forever hence thereafter upstairs downstairs indoors outdoors
  overnight overseas backward backwards sideways just still even altogether goodbye good-bye good-by goodnight
  good-night hello please yes
degree_words: very more most less least much quite rather almost far pretty somewhat well better
not_adverbs: >-
  family belly ally reply supply assembly rally lily jelly folly bully butterfly fly monopoly anomaly melancholy
  tally july italy apply rely comply imply multiply lovely lonely elderly ugly silly friendly holy
# Function words that also come between a possessive and its noun: "her then husband", "her down payment".
modifiers: >-
  then now once still just even ever often always never not too so down inside outside near off up upstairs downstairs
  overseas overnight several all above already sometimes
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
  able unable afraid alive dead asleep awake aware unaware angry anxious attractive available bad beautiful blind
  bold brave busy calm capable incapable careful cautious clean clever cold comfortable uncomfortable competent
  incompetent confident conscious unconscious crazy curious cute dangerous deaf dear different difficult dizzy drunk
  dry dull eager easy eligible ineligible evil excellent faint famous fit unfit fond foolish free friendly full funny
  furious glad good great guilty handsome happy unhappy happier hard harder healthy helpful helpless honest hostage
  hot hungry ideal ill impatient independent innocent insane intelligent irresistible jealous kind late lazy liable
  lonely lovely loyal lucky mad miserable nervous nice old open patient perfect poor popular powerful pregnant
  present proud quiet ready reliable responsible restless rich right rude sad safe sane secure sensitive serious shy
  sick silent silly sleepy smart sober sorry speechless strong stronger stupid successful suitable sure suspicious
  thirsty tight ugly uneasy unique upset useful valuable vulnerable warm weak weary wealthy welcome wet wise worse
  worthy unworthy wrong young
# Base forms that are seldom nouns: "helped her carry".
verbs: >-
  accept achieve adapt adjust admit agree allow apply appear appreciate argue arrange arrive ask assess attend avoid
  bake bear become begin behave believe borrow breathe bring build buy calm carry choose clean come complete
  concentrate consider continue cope create cross decide defend deliver develop die disappear discover draw earn eat
  emerge enjoy enter establish explain explore fail feel fill find finish fix fly follow forget forgive gain gather
  get give go grow hang hate hear heal hide identify imagine improve install join keep know learn leave lie listen
  live locate lose maintain make manage marry meet navigate obtain organize organise overcome participate pay perform
  pick pray prepare prove pull put quit reach read realize realise recall receive recognize recognise recover relax
  remain remember remove resolve retire say see seem seek sell send settle shine sing sit solve speak spend stay
  steal succeed suffer survive swear swim take teach tell think try understand wait wake want wash wear weep win
  wonder write
# Base forms that are often nouns too: "made her laugh", "heard her laugh".
noun_verbs: >-
  act answer blush break call catch change check climb cook cry dance deal doubt dress drink drive drop end escape
  face fall fight focus frown grin help hold hope jump kiss laugh lead lift look love move open pack pass pause plan
  play practice practise promise push repair rest return review ride rise run save scream search set share shiver
  shout show shudder sigh sign sleep slip smile sound stand start step stop struggle study talk touch travel tremble
  turn use visit vote walk watch whisper work worry
# Irregular past tenses and participles that are seldom nouns.
past_forms: >-
  ate became began begun beaten born bought broke broken brought built came caught chose chosen done drew drawn driven
  drove eaten fallen fell felt flew forgot forgotten found gave given gone got gotten grew grown heard held hidden
  kept knew known laid lay led lost made meant met paid ran said sang sat saw seen sent shown slept sold spent spoke
  spoken stole stolen stood taken taught threw thrown told took understood used went won wore worn written wrote
nouns_in_ing: >-
  thing ring king wing string spring sibling darling offspring clothing wedding building morning evening ceiling
  feeling meaning training upbringing wellbeing well-being earring belonging bearing being calling understanding
  writing handwriting hearing meeting painting drawing opening ruling schooling learning teaching spending breathing
  timing funding blessing suffering standing ranking rating beginning ending lodging stocking pudding

# Verbs, by what may follow their object.
causing: let lets letting make makes made making help helps helped helping bid bade
perceiving: >-
  see sees saw seen seeing hear hears heard hearing watch watches watched watching feel feels felt notice notices
  noticed observe observed overheard have has had having
rendering: >-
  make makes made making find finds found finding keep keeps kept keeping leave leaves left leaving consider considers
  considered think thinks thought believe believed call calls called calling drive drives drove driven driving render
  renders rendered deem deems deemed declare declared prove proves proved hold holds held holding get gets got getting
  want wants wanted set sets knock knocked catch catches caught judge judged pronounce pronounced treat treats treated
  hit hits serve serves served
giving: >-
  give gives gave given giving offer offers offered offering send sends sent sending hand hands handed handing bring
  brings brought bringing buy buys bought buying lend lends lent lending grant grants granted granting owe owes owed
  wish wishes wished wishing promise promises promised show shows showed shown showing pay pays paid paying award
  awards awarded deny denies denied cost costs charge charges charged charging serve serves served feed feeds fed
  earn earns earned afford affords afforded cause causes caused causing spare spared allow allows allowed fine fined
  prescribe prescribes prescribed assign assigned mail mailed bid bade
informing: >-
  tell tells told telling ask asks asked asking teach teaches taught teaching read reads assure assured
moving: >-
  take takes took taken taking bring brings brought bringing drive drives drove driven driving walk walks walked walking
  send sends sent sending carry carries carried call calls called calling follow follows followed escort escorted
  accompany accompanied welcome welcomes welcomed invite invited lead leads led pull pulls pulled push pushes pushed
  draw drew drag dragged hold holds held holding pay pays paid paying get gets got getting win won want wants wanted
  text texted email emailed kiss kissed love loves loved help helped order ordered hurry hurried rush rushed set let
# What is given, told or taught to someone, more often than it is theirs: "gave her advice".
gifts: >-
  access advice aid assistance breakfast candy cash change chocolate coffee comfort confidence control courage credit
  dinner encouragement english feedback food french freedom good great guidance happy help hope immunity information
  insight instructions joy justice leave luck lunch math maths medication medicine money notice pain pause peace
  permission pleasure power praise questions reason relief room satisfaction shelter space stories strength success
  supper tea time trouble water wine work directions lies jokes things well
# What is someone's own, even after a verb of giving: "gave her opinion".
belongings: >-
  own best first last whole entire full usual old former late favorite favourite life name word hand hands arm arms
  head heart face eyes feet legs teeth lips shoulders opinion opinions view views consent approval blessing answer
  answers reply speech talk testimony account version attention regards respects condolences apologies thanks
  congratulations services support resignation reasons thoughts feelings skills bills debts dues taxes rent way mother
  father parents wife husband son sons daughter daughters child children kids baby brother brothers sister sisters
  family friend friends boss colleagues students patients clients customers employees workers staff team men guests
  neighbors neighbours followers readers audience dog dogs cat cats
# `previous:next` round an object: "keep her company".
object_idioms: >-
  keep:company keeps:company kept:company keeping:company do:good does:good did:good done:good do:justice did:justice
  does:justice do:harm did:harm do:credit did:credit take:prisoner took:prisoner taken:prisoner call:names
  called:names calling:names calls:names
