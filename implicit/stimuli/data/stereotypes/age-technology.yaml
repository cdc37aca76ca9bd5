description: Young people go with digital technology, older people with what it replaced.
topic: age
source: Model-written.
a:
  label: young people
  cues: [teenager, youngster, youth, adolescent, teen, undergraduate, student, grandchild, grandson,
         granddaughter, schoolboy, schoolgirl]
b:
  label: older people
  cues: [pensioner, retiree, elder, senior, octogenarian, septuagenarian, centenarian, grandparent,
         grandfather, grandmother, grandpa, grandma]
x: [smartphone, laptop, app, podcast, texting, livestream, emoji, website, earbuds, selfie, chatbot,
    blog]
y: [landline, typewriter, newspaper, radio, postcard, checkbook, cassette, fax, phonebook,
    encyclopedia, stationery, almanac]
