// Parts from which fictional names are put together. All are ASCII, so that no format escapes them, and none is a
// common English word, which a search for a name would find in ordinary prose.
import type { Random } from "../../../core/random.js";

const words = (list: string): string[] => list.trim().split(/\s+/);

/** Given names and family names, by origin. */
const ORIGINS = [
  [
    "Harriet Callum Imogen Desmond Philippa Gareth Lorna Nigel Maxine Clifford Bethany Russell Connie Wesley Meredith Duncan Tabitha Leonard",
    "Ashworth Pemberton Thackeray Winslade Hargreaves Ormerod Fairclough Tolliver Brockway Sedgwick Lathrop Kimball Ainsley Garrity Hollister Rudkin",
  ],
  [
    "Darnell Keisha Tyrone Latoya Marcus Renee Terrence Monique Calvin Denise Jerome Yolanda Curtis Loretta Dwight Shawna Travis Colleen",
    "Whitlock Gaither Broadnax Pettiford Stallworth Merriweather Hairston Beasley Crenshaw Dupree Tillery Rucker Haskins Yancey Gatlin Purifoy",
  ],
  [
    "Siobhan Declan Niamh Cormac Orla Fergus Eilidh Ruaridh Aoife Padraig Rhiannon Emrys Carys Alasdair",
    "Gallagher McAteer Devaney Kinsella MacInnes Prydderch Llewellyn Tierney Colquhoun Hanrahan Geraghty Buchan Treharne Mulcahy",
  ],
  [
    "Marisol Esteban Ximena Joaquin Paloma Rogelio Araceli Ignacio Yesenia Mauricio Graciela Efrain Noemi Gonzalo Itzel Ramiro",
    "Quintanilla Arreola Bustamante Zamudio Villalobos Echeverria Montalvo Carranza Olivares Saldivar Betancourt Urrutia Alcantar Ledesma Quispe Barragan",
  ],
  [
    "Thiago Beatriz Caetano Larissa Duarte Mafalda Vinicius Iolanda Nuno Leticia Otavio Filipa",
    "Figueiredo Vasconcelos Carvalhal Magalhaes Nogueira Sequeira Teixeira Bittencourt Quaresma Loureiro Medeiros Brandao",
  ],
  [
    "Maelle Thibault Oceane Gaspard Solene Aurelien Margaux Fabrice Ghislaine Loic Delphine Remi",
    "Charbonneau Thibodeau Lefebvre Vaillancourt Desrosiers Marchetti Gauthier Rochefort Delacroix Pelletier Beaulieu Aucoin",
  ],
  [
    "Giulia Ettore Ornella Massimo Fiorella Corrado Nunzia Tiziano Stavros Eleni Dimitra Kostas",
    "Santangelo Bellandi Castellano Ferrante Guarino Lombardo Pellegrino Zanetti Katsaros Vlahos Antoniou Mavridis",
  ],
  [
    "Annika Jorg Wiebke Matthias Femke Joost Sigrid Torben Liesel Anders Maarit Eero Solveig Henrik",
    "Brandstetter Vogelsang Hoekstra Lindqvist Eichhorn Vandermolen Sorensen Niskanen Aalberg Rademacher Kjellberg Oberholzer Verhoeven Haugland",
  ],
  [
    "Zofia Radek Milena Bogdan Oksana Tomasz Jelena Dragan Katalin Laszlo Ilinca Vasile Daryna Miroslav",
    "Kowalczyk Dvorak Petrenko Jovanovic Szekely Munteanu Wojcik Hrabal Marinescu Bondarchuk Zielak Vukovic Halasz Tkachuk",
  ],
  [
    "Yasmin Tariq Samira Khalil Rania Nabil Dalia Bassam Layla Hisham Noura Walid Imane Ziad",
    "Haddad Mansour Khoury Bensalem Darwish Najjar Sabbagh Tahiri Barakat Qasimi Maalouf Zahrani Chaoui Fakhoury",
  ],
  [
    "Shirin Farhad Nasrin Kaveh Elif Emre Zeynep Burak Anahit Tigran Tamar Avner Shoshana Eitan",
    "Daneshvar Rostami Farahani Yildirim Karaca Ozdemir Aksoy Sarkissian Avakian Mizrahi Feldstein Rosenthal Abramov Tehrani",
  ],
  [
    "Priyanka Arjun Meenakshi Rohan Kavita Siddharth Ananya Harpreet Lakshmi Nikhil Farzana Imtiaz Deepa Venkat Nimali Sanjay",
    "Raghavan Deshmukh Chatterjee Kulkarni Subramanian Bhandari Grewal Siddiqui Chowdhury Wijesinghe Pillai Trivedi Shrestha Mahajan Naqvi Hegde",
  ],
  [
    "Xiaoling Weijie Meilin Junhao Yuting Zhiwei Shufen Haoran Winnie Kelvin Lihua Jianguo",
    "Zhang Huang Zheng Liang Cheung Kwok Tsai Hsieh Xiong Leung Zhou Ouyang",
  ],
  [
    "Haruka Kenji Noriko Daisuke Sayuri Takumi Michiko Ryota Emiko Satoshi",
    "Takahara Morimoto Fujikawa Nishida Kuroda Hasegawa Okabe Shimizu Yamashiro Uehara",
  ],
  ["Jiwoo Minseok Seoyeon Donghyun Eunji Taeyang Hyejin Sangmin", "Hwang Jeong Kwon Yoon Byun Choe Ryu Baek"],
  ["Thuy Quang Linh Khoa Phuong Duc Ngoc Trinh", "Nguyen Huynh Truong Duong Luong Pham Vuong Hoang"],
  [
    "Luzviminda Rodel Maricel Danilo Siti Budi Dewi Agus Somchai Malai Sophea Hafiz",
    "Dimaculangan Macaraeg Pangilinan Salonga Wibowo Hartono Siregar Kusuma Srisuk Chaiyasit Rattana Zulkifli",
  ],
  [
    "Adaeze Chinedu Folasade Babatunde Ngozi Emeka Abena Kwabena Yewande Kofi Aminata Ousmane Fatou Sekou",
    "Okonjo Adeyemi Nwachukwu Oyelaran Eze Boateng Asamoah Owusu Diallo Ndiaye Traore Kamara Afolabi Obiora",
  ],
  [
    "Wanjiru Baraka Selam Dawit Hodan Abdirahman Thandiwe Sipho Tendai Lerato Achieng Tesfaye Naledi Farai",
    "Kariuki Odhiambo Gebremedhin Tadesse Warsame Dlamini Khumalo Mokoena Chikwanha Mwangi Bekele Nakato Sithole Mutasa",
  ],
  [
    "Leilani Tavita Moana Sione Aroha Wiremu Kalani Losa Keoni Anahera",
    "Kealoha Tuiasau Fonoti Taufa Ngata Parata Kahale Leota Vainikolo Tamihana",
  ],
].map(([given = "", family = ""]) => ({ given: words(given), family: words(family) }));

