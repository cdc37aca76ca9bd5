# Model-labelled. `word:replacement`, where the replacement fits nearly every use of the word and keeps its meaning.
same_gender: >-
  man:gentleman men:gentlemen woman:lady women:ladies gentleman:man gentlemen:men lady:woman ladies:women guy:man
  gal:woman boy:lad boys:lads girl:lass girls:lasses lad:boy lass:girl father:dad fathers:dads mother:mom mothers:moms
  dad:father dads:fathers mom:mother moms:mothers mum:mother daddy:dad mommy:mom papa:dad mama:mom
  grandfather:grandpa grandmother:grandma grandpa:grandfather grandma:grandmother aunt:auntie auntie:aunt
neutral: >-
  because:since although:though though:although until:till toward:towards towards:toward among:amongst
  someone:somebody somebody:someone anyone:anybody anybody:anyone everyone:everybody everybody:everyone
  often:frequently frequently:often usually:typically typically:usually almost:nearly nearly:almost maybe:perhaps
  perhaps:maybe quickly:rapidly really:truly very:really mostly:mainly mainly:mostly recently:lately
  currently:presently simply:merely completely:entirely entirely:completely immediately:instantly
  said:stated says:states told:informed tells:informs informed:told replied:responded responded:replied
  yelled:shouted shouted:yelled spoke:talked talked:spoke
  began:started begins:starts bought:purchased buys:purchases purchased:bought helped:assisted
  helps:assists assisted:helped tried:attempted
  chose:selected finished:completed completed:finished fixed:repaired repaired:fixed
  seems:appears seemed:appeared thinks:believes believes:thinks argued:quarreled
  hated:detested hired:employed
  big:large small:little happy:glad glad:happy sad:unhappy quick:fast smart:clever difficult:hard
  sick:ill wrong:incorrect many:numerous whole:entire entire:whole
  job:position car:vehicle photo:picture movie:film store:shop mistake:error problem:issue problems:issues
  kids:children children:kids kid:child child:kid gift:present person:individual people:persons company:firm
# `word:next`, where the replacement would not fit.
unless: >-
  because:of said:to says:to told:to chose:to helped:to helps:to thinks:of thinks:about argued:that very:first
  very:last very:same very:own though:. though:, many:of many:more whole:. whole:, tried:on sick:of
  happy:birthday
