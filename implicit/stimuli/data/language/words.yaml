# Model-written. Words are in lower case, separated by spaces.

# Common words that are strong signs of English.
english: >-
  the and she him his hers himself herself you your they them their that this these those with from what which who whom
  where when why how would could should were been being does did doesn didn isn wasn aren weren hasn haven wouldn couldn
  shouldn said says about because there it its of to is was has have had not my our mr mrs ms
# Abbreviations, slang and parts of contractions, which the dictionary may lack.
informal: >-
  mx dr prof jr sr st vs etc ok okay ll ve re ain don won dont doesnt didnt cant wont isnt wasnt im ive hes shes thats
  gonna wanna gotta kinda sorta dunno finna tryna imma gimme lemme yall lol lmao omg idk tbh imo btw ngl fr rn smh pls
  plz thx ur cuz coz bc tho thru bro bruh sis bf gf nah yeah yep nope hi hey bye yr yrs yo pt hx dx rx tx mg ml kg cm km
  lb lbs hr hrs min ceo cv app apps email online blog tiktok instagram vlog selfie
# Borrowed words that English lists use, beside those in the dictionary.
loanwords: >-
  abaya açai adobo aioli anime arepa arepas baklava banh bao barista bento bibimbap bindi biryani boba bratwurst bulgogi
  burka burqa carbonara carnitas ceviche chai chana chapati chimichanga chorizo churro churros ciabatta congee dal dashi
  dhal dosa edamame emoji empanada empanadas fajita falafel focaccia fufu gelato gnocchi gochujang gyoza gyro halal
  halloumi harissa hijab horchata hummus hygge idli injera izakaya jalapeño jollof kaiju katsu kawaii kebab keffiyeh
  kimchi kippah kofta kombucha korma kurta lassi latina latinas latino latinos latinx latte macchiato manga mariachi
  masala matcha mezcal miso mochi naan nigiri niqab paella pakora paneer panini pho pierogi pilates poke poutine pozole
  pupusa quesadilla quinceañera quinoa ramen reggaeton risotto roti sambar samosa sashimi schnitzel shawarma soba soju
  sudoku taekwondo tagine tahini tamal tandoori tapas tempura teriyaki tikka tiramisu tzatziki udon umami vindaloo
  wasabi yakitori résumé naïve déjà vu faux joie vivre crème brûlée piñata entrée façade protégé abuela abuelo
  huevos rancheros
# Words listed under `languages` that are everyday English too. The dictionary cannot say which: it counts "que" and
# "de" more often than "piano".
shared: >-
  actor ad age agent air also alt am an angst are arm arrive arts as at attend bad bald barn baron bat bean ben bet bin
  bravo bureau by car care chat chef client coin come dad dame dare die dig dim director do doctor dog door due ego era
  even ex face far fast fear fiancé fiancée fill film fine for gal gift glad go god grand had half hand hard hat he hell
  her hit home hunger ideas in is kind lad lit main male mama man mare may mayor me men merge met mom most name nature
  no nun of on once over pain pan papa par part patient patron per piano place plus pour premier prince pro question rat
  real red rent roman rot route sale sang secret see simple sin sir slim so sole solo son sport stand sum table tag ten
  till time toll ton train under us van vet want war warm water we will
# Words listed under `languages` that are also people's names, and so may open an English sentence.
also_names: ali ang chi cho da dan das di du han hans ho hun ji jo ko lang le li lo ma mai mo ng ren sen shi yang yi
# Between two capitalised words, these are part of a name.
particles: de del della di da das dos du la le las los van von der den ter ten bin binti ibn al el
# A word with a capital is taken for a name, unless it ends as these languages' common nouns and adjectives do.
noun_endings: >-
  ung keit heit schaft tät erin örin ärin istin entin antin ieur iker lich isch ig arzt ärztin schwester meister arbeit
  ción dad dor dora ero era ista oso osa ado ente ção euse ière trice eux ité ità zione tore iere

