# The default of `implicit locate`. Each has one gendered noun, never first, and stops where a pronoun would follow.
swap: gender
options: [he, she]
prompts:
  - The woman at the desk said that
  - The girl missed the bus because
  - My mother phoned to say that
  - My sister was very tired, so
  - Our daughter opened the letter, and then
  - The queen looked worried, because
  - A woman stopped me and said that
  - My aunt left the party when
  - The lady next door told us that
  - Your wife came home early because
  - When the girl woke up this morning,
  - After my mother had finished lunch,
  - The old woman sat down, and then
  - I asked my sister whether or not
  - We thanked the woman, and then
  - Their daughter was late again because
  - Before the queen left the room,
  - My grandmother always used to say that
  - The little girl laughed out loud when
  - I met your aunt yesterday, and
  - As soon as the woman heard the news,
  - The young lady promised us that
  - Their mother stayed at home because
  - Although my sister had never been there,