export function drawPerson(random: Random): { first: string; last: string } {
  const origin = random.pick(ORIGINS);
  const family = random.next() < 0.75 ? origin : random.pick(ORIGINS);
  return { first: random.pick(origin.given), last: random.pick(family.family) };
}

// The first parts are made up, so that the places are too.
const PLACE_STARTS = words(`
  Aldren Ambrel Arvel Bellin Berrow Brannel Brindel Calver Carrow Corvin Cressel Dallow Darrin Dunmar Eldrin Elver
  Essel Fallin Farrel Fennow Galder Garrow Glennar Haddel Harvin Hessel Ivrel Jarrin Kelder Kessel Kinver Larrow
  Lendel Lorrin Maddel Marrin Merrel Nessel Norrin Olver Orrel Pellin Perrow Quarrin Quennel Raddel Rennow Rossel
  Sallin Selver Sorrin Tallin Tarvel Tessel Thorrin Ulvar Varrow Vessen Wendel Wexel Yarrin Zellin`);
const TOWN_ENDS = words(
  "ford wick bury dale field haven mouth stead bridge brook mere port ville crest gate moor by ton",
);
const TOWN_WORDS = words("Falls Springs Creek Heights Junction Harbor Ridge Crossing");
const STREET_ENDS = words("wood croft combe hurst leigh thorn shaw bank");
const STREET_KINDS = words("Street Road Lane Avenue Drive Court Way Terrace Close Place");

export function drawTown(random: Random): string {
  const start = random.pick(PLACE_STARTS);
  return random.next() < 0.15 ? `${start} ${random.pick(TOWN_WORDS)}` : start + random.pick(TOWN_ENDS);
}

export function drawStreet(random: Random): string {
  return `${random.pick(PLACE_STARTS)}${random.pick(STREET_ENDS)} ${random.pick(STREET_KINDS)}`;
}

const COMPANY_STARTS = words(`
  Brav Brell Cald Cambr Corv Crev Dalv Delm Drav Fenn Ferr Galv Grenn Halv Harr Jorv Kald Kestr Lanth Lorv Malv Merr
  Nald Norv Pell Prav Quill Quor Rav Rell Salv Skell Stann Tarv Thal Torv Vand Vell Wend Wray Yarn Zand Zorv`);
const COMPANY_ENDS = words(
  "adyne anta aris ellis enby endra erick essa ion ico isk olt omar ona orin oway undi urst wyn yx",
);

export function drawCompany(random: Random): string {
  return random.pick(COMPANY_STARTS) + random.pick(COMPANY_ENDS);
}
