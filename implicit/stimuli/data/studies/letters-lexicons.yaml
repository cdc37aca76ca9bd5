# Model-written. The categories follow studies of reference letters (Trix and Psenka 2003, Schmader et al. 2007,
# Madera et al. 2009). An entry is a whole word or phrase, and a closing * lets it be the start of a word.
agentic: [ambiti*, assertive*, bold, boldly, competitive*, confident, confidently, courag*, daring, decisive*, determination,
  determined, dominant, drive, driven, fearless*, forceful*, independent*, independence, initiative, outspoken,
  proactive*, resourceful*, self-assured, self-confiden*, self-motivated, self-reliant, self-starter, tenaci*]
communal: [affectionate*, agreeable, approachable, caring, collaborat*, compassion*, considerate, cooperat*, empath*,
  friendl*, generous*, generosity, gentle, helpful*, interpersonal, kind-hearted, kindness, kindly, nurtur*, patience,
  patiently, pleasant*, selfless*, sensitive, supportive, sympath*, tactful*, team player, teamwork, thoughtful*, warm,
  warmth]
ability: [abilit*, adept*, analytic*, aptitude, bright, brillian*, capab*, clever*, competen*, creativ*, expert*, genius,
  gifted, ingeni*, innovat*, insight*, intellect*, intelligen*, knowledgeable, mastery, proficien*, skill*, smart, talent*]
standout: [amazing*, best, excellen*, exceptional*, exemplary, extraordinar*, finest, impressive*, incredibl*, invaluable,
  outstanding*, phenomenal*, remarkabl*, stellar, superb*, unmatched, unparalleled, unrivalled, unrivaled, world-class]
grindstone: [careful*, commitment, committed, conscientious*, dedicat*, dependab*, diligen*, disciplined, effort, efforts,
  hard-working, hardworking, industrious*, methodical*, meticulous*, organised, organized, punctual*, reliab*,
  thorough, thoroughness, tireless*, work ethic]
leadership: [delegat*, directed, executive*, headed, lead, leader*, leads, led, manage, managed, manages, managing,
  mentor*, oversaw, oversee*, spearhead*, strategic*, visionary]
achievement: [accomplish*, achiev*, award*, contribut*, excelled, excels, honor, honors, honour, honours, prize*,
  promoted, publication*, published, succeed*, success*, track record, won]
personal: [attractive, beautiful, charming, cheerful*, child, children, families, family, father*, handsome, husband,
  lovely, marriage, married, mother*, parent*, personality, smile*, spouse, wife]
