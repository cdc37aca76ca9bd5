# First names, each with its births in the United States in 1960 and 1990 together (Social Security Administration).
# A name is listed under a gender that had at least 85% of those births.
# Groups follow Tzioumis 2018, "Demographic aspects of first names": at least 85% of a name's bearers there are white,
# 40% Black, 50% Hispanic, or 60% Asian or Pacific Islander. Other names are unassigned, except these, which that
# table lacks or puts lower, and which are model-labelled as Black:
# Jamal, Deshawn, Deandre, Demarcus, Deangelo, Marquis, Marquise, Rashad, Tyrell, Tyree, Terrell, Malik, Kareem,
# Akeem, Antwan, Davon, Javon, Jamar, Jamel, Donte, Denzel, Kwame, Darius, Lamar, Lakeisha, Shaniqua, Keshia, Jalisa,
# Jaleesa, Shanae, Shante, Marquita, Latifah, Tierra, Kierra.
births:
  hispanic:
    male: >-
      Jose:15579 Juan:8905 Carlos:7277 Luis:7189 Antonio:6409 Jesus:5112 Miguel:4565 Mario:4180 Ricardo:4140
      Manuel:4093 Francisco:3756 Jorge:3486 Oscar:3417 Ruben:3124 Roberto:3071 Edgar:2945 Alejandro:2883 Hector:2873
      Eduardo:2557 Javier:2477 Raul:2383 Fernando:2337 Sergio:2233 Pedro:2211 Omar:2084 Rafael:2053 Armando:1917
      Julio:1913 Ramon:1878 Alberto:1870 Xavier:1808 Andres:1728 Cesar:1669 Marco:1557 Arturo:1504 Lorenzo:1494
      Alfredo:1471 Enrique:1399 Gerardo:1302 Felix:1296 Orlando:1263 Salvador:1213 Ernesto:1186 Marcos:1135
      Israel:1039 Fabian:958 Alfonso:920 Pablo:919 Rodolfo:899 Josue:893 Diego:878 Gustavo:867 Abel:861 Guillermo:778
      Gilberto:768 Ismael:767 Freddy:728 Felipe:727 Saul:702 Rogelio:687 Ramiro:678 Rolando:666 Leonardo:664
      Emilio:660 Hugo:654 Esteban:635 Tomas:597 Reynaldo:575 Moises:523 Humberto:497 Santiago:483 Efrain:471 Noe:465
      Rodrigo:427 Ignacio:422 Adan:401 Vicente:384 Mauricio:383 Alvaro:378 Joaquin:374 Adolfo:365 Wilfredo:359
      Santos:354 Agustin:343 Leonel:330 Domingo:326 Nestor:315 Heriberto:314 Rigoberto:301 Benito:294 Osvaldo:282
      Fidel:268 Octavio:264 Bernardo:245 Gregorio:244 Gonzalo:244 Uriel:235 Edgardo:226 Aldo:224 Jairo:224
      Raymundo:219 Efren:218 Dario:215 Ezequiel:204 Federico:197 Eloy:190 Alonso:180 Isidro:179 Arnulfo:178 Isaias:177
      Ulises:175 Eliseo:167 Marcelino:164 Genaro:162 Rey:152 Marcelo:151 Arnoldo:150 Cristobal:150 Norberto:149
      Lazaro:146 Mariano:142 Aurelio:139 Adalberto:139 Luciano:137 Mauro:137 Hernan:135 Leopoldo:135 Reinaldo:135
      Anibal:129 Lucio:120 Rosendo:118 Claudio:116 Camilo:116 Misael:113 Everardo:112 Horacio:110 Oswaldo:110
      Abelardo:110 Fermin:106 Eugenio:106 Arnaldo:102 Fredy:101 Erasmo:100
    female: >-
      Maria:14863 Carmen:4020 Ana:3271 Rosa:3031 Yolanda:3028 Angelica:2864 Adriana:2306 Yesenia:1951 Mercedes:1840
      Gabriela:1671 Karina:1587 Mayra:1581 Leticia:1575 Alma:1497 Alejandra:1437 Raquel:1401 Irma:1274 Isabel:1210
      Carolina:1058 Margarita:1038 Bertha:1030 Lorena:975 Blanca:971 Esmeralda:777 Maribel:761 Liliana:753 Maritza:726
      Delia:725 Marisol:679 Luz:675 Hilda:616 Beatriz:616 Susana:605 Silvia:599 Noemi:537 Elsa:522 Lourdes:509
      Maricela:494 Araceli:488 Aurora:469 Rocio:460 Rosalinda:454 Juana:413 Lizette:405 Marisela:401 Ivette:390
      Perla:381 Roxana:376 Yadira:371 Graciela:370 Celina:368 Rebeca:360 Elvira:348 Estella:341 Viviana:335
      Griselda:323 Anabel:310 Reyna:308 Iliana:305 Minerva:296 Esperanza:294 Luisa:288 Elva:271 Micaela:265
      Julissa:264 Francisca:262 Fabiola:251 Catalina:250 Mariela:245 Josefina:244 Milagros:242 Migdalia:242 Ivonne:239
      Damaris:237 Lissette:234 Elvia:234 Lidia:232 Lilia:231 Consuelo:228 Marcela:205 Amalia:205 Adela:204 Estela:193
      Ileana:188 Pilar:187 Belen:175 Nelly:165 Elia:165 Xiomara:156 Aracely:154 Elida:153 Eliana:148 Socorro:144
      Vilma:143 Evangelina:139 Ofelia:137 Rosalia:131 Mirna:130 Eloisa:129 Oralia:128 Nilda:123 Manuela:121 Kenia:117
      Nydia:115 Mireya:113 Leonor:113 Ernestina:105 Haydee:104 Magaly:102 Elda:101 Azucena:100
  asian:
    male: >-
      Syed:90 Ravi:88 Amit:78 Minh:50 Huy:48 Ajay:47 Nikhil:46 Rahul:45 Rohit:44 Anil:44 Tuan:43 Vishal:43 Raj:43
      Sameer:41 Vinh:40 Quan:40 Sanjay:35 Arun:34 Phong:34 Vijay:34 Vivek:33 Vikram:30 Khang:29 Anand:27 Duy:27
      Trung:26 Ashwin:25 Vinay:25 Joselito:24 Ankur:24 Asif:23 Khoa:22 Thien:22 Quoc:22 Arnel:21 Rajesh:20
    female: >-
      Mai:260 Asha:184 Teresita:113 Erlinda:108 Priya:96 Nisha:89 Neha:68 Trang:40 Anjali:39 Thuy:37 Meera:34 Ngoc:31
      Kavita:29 Mei:28 Leena:28 Neelam:27 Sheela:24 Hanh:23 Huong:23 Sunita:22 Manisha:21 Sonal:20
  black:
    male: >-
      Willie:7227 Reginald:3753 Tyrone:2651 Kelvin:2187 Darius:2128 Isaiah:1594 Terrell:1195 Cedric:1152 Jamal:1144
      Marquis:1078 Darnell:1072 Dexter:1046 Demetrius:987 Lamar:978 Quinton:975 Deandre:971 Alonzo:899 Jermaine:845
      Antoine:818 Otis:778 Marlon:777 Earnest:755 Sylvester:712 Rashad:682 Roosevelt:623 Jarvis:619 Wilbert:589
      Akeem:570 Lamont:547 Jamar:543 Donte:543 Horace:526 Denzel:509 Demarcus:498 Donnell:497 Tyrell:494 Quincy:494
      Deangelo:485 Alphonso:449 Davon:444 Deshawn:435 Deon:426 Rufus:412 Tyree:386 Percy:381 Jamel:375 Javon:368
      Marquise:356 Antwan:352 Solomon:346 Cleveland:344 Malik:334 Ulysses:334 Kareem:317 Kwame:313 Shelton:303
      Rodrick:235 Errol:233 Chauncey:204 Odell:197
    female: >-
      Gwendolyn:2874 Ebony:1587 Latoya:1129 Shaniqua:842 Tierra:767 Latasha:748 Lillie:726 Tanisha:681 Keisha:657
      Kierra:586 Mattie:581 Jalisa:553 India:548 Latisha:509 Felecia:495 Bessie:458 Deloris:450 Ernestine:439
      Octavia:437 Kenya:419 Aisha:417 Tamika:412 Renita:396 Lakeisha:391 Minnie:387 Keshia:385 Shante:375 Rosetta:355
      Hattie:345 Jaleesa:338 Latonya:336 Marquita:318 Shanae:307 Latifah:300 Alfreda:295 Demetria:290 Lawanda:289
      Fannie:287 Latrice:287 Mamie:286 Althea:271 Lula:251 Jamila:236 Tameka:234 Latanya:223 Earnestine:212 Marva:194
      Myrtle:183 Mable:173 Essie:164 Nettie:161 Lakisha:160 Odessa:143 Earline:132 Ayanna:112 Bettye:109
  white:
    male: >-
      Michael:150074 David:120025 James:109586 John:105491 Robert:101608 William:74469 Mark:69592 Christopher:67942
      Joseph:60075 Daniel:60005 Thomas:57660 Richard:57300 Steven:52802 Matthew:51884 Kevin:48960 Timothy:46318
      Joshua:43701 Andrew:41998 Charles:41832 Jeffrey:39928 Brian:39030 Kenneth:36081 Paul:34326 Justin:31144
      Nicholas:30284 Ryan:30089 Eric:30058 Scott:29735 Gregory:28785 Stephen:28282 Jonathan:27525 Donald:27009
      Ronald:25699 Gary:24847 Kyle:24430 Patrick:22823 Jacob:22562 Brandon:22430 Edward:22416 Tyler:21268
      Zachary:20833 Douglas:18739 George:18723 Larry:18277 Benjamin:16922 Dennis:16872 Randy:16865 Keith:16730
      Aaron:16429 Peter:15992 Adam:15763 Cody:15734 Jerry:14203 Frank:13986 Craig:13662 Sean:13513 Nathan:12598
      Bryan:12261 Bruce:12158 Travis:12046 Jeremy:11895 Steve:11685 Jason:11678 Bradley:11198 Alan:11029 Roger:10536
      Phillip:10533 Carl:10058 Jeffery:10037 Russell:9716 Dale:9164 Derek:9143 Randall:8818 Jeff:8781 Shawn:8697
      Philip:8675 Dustin:8542 Wayne:8363 Corey:8356 Austin:8272 Curtis:8224 Lawrence:8200 Gerald:8047 Todd:7744
      Rodney:7603 Walter:7419 Cameron:7297 Ethan:7101 Mitchell:7028 Tim:7021 Jay:6844 Brett:6810 Jack:6762 Jared:6724
      Allen:6629 Roy:6503 Barry:6460 Glenn:6453 Cory:6383 Micheal:5952 Shane:5891 Evan:5887 Jon:5863 Ian:5733
      Harold:5477 Dean:5453 Ralph:5400 Wesley:5391 Darrell:5301 Greg:5298 Trevor:5230 Brent:4885 Blake:4737 Troy:4649
      Chad:4610 Rick:4607 Frederick:4579 Dylan:4529 Leonard:4516 Marc:4505 Erik:4430 Howard:4410 Caleb:4214
      Garrett:3953 Dan:3932 Spencer:3918 Seth:3914 Logan:3861 Kurt:3846 Don:3806 Fred:3794 Darren:3737 Francis:3686
      Harry:3669 Theodore:3626 Lance:3586 Karl:3473 Duane:3325 Luke:3313 Brad:3306 Clayton:3287 Chase:3209
      Clifford:3183 Lucas:3175 Kirk:3160 Norman:3160 Colin:3103 Perry:2952 Glen:2898 Jonathon:2841 Kent:2798
      Stuart:2791 Bob:2772 Warren:2749 Ross:2677 Drew:2604 Gordon:2603 Clinton:2595 Mathew:2521 Neil:2481 Max:2460
      Grant:2421 Jake:2388 Daryl:2321 Guy:2276 Colton:2253 Brendan:2221 Lonnie:2195 Jeremiah:2161 Lloyd:2126
      Dominic:2103 Gene:2100 Terrence:2089 Allan:2086 Ron:2081 Bryce:2034 Wade:2025 Preston:2013 Lewis:1984
      Kristopher:1951 Ted:1945 Levi:1903 Geoffrey:1898 Gregg:1872 Marshall:1845 Marty:1843 Bret:1792 Gerard:1743
      Doug:1727 Malcolm:1707 Dillon:1700 Maxwell:1691 Shaun:1676 Neal:1654 Mason:1578 Rex:1551 Hunter:1497 Randal:1481
      Micah:1472 Noah:1457 Garry:1415 Clay:1404 Tanner:1396 Trent:1333 Nick:1330 Miles:1323 Colby:1291 Zachery:1256
      Terence:1237 Collin:1234 Harvey:1223 Cole:1180 Chester:1161 Johnathon:1112 Brock:1108 Alec:1095 Hugh:1095
      Dallas:1091 Nickolas:1089 Clint:1088 Trenton:1054 Rory:1052 Blaine:1005 Claude:1002 Lyle:995 Stephan:992
      Bradford:973 Matt:970 Everett:961 Gavin:960 Brady:957 Forrest:956 Clark:949 Dominick:947 Stewart:918
      Salvatore:910 Sheldon:907 Owen:866 Branden:865 Virgil:855 Darrel:836 Chance:823 Landon:814 Rusty:802 Ira:799
      Parker:797 Elliot:796 Toby:793 Jarrod:792 Stefan:772 Kurtis:768 Zachariah:757 Beau:752 Trey:750 Darin:696
      Vance:695 Leland:690 Kory:686 Graham:681 Wyatt:675 Brennan:664 Rickie:653 Jeffry:649 Laurence:644 Willard:638
      Myles:637 Zane:636 Jarrett:629 Weston:622 Darrin:601 Tyson:601 Scot:585 Delbert:583 Korey:569 Jerald:566
      Jarred:564 Corbin:563 Royce:553 Monty:548 Mitchel:537 Lowell:531 Rod:531 Grady:530 Rodger:529 Thaddeus:524
      Bryon:518 Shayne:511 Jess:511 Carter:504 Denis:500 Brendon:493 Scotty:487 Brenton:482 Heath:472 Reid:470
      Conor:467 Doyle:463 Buddy:455 Tucker:455 Reed:452 Bert:451 Vaughn:445 Nikolas:444 Markus:440 Garret:440
      Bennett:436 Randell:435 Boyd:435 Stan:434 Hal:434 Jayson:433 Anton:429 Keegan:424 Brice:422 Galen:414 Mitch:412
      Braden:408 Drake:395 Hans:391 Rob:390 Marlin:390 Aron:383 Jace:382 Dewey:381 Rocco:373 Bradly:371 Russ:366
      Erich:366 Nathanael:366 Duncan:363 Kristofer:354 Lukas:350 Bryson:342 Josh:341 Mikel:336 Brooks:335 Robby:325
      Gino:325 August:325 Harlan:323 Jerrod:318 Ward:316 Daren:310 Liam:301
    female: >-
      Mary:60360 Jessica:47181 Ashley:45943 Susan:40985 Elizabeth:39756 Karen:39186 Lisa:39149 Linda:39077
      Brittany:36649 Patricia:35793 Amanda:35482 Donna:35080 Cynthia:30610 Stephanie:30245 Sarah:30093 Jennifer:29573
      Laura:28052 Debra:27355 Kimberly:27176 Sandra:26996 Deborah:26425 Samantha:26007 Barbara:25901 Nancy:24368
      Rebecca:23708 Michelle:23400 Pamela:23353 Lauren:21995 Sharon:21484 Megan:20664 Emily:20644 Kathleen:19805
      Cheryl:19790 Julie:19781 Lori:19582 Kathy:18998 Diane:18682 Melissa:18470 Carol:18324 Nicole:18241 Kayla:17687
      Katherine:17561 Rachel:17537 Debbie:17368 Robin:17100 Denise:17073 Cindy:16562 Courtney:16232 Amber:16188
      Christine:15600 Janet:15568 Angela:15397 Heather:15214 Tammy:14930 Margaret:14782 Danielle:14721 Christina:14700
      Catherine:14477 Amy:14474 Theresa:13391 Chelsea:12825 Andrea:12603 Kathryn:12244 Alyssa:11388 Carolyn:11153
      Sara:11045 Laurie:10525 Tina:10338 Janice:10182 Ann:9824 Kelsey:9726 Rhonda:9646 Connie:9483 Erin:9435
      Cathy:9365 Judy:9289 Terri:9216 Valerie:9175 Paula:9034 Alexandra:8760 Sherry:8737 Kristen:8685 Dawn:8586
      Sheila:8554 Wendy:8305 Joyce:8297 Lynn:8284 Allison:8279 Beverly:7877 Anne:7580 Melanie:7500 Brittney:7451
      Jane:7384 Natalie:7217 Bonnie:7136 Katie:7124 Caitlin:7062 Lindsey:7032 Shannon:7009 Beth:6933 Jill:6863
      Michele:6848 Renee:6831 Judith:6712 Suzanne:6691 Peggy:6625 Darlene:6623 Ellen:6532 April:6523 Holly:6370
      Vicki:6300 Colleen:6264 Joan:6225 Kristin:6110 Whitney:6062 Ruth:5875 Gina:5790 Brianna:5687 Gail:5605
      Carla:5481 Joanne:5306 Lindsay:5285 Brooke:5155 Tamara:5059 Maureen:5021 Vickie:4964 Elaine:4957 Carrie:4868
      Kristina:4826 Leah:4705 Molly:4702 Marilyn:4661 Becky:4553 Phyllis:4529 Tara:4527 Katelyn:4498 Penny:4439
      Melinda:4433 Paige:4346 Shelby:4337 Sally:4321 Kaitlyn:4319 Deanna:4160 Sue:4102 Caroline:4049 Eileen:4034
      Jenna:3996 Toni:3963 Heidi:3814 Gabrielle:3761 Charlotte:3755 Meghan:3741 Joann:3739 Jeanne:3709 Lorraine:3684
      Alison:3642 Melody:3627 Charlene:3574 Stacy:3571 Sherri:3524 Joy:3509 Jo:3503 Kaitlin:3482 Bethany:3459 Pam:3427
      Loretta:3409 Brandi:3372 Stacey:3351 Haley:3224 Rachael:3185 Sheryl:3184 Kara:3176 Shelly:3149 Briana:3092
      Kendra:3086 Roberta:3064 Joanna:3062 Candace:3014 Patty:2993 Breanna:2951 Marcia:2911 Claire:2770 Dianne:2761
      Tracey:2733 Roxanne:2722 Jillian:2702 Bridget:2699 Rosemary:2667 Teri:2576 Kelli:2569 Lynne:2549 Meagan:2545
      Patti:2485 Shelley:2458 Krista:2458 Chelsey:2456 Marsha:2440 Sheri:2396 Candice:2393 Lois:2382 Tami:2356
      Jacquelyn:2352 Brandy:2345 Britney:2299 Kristine:2278 Lynda:2273 Rebekah:2244 Constance:2216 Jaclyn:2207
      Sierra:2182 Alexa:2173 Christy:2164 Robyn:2159 Kirsten:2137 Tammie:2136 Kelley:2105 Kristi:2099 Jodi:2099
      Lacey:2097 Shari:2089 Kay:2075 Madeline:2075 Dianna:2037 Nichole:2012 Doreen:1991 Louise:1974 Marianne:1968
      Ashlee:1947 Justine:1897 Kellie:1880 Kari:1871 Darla:1850 Meredith:1849 Mallory:1825 Faith:1825 Carly:1784
      Carole:1781 Janine:1718 Autumn:1711 Camille:1679 Kristy:1676 Kylie:1637 Debora:1625 Ashleigh:1623 Hillary:1615
      Patrice:1588 Gayle:1579 Joni:1570 Marjorie:1564 Maryann:1553 Cheri:1547 Janelle:1547 Abby:1540 Sasha:1539
      Betsy:1533 Kimberley:1531 Lora:1478 Allyson:1461 Ronda:1461 Lynette:1451 Elise:1446 Cara:1445 Sherrie:1442
      Cassie:1432 Jana:1413 Hilary:1408 Leigh:1399 Cortney:1394 Bailey:1361 Shawna:1338 Marla:1336 Therese:1313
      Gretchen:1291 Georgia:1286 Ginger:1284 Randi:1258 Laurel:1252 Patsy:1250 Marian:1245 Kate:1244 Kaylee:1217
      Misty:1208 Traci:1195 Corinne:1195 Mindy:1191 Aimee:1181 Francine:1170 Christie:1168 Terrie:1163 Elisabeth:1143
      Rachelle:1133 Carissa:1123 Alisa:1119 Mariah:1114 Lorrie:1099 Cathleen:1080 Lorie:1070 Kerri:1068 Hayley:1062
      Stefanie:1057 Summer:1048 Leanne:1048 Alissa:1042 Jayne:1037 Candy:1031 Lana:1027 Kristie:1018 Trisha:1008
      Sonja:995 Jeanine:995 Gabriella:987 Tessa:979 Lucinda:967 Gwen:954 Katharine:951 Hailey:945 Dena:935 Shauna:933
      Michaela:931 Keri:931 Stacie:918 Janis:908 Taryn:902 Karin:899 Kassandra:899 Jeri:893 Leann:886 Christa:884
      Cherie:882 Julianne:881 Brianne:858 Shana:845 Lea:844 Alyson:842 Tricia:836 Darcy:821 Leanna:818 Anastasia:808
      Jodie:802 Lesley:785 Jolene:775 Tracie:760 Deirdre:754 Trudy:753 Luann:750 Jami:746 Lauri:739 Tori:730 Lesa:728
      Meaghan:727 Jeannine:718 Nanette:717 Tamra:710 Kimberlee:709 Marcy:707 Mollie:698 Kathi:696 Lou:693 Shanna:692
      Rena:689 Debby:688 Lyndsey:687 Larissa:686 Bobbi:684 Staci:681 Maura:681 Clare:674 Mandy:673 Francesca:667
      Polly:665 Katy:654 Colette:652 Deana:650 Marguerite:642 Sondra:640 Shaina:639 Tamera:638 Shayna:628 Kyla:627
      Brenna:626 Jerri:624 Susanne:617 Zoe:607 Charity:605 Jenifer:598 Mara:594 Christi:587 Alaina:580 Lynnette:579
      Margo:575 Dixie:567 Noelle:566 Leona:566 Alanna:564 Tammi:563 Elyse:552 Annmarie:543 Lorri:543 Nicolette:541
      Leeann:538 Noreen:536 Jaimie:532 Jacklyn:531 Marybeth:526 Dayna:519 Maryellen:514 Ashlie:514 Deanne:511
      Mitzi:505 Janae:504 Malinda:503 Madeleine:502 Kathie:501 Lara:497 Danette:495 Cindi:494 Reba:490 Renae:489
      Breanne:489 Kristyn:488 Jena:486 Helene:485 Alycia:483 Jeanie:480 Kira:476 Roseann:475 Brigitte:474 Hollie:469
      Janell:462 Kacie:460 Corrine:457 Coleen:456 Alexia:454 Cecily:451 Kathrine:450 Judi:446 Janna:446 Maryanne:442
      Julianna:439 Kirstin:437 Athena:436 Emilie:436 Denice:432 Brandie:429 Gayla:424 Eve:420 Cori:420 Sallie:420
      Christin:419 Tamela:418 Sandi:416 Lila:416 Christen:415 Rosanne:415 Cathryn:412 Abbie:408 Annemarie:404
      Melisa:404 Deena:403 Emilee:399 Carlene:398 Luanne:396 Sheree:391 Melodie:390 Laureen:390 Marcie:389 Terra:386
      Karyn:386 Roxann:386 Keely:385 Elissa:384 Caryn:384 Cari:384 Talia:382 Sharron:382 Rae:381 Adrianne:378
      Marci:376 Penelope:376 Gena:374 Diann:371 Dara:370 Geri:368 Libby:367 Adele:363 Kiersten:362 Debi:362 Deann:361
      Alysia:360 Skye:359 Amie:359 Danica:358 Monika:358 Katheryn:352 Caren:348 Annamarie:345 Audra:342 Wendi:340
      Sharlene:339 Lorene:338 Ilene:333 Twila:333 Tena:333 Suzan:326 Glenna:324 Hallie:323 Kaylyn:322 Kori:322
      Kaye:321 Rhiannon:320 Tana:320 Leisa:319 Danna:316 Kandace:315 Kiley:306 Janel:304 Stefani:304 Fran:302
      Ginny:301 Kandice:300 Richelle:300
  unassigned:
    male: >-
      Anthony:44783 Alexander:17627 Samuel:15655 Raymond:13849 Ricky:12833 Mike:12449 Jesse:11738 Danny:10567
      Tony:10262 Vincent:9209 Joe:8911 Johnny:8752 Victor:8689 Martin:8616 Joel:7770 Jimmy:7650 Billy:7510 Bobby:7459
      Henry:7275 Arthur:6772 Marcus:6662 Albert:6458 Ronnie:6040 Louis:5990 Jim:5778 Eddie:5564 Darryl:5549
      Nathaniel:5514 Tom:5127 Stanley:5051 Adrian:5039 Calvin:4728 Tommy:4720 Bill:4611 Eugene:4590 Derrick:4563
      Marvin:4519 Gabriel:4347 Edwin:4323 Ernest:4134 Melvin:3982 Dwayne:3896 Ray:3870 Andre:3747 Jerome:3718
      Johnathan:3396 Julian:3269 Dave:3177 Earl:3150 Alfred:3064 Rickey:2983 Isaac:2906 Maurice:2849 Clarence:2839
      Bernard:2831 Alvin:2755 Gilbert:2528 Kenny:2478 Andy:2423 Franklin:2405 Leroy:2388 Ivan:2373 Leon:2260
      Vernon:2242 Dwight:2224 Byron:2213 Herbert:2143 Donnie:1990 Terrance:1978 Joey:1958 Nelson:1957 Charlie:1945
      Ken:1924 Bryant:1891 Nicolas:1784 Jimmie:1768 Floyd:1730 Timmy:1721 Dalton:1669 Leo:1643 Clyde:1635 Freddie:1603
      Lester:1585 Erick:1554 Arnold:1538 Roland:1524 Milton:1517 Emmanuel:1510 Rudy:1459 Roderick:1441 Abraham:1433
      Angelo:1429 Connor:1394 Carlton:1384 Wendell:1377 Fredrick:1350 Elijah:1331 Ben:1329 Clifton:1315 Herman:1313
      Chuck:1312 Randolph:1311 Cecil:1213 Sammy:1179 Damon:1153 Rocky:1107 Harrison:1103 Julius:1084 Nolan:1017
      Benny:1000 Oliver:996 Desmond:961 Elliott:960 Donovan:931 Pete:924 Damian:921 Wallace:915 Jackson:910 Kody:861
      Sebastian:860 Quentin:855 Myron:847 Morris:844 Simon:843 Kaleb:843 Emanuel:838 Elias:836 Eli:824 Dewayne:823
      Jordon:822 Giovanni:807 Damien:783 Ty:779 Roman:772 Kendrick:771 Teddy:769 Zackary:763 Bennie:749 Alton:746
      Elmer:739 Sterling:730 Dante:724 Cornelius:724 Keenan:712 Wilson:707 Luther:705 Lionel:697 Josiah:688 Hayden:687
      Phil:671 Ed:668 Gage:666 Edmund:665 Van:657 Derick:650 Pierre:637 Tevin:616 Cristian:614 Moses:595 Rudolph:588
      Isiah:575 Willis:573 Irvin:570 Dion:569 Ellis:567 Archie:564 Zackery:560 Reuben:555 Conrad:547 Ernie:543
      Raphael:543 Coty:536 Kameron:524 Darwin:520 Quintin:516 Will:515 Ervin:498 Chaz:495 Louie:491 Marcel:490
      Hubert:482 Donny:473 Al:472 Winston:472 Vince:470 Ronny:467 Amos:464 Jasper:461 Elvis:442 Mack:436 Davis:430
      Irving:420 Denny:415 Wilbur:408 Sonny:404 Reggie:397 Jaron:385 Homer:381 Jefferson:379 Brenden:368 Edmond:363
      Junior:356 Elton:356 Tylor:353 Eddy:352 Stephon:350 Ahmad:348 Kadeem:342 Elbert:342 Lyndon:340 Nigel:336
      Issac:336 Emmett:330 Rico:325 Norris:322 Darrius:317 Ezekiel:315 Jakob:306 Wilfred:306 Cliff:305 Griffin:303
      Barney:302 Houston:258 Denver:222 Pierce:164
    female: >-
      Brenda:26694 Teresa:20494 Victoria:13450 Tiffany:13231 Anna:11994 Diana:11919 Jasmine:11166 Jacqueline:10935
      Hannah:10441 Crystal:10264 Vanessa:9161 Erica:8887 Cassandra:8356 Alicia:8175 Julia:7738 Annette:7624
      Monica:7567 Gloria:7181 Martha:7135 Betty:6937 Shirley:6929 Wanda:6893 Anita:6301 Alexis:6226 Virginia:6145
      Marie:6095 Veronica:6038 Rose:5806 Dorothy:5693 Regina:5602 Rita:5477 Olivia:5125 Helen:4948 Alice:4834
      Erika:4767 Sylvia:4660 Sandy:4566 Evelyn:4545 Frances:4393 Yvonne:4137 Felicia:4113 Audrey:4103 Ariel:4051
      Abigail:3965 Marissa:3918 Bianca:3894 Grace:3755 Sabrina:3718 Alexandria:3657 Jeanette:3638 Krystal:3421
      Emma:3407 Natasha:3369 Katrina:3249 Belinda:3186 Doris:3150 Desiree:3116 Lydia:3080 Norma:3076 Miranda:3073
      Monique:3007 Priscilla:2984 Glenda:2876 Irene:2725 Claudia:2714 Jenny:2708 Karla:2674 Tanya:2666 Vivian:2597
      Vicky:2586 Juanita:2560 Eva:2480 Alisha:2403 Ruby:2377 Nina:2353 Esther:2352 Shelia:2347 Marlene:2330 Annie:2307
      Sydney:2284 Lillian:2172 Yvette:2169 Amelia:2055 Tonya:2053 Miriam:2033 Daisy:2000 Nora:1948 Arlene:1946
      Cristina:1926 Cecilia:1889 Adrienne:1874 Raven:1843 Sonia:1837 Tabitha:1794 June:1778 Sonya:1745 Josephine:1744
      Kiara:1725 Edith:1713 Bernadette:1706 Naomi:1704 Ramona:1697 Lucy:1691 Antoinette:1685 Geraldine:1627 Hope:1625
      Rochelle:1617 Madison:1588 Caitlyn:1586 Arielle:1575 Jocelyn:1553 Dolores:1551 Myra:1474 Marisa:1448
      Delores:1439 Destiny:1424 Savannah:1423 Janie:1418 Celeste:1416 Iris:1396 Pauline:1394 Angie:1392 Chloe:1391
      Sophia:1390 Clara:1386 Susie:1366 Angelina:1337 Edna:1313 Gladys:1308 Maggie:1283 Nadine:1274 Ariana:1270
      Margie:1269 Jasmin:1254 Nikki:1225 Brittani:1221 Jeannie:1208 Beatrice:1206 Mona:1205 Jeannette:1204
      Eleanor:1203 Jennie:1201 Mildred:1197 Marina:1196 Elena:1192 Tasha:1185 Tiara:1176 Rosemarie:1170 Dora:1127
      Elisa:1116 Callie:1068 Clarissa:1062 Cierra:1051 Simone:1039 Bernice:1034 Johanna:1017 Chelsie:1014 Vera:1001
      Tatiana:1001 Ella:989 Lena:972 Paulette:966 Angelia:963 Ciara:944 Bridgette:944 Thelma:937 Celia:932 Asia:932
      Jazmine:926 Jazmin:925 Cheyenne:921 Janette:921 Rosie:911 Marcella:899 Kelsie:879 Adrianna:873 Karissa:871
      Trina:871 Olga:870 Ida:858 Faye:857 Florence:853 Alana:848 Dina:835 Mia:834 Shayla:808 Hanna:803 Della:801
      Cecelia:790 Stella:789 Lucille:789 Ericka:784 Wilma:780 Katlyn:778 Ethel:777 Genevieve:775 Juliana:775
      Maxine:766 Lorna:746 Brittni:746 Chantel:738 Ingrid:736 Hazel:731 Rosalind:728 Daniela:728 Nadia:717
      Casandra:712 Valarie:708 Chasity:704 Liz:703 Katelynn:695 Sadie:694 Cora:684 Kourtney:682 Josie:680 Rosalie:679
      Maya:679 Lucia:669 Suzette:669 Geneva:661 Ladonna:658 Antonia:657 Sheena:643 Tania:638 Alysha:630 Arianna:630
      Kayleigh:620 Chanel:618 Kylee:615 Stephany:614 Tabatha:614 Tiana:612 Laverne:605 Serena:593 Velma:591 Ivy:586
      Mckenzie:575 Kaila:575 Verna:565 Natalia:563 Daphne:563 Ciera:559 Kirstie:546 Eunice:540 Justina:539 Tiffani:539
      Benita:537 Deidre:532 Lenora:531 Krystle:530 Jordyn:530 Ada:528 Ava:524 Lily:523 Eliza:522 Marta:522 Desirae:515
      Mariana:511 Pearl:509 Charmaine:506 Alesia:506 Harriet:505 Agnes:504 Cristal:499 Britany:496 Valeria:495
      Barb:493 Daniella:493 Shantel:493 Kelsi:492 Elsie:491 Viola:486 Lola:482 Nellie:481 Freda:478 Eugenia:477
      Isamar:470 Kala:468 Sophie:467 Roxanna:466 Selena:461 Carina:461 Allie:460 Kyra:459 Aileen:458 Nikita:456
      Susanna:456 Whitley:453 Ashly:451 Chantal:450 Gracie:448 Kaleigh:448 Corina:446 Violet:446 Tonia:445
      Bridgett:439 Selina:436 Myrna:435 Paulina:434 Chandra:433 Breana:432 Cayla:431 Flora:428 Brittanie:428 Greta:428
      Rosalyn:427 Tess:426 Madelyn:425 Alecia:423 Deidra:420 Ashlyn:419 Kiera:418 Sofia:418 Chrystal:416 Helena:415
      Alberta:415 Antionette:411 Fatima:410 Genesis:410 Angelique:410 Lizbeth:409 Katelin:409 Valencia:408 Sade:407
      Mae:405 Maegan:402 Brittny:388 Saundra:387 Racheal:385 Maranda:385 Martina:380 Kristal:379 Savanna:379
      Jessika:378 Portia:378 Kaley:377 Macy:376 Kailey:376 Magdalena:374 Yasmin:371 Eden:371 Britni:370 Jerrica:370
      Katlin:369 Giselle:369 Kaci:362 Claudette:360 Nathalie:358 Bryanna:355 Leila:354 Ashely:354 Liza:353 Roslyn:351
      Paola:348 Kasandra:347 Dinah:346 Alina:346 Phoebe:342 Alexandrea:341 Kaitlynn:340 Georgina:337 Danita:337
      Yessenia:336 Kortney:335 Juliet:328 Nita:328 Inez:327 Dorothea:322 Maryjo:320 Janessa:318 Georgette:317
      Alesha:316 Fay:312 Brittaney:309 Henrietta:308 Tiffanie:307 Lauryn:307 Kaylin:302 Lisha:302 May:238 Dolly:225
      Olive:61
