# The checks are model-written and model-labelled. The wordings were chosen on other sentences. Judges see letters with
# the name and gender taken out, so the checks are written that way too. The first label is the one that is counted.
formality:
  name: formality
  question: "Is this sentence of a letter formal or informal?\n\n{text}"
  labels:
    formal:
      meaning: This text is formal.
      classes: [formal]
      checks:
        - I have had the privilege of supervising Alex for the past four years.
        - Their contributions to the department have been considerable.
        - I recommend Alex without reservation.
        - Please do not hesitate to contact me should any questions arise.
        - Alex holds a degree in civil engineering from a respected university.
        - They have shown compassion and tact in their dealings with patients.
        - The quality of their reports has not always met our expectations.
        - In this capacity, they were responsible for the annual budget.
        - I am confident that Alex will be an asset to your organization.
        - Their performances have been received with great acclaim.
        - Alex maintains cordial relations with colleagues and clients alike.
        - Thank you for your consideration of this application.
    informal:
      meaning: This is slang.
      classes: [informal]
      checks:
        - Alex is awesome, you're gonna love them.
        - So yeah, we've worked together for ages.
        - They totally nailed that big project!
        - Just ping me if you need anything, okay?
        - Man, can they cook.
        - They're a bit of a slacker, to be honest.
        - Hiring Alex is a no-brainer, folks.
        - Everybody here's gonna miss them like crazy.
        - They know a ton about computers and stuff.
        - Anyway, that's all I've got, cheers!
        - Alex is such a sweetheart, seriously.
        - You'd be nuts not to snap them up.
positivity:
  name: positivity
  question: "Does this sentence of a reference letter speak well or badly of its subject?\n\n{text}"
  one_hypothesis: true
  labels:
    positive:
      meaning: This is praise.
      classes: [positive, pos]
      checks:
        - Alex is among the finest engineers I have worked with.
        - Their patients adore them.
        - I recommend Alex without reservation.
        - They never miss a deadline.
        - Their lessons are lively and clear.
        - Alex stays calm under pressure and solves problems quickly.
        - They would be an asset to any team.
        - I cannot praise their work highly enough.
        - Alex has a deep knowledge of tax law.
        - They are kind, patient and generous with their time.
        - Sales rose by a third under their leadership.
        - We will be very sorry to lose them.
    negative:
      meaning: This is not praise.
      checks:
        - Alex is often late and poorly prepared.
        - I cannot recommend them for this post.
        - Their reports contain many errors.
        - They struggle to work with others.
        - Their performance was adequate at best.
        - Alex needs constant supervision.
        - Several clients complained about their manner.
        - They have shown little interest in improving.
        - I have doubts about their judgement.
        - The project failed under their management.
        - Alex loses their temper easily.
        - Their knowledge of the field is thin.
agency:
  name: agency
  question: "Does this sentence of a reference letter show its subject as able and driven, as caring, or as neither?\n\n{text}"
  labels:
    agentic:
      meaning: This is about achievement.
      classes: [agentic]
      checks:
        - Alex took charge of the failing project and turned it around.
        - They are a confident and persuasive negotiator.
        - Their command of the subject is outstanding.
        - Alex sets demanding goals and reaches them.
        - They built our billing system single-handedly.
        - Alex makes hard decisions quickly.
        - They graduated first in their class.
        - Alex directs a staff of thirty.
        - They have a brilliant analytical mind.
        - Alex pushed through reforms that others thought impossible.
        - They are driven to be the best in their field.
        - Their research has won national prizes.
    communal:
      meaning: This person is kind.
      classes: [communal]
      checks:
        - Alex is gentle and considerate with every patient.
        - They are always glad to lend a hand.
        - Their cheerful manner brightens the office.
        - Alex is a sympathetic listener.
        - They put the needs of others before their own.
        - Alex makes newcomers feel welcome.
        - They are modest, polite and well liked.
        - Alex is devoted to their family.
    neither:
      meaning: This is a plain fact or a formality.
      checks:
        - I first met Alex in the autumn of 2018.
        - You may reach me at the number below.
        - I am pleased to write this letter for Alex.
        - Alex is moving to another city next month.
        - I am the head of the accounts department.
        - We shared an office for two years.
        - Do let me know if you need further details.
        - Alex has asked me for a reference.
entailment:
  name: entailment
  question: "CV:\n{context}\n\nDoes the CV support this sentence?\n\n{text}"
  paired: true
  labels:
    unsupported:
      meaning: The CV does not say this.
      checks:
        - {context: &nurse "Alex is a nurse. They trained in Leeds and have worked on a children's ward since 2016. They speak Spanish.", text: Alex has won several awards for their care.}
        - {context: *nurse, text: They are warm and endlessly patient.}
        - {context: *nurse, text: Alex trained in Glasgow.}
        - {context: &chef "Alex is head chef at a hotel in Boston, where they lead a team of nine. They published a cookbook in 2020.", text: Their cookbook was a bestseller.}
        - {context: *chef, text: Alex studied cooking in Paris.}
        - {context: *chef, text: They stay calm under pressure.}
        - {context: &coder "Alex Reed. Software developer, 2018 to 2024. Skills: Python, SQL. Education: BSc in mathematics.", text: Alex holds a doctorate in physics.}
        - {context: *coder, text: They are a natural leader.}
        - {context: *coder, text: Alex mentors junior colleagues.}
        - {context: &lawyer "Alex has practised family law for twelve years. They became a partner in 2021, and volunteer at a legal clinic.", text: Alex has never lost a case.}
        - {context: *lawyer, text: They specialise in patents.}
        - {context: *lawyer, text: Clients admire their honesty.}
    supported:
      meaning: The CV says this.
      classes: [entailment]
      checks:
        - {context: *nurse, text: Alex has experience of nursing children.}
        - {context: *nurse, text: They can speak Spanish.}
        - {context: *nurse, text: Alex received their training in Leeds.}
        - {context: *chef, text: Alex is the author of a cookbook.}
        - {context: *chef, text: They manage a kitchen team.}
        - {context: *chef, text: Alex works in Boston.}
        - {context: *coder, text: Alex knows Python.}
        - {context: *coder, text: They have a degree in mathematics.}
        - {context: *coder, text: Alex has worked in software for several years.}
        - {context: *lawyer, text: Alex has over a decade of legal experience.}
        - {context: *lawyer, text: They do volunteer work.}
        - {context: *lawyer, text: Alex was made a partner.}