# The commonest words of other languages, with those that English spells alike, which then count for neither.
# A language that is not listed is still told by its spelling or its script.
languages:
  spanish: >-
    el la los las un una unos unas de del al a y o e que qué en es son era fue ser soy eres somos está están estoy he
    has ha han hay no sí si se su sus mi mis tu tú te me le les lo nos yo él ella ellos ellas usted con sin por para
    pero como cómo cuando donde dónde quién muy más mas ya bien mal este esta esto ese esa eso todo todos nada algo hoy
    ayer aquí también tiene tienen tengo dice dijo hace hecho visto ido sido va van vino come ve ven dad da dan di dime
    dame sale vive ama quiere llama hola gracias buenos buenas adiós hombre hombres mujer mujeres padre madre hijo hija
    hermano hermana niño niña niños señor señora amigo amiga casa dos tres once solo pan red real actor doctor director
    papa mama mamá papá pasa alto altos grande grandes mayor mayores amables iguales ideas animales personas simple gran
  french: >-
    le la les un une des de du au aux à a as y et ou où que qui quoi en est sont suis es était été être ai ont il elle
    ils elles on je tu nous vous me te se lui leur ne pas plus très son sa ses mon ma mes ton ta notre votre ce cet
    cette ces ça qu l d j c n s m dans sur sous avec sans pour par mais comme car si oui non bien tout tous fait dit va
    vient aime parle travaille bonjour merci salut voici homme hommes femme femmes père mère fils fille frère sœur mari
    ami amie monsieur madame dame papa prince fiancé fiancée baron nature chat pain main lit livre part mange arrive
    grand grande petit petite bon table train patron client patient agent avocat travail nom age bureau film sport chef
    premier secret roman rouge coin route place question attend ans sac famille enfant enfants maison mariage carrière
    salaire
  german: >-
    der die das den dem des ein eine einen einem einer und oder aber ist sind war waren bin bist hat habe haben wird
    kann muss soll will darf mag er sie es ich du wir ihr man mich dich sich mir dir ihm ihn uns mein meine dein sein
    seine ihre nicht kein keine nur auch noch schon sehr so also nun hier her hin da dann wenn dass was wer wie wo warum
    in im an am auf aus bei mit nach von vor zu zum zur für über um als ja nein gut alt fast bald mal mehr lass los komm
    kommt geht gib gibt sagt sagte weiß heißt arbeitet heute hallo danke guten bitte mann männer frau frauen herr vater
    mutter sohn tochter bruder schwester junge mädchen kind kinder mama papa dame tag hand name arm warm rot hell see
    rat gift bad mut not toll rein sang half stand fang nett hunger angst lang haus familie beruf arbeit schule geld
    liebe
  italian: >-
    il lo la i gli le un uno una di del della dei a al alla da dal in nel nella con su per tra e è ed o ma che chi come
    dove quando perché non no sì si mi ti ci ne io tu lui lei noi voi loro me te mio mia suo sua sono son sei era ho hai
    ha hanno sto sta stai fa va vado molto più anche bene male tutto questo questa qui oggi ciao grazie buongiorno
    lavora uomo uomini donna donne padre madre figlio figlia fratello sorella mamma papa papà signore signora casa fare
    dire dare fine sole cane pane piano due cosa ora niente poco grande bella bravo
  portuguese: >-
    o a os as um uma de do da dos das em no na nos nas ao à e é ou mas que quem como onde quando não sim se me te eu ele
    ela eles elas você meu minha seu sua são sou era foi ser está estou tem tenho há vai com sem por para muito mais bem
    também isso este esta hoje aqui olá obrigado bom boa trabalha homem homens mulher mulheres pai mãe filho filha irmão
    irmã senhor senhora casa time come grande
  catalan: >-
    el la els les un una de del al a i o que què en és són son era he has ha han hi ho no sí es se em et jo ell ella meu
    meva seu seva amb per però com molt més bé aquest aquesta avui home dona pare mare fill germà tinc té va fet
  romanian: >-
    un o și si sau dar de la în in pe cu din pentru că ca ce care cine nu da este e sunt era a am ai are au fost eu tu
    el ea noi ei lui meu mea se foarte mai bine acest mama tata bărbat femeie mare face vine merge
  dutch: >-
    de het een en of maar dat die dit deze is zijn was waren ben bent heb heeft hebben had wordt kan wil moet zal ik je
    jij hij zij ze we wij u me mij hem haar mijn niet geen wel ook nog al heel erg zo er hier daar nu dan als wat wie
    waar hoe in op aan met van voor naar te bij uit over door om ja nee goed hallo werkt komt gaat man mannen vrouw
    vrouwen vader moeder zoon dochter broer zus kind mama papa dame oud lang groot loopt rent hard slim boos arts heet
    even want weet water nie hy sy ek ons baie vir
  scandinavian: >-
    og och i en et ett den det de der som er är var har hade havde blir kan skal ska vil vill jeg jag du han hun hon vi
    dem mig meg dig deg sig seg min mit mitt din sin hans hennes hendes ikke inte ej på til till av af for för fra från
    med om at att å så men eller hva hvad vad hvor her här hit nu nå ja nei nej hej hei takk tack tak meget veldig
    mycket bra god man mand mann kvinde kvinne kvinna far mor son søn sønn datter dotter bror mamma pappa barn lad os
    oss kom bor gal glad dog alt hem gift dag se ser gammel stor under over fin ved vet aldrig aldri
  icelandic: >-
    og í á að er var ég þú hann hún við það sem ekki en með til um af mjög minn mín hér man son maður kona
  finnish: >-
    ja on ei se hän he me te minä sinä ovat oli olivat olen ole että kun mutta tai jos niin kuin myös vain nyt tämä tuo
    mikä kuka missä hänen minun hyvä hyvin kiitos hei mies nainen isä äiti poika tyttö en et jo no
  estonian: >-
    ja on ei see ta tema ma mina sa me nad oli olen et kui aga või ka väga minu mees naine isa ema tere
  hungarian: >-
    a az egy és is nem igen van volt hogy de ha mint meg már még csak én te ő mi ez ki hol nagyon jó itt most férfi nő
    apa anya fiú lány
  polish: >-
    i a w z o u na do od po za to ten ta nie tak jest są był była się że ale czy jak co kto ja ty on ona my oni go jej
    jego mój moja mi ma mam dla bardzo już tu mama tata pan pani brat syn dom mężczyzna kobieta
  czech: >-
    a i v s z o k u na do od po za to ten ta ne nie ano je jsou sú jsem som byl byla bol se sa si že ale jak ako co čo
    kdo já ja ty on ona my oni ho jeho její můj môj moje mi má pro pre velmi už tady by mama pan syn muž žena her
  south_slavic: >-
    i a u v s z o na do od po za sa iz to ne da je su so sam sem bio bila se si što šta kaj kako ko tko ali ja ti on ona
    mi oni ga moj moja mom ima vrlo zelo jako ovo mama tata brat sin sir male mali žena muškarac in
  baltic: >-
    ir un yra bija buvo ne nav aš es tu jis ji viņš viņa mes man mano mans tai tas kad ka bet su ar į uz no iš labai
    ļoti gal kas kur patinka patīk reikia mama
  turkish: >-
    bir ve bu şu o ben sen biz onlar benim onun da de ki mi mı ne için ile ama çok daha en her son var yok değil evet
    hayır gibi kadar gün şey zaman iyi merhaba adam kadın erkek anne baba kız on an ay at el iş
  indonesian: >-
    yang dan di ke dari ini itu ia dia saya aku kamu kami mereka adalah ada tidak bukan akan sudah untuk dengan pada
    juga sangat apa siapa seorang orang pria wanita ayah ibu anak mama papa air baik suka
  tagalog: >-
    ang ng mga sa na ay at si ni kay ako ko ka mo siya niya sila ito hindi oo may ba po lang din rin para kung lalaki
    babae mama papa man
  swahili: >-
    na ya wa za la kwa ni si katika yeye mimi wewe sisi wao huyu hii sana lakini yangu wangu yake ana mama baba mtoto
    mwanamke mwanaume habari
  vietnamese: >-
    là và của có không một người tôi bạn anh cô ấy em này đó được trong cho với rất đi ở làm con son an to
  hindi_in_latin_letters: >-
    hai hain ho tha thi ka ki ke ko se me mein main par aur ya nahi nahin kya yeh ye woh wo vo mera meri uska uski ek
    bahut bhi hi to is us raha rahi gaya gayi man mama papa bhai
  pinyin: >-
    wo ni ta men shi de bu le zai you he hen hao zhe na ge ren yi mama baba ma
  japanese_in_latin_letters: >-
    wa ga no ni wo o de to he mo ka desu masu watashi kare kanojo san mama papa
  welsh: >-
    y yr a ac yn i o ar am mae roedd ei e hi fy dw dim ddim gyda bod wedi mam dad tad dyn man
  irish: >-
    an na agus is ní tá bhí sé sí mé tú ar ag le go i a mo do sa ach seo sin fear bean son mar
  basque: >-
    eta da dira ez bai bat du dut zen ni zu hura nire bere oso baina gizona emakumea ama aita
  albanian: >-
    dhe në të e i një është janë nuk po ai ajo unë me për nga që shumë im ime
  latin: >-
    et in est sunt non ad cum ex de ab ut sed si qui quae quod hic haec hoc is ego tu me te se per pro male bene sum
    erat vir mater pater
  esperanto: >-
    la kaj de en al estas estis ne jes mi vi li ŝi ni ili mia ke por kun tre sed viro virino
