"""The commonest words of two letters or more in each language that shares its script with another stemmed one."""

FUNCTION_WORDS = {
    "en": "the of and to in is that for it with as was on are be by this not or from at which have has an will you we "
    "they their were been if can shall any all its our your would",
    "ca": "de la el que en els les del per amb un una és no al dels es com més aquest aquesta són però seu han ha "
    "també hi pel als seva van",
    "cs": "se na je že do ve to pro jako ale za po od jsou by který která které nebo při jeho být byl byla také není "
    "ze si jsme tento této podle bude",
    "da": "og at det er en til på af som med for den ikke de der har et fra kan skal vil blev være eller efter ved "
    "også hvis vi jeg sig deres nogle meget bliver havde ud hvad jer",
    "de": "der die und in den von zu das mit sich des auf für ist im dem nicht ein eine als auch es an werden aus er "
    "hat dass sie nach wird bei einer um am sind noch wie einem über einen zum oder zur wir uns wurde wurden fuer",
    "eo": "la de kaj en estas al ne por kun ke el sur mi li ili kiu tiu ĉi pri estis sed aŭ povas unu ĉiuj ni",
    "es": "de la que el en los del se las por un para con no una su al es lo como más pero sus este esta son ha "
    "entre cuando sin sobre también fue han están muy hay",
    "et": "ja on ei et kui ka see oli mis ning või aga siis oma ta kes seda selle ole kas veel nii kõik pärast mida "
    "tuleb saab nad meie",
    "eu": "eta da ez du bat dira ere izan edo hau baina zen dute egin behar dago bere beste ditu zuen duen hori "
    "diren baino gabe honen dugu",
    "fi": "ja on ei että se oli hän mutta tai ovat kun myös ole joka sen jos niin kuin tämä voi mukaan sekä jotka "
    "vain ollut kanssa tämän jälkeen olla ne me",
    "fr": "de la le et les des en un du une que est pour qui dans par pas au sur ne se ce il sont avec ou aux cette "
    "nous vous été être ont mais leur ses elle votre qu",
    "ga": "an na agus ar is le go ag sa ní tá bhí sé seo sin do den mar ach nó atá leis chun níl gach don faoi bhfuil",
    "hu": "az és hogy nem is egy meg van de el vagy csak ez volt már még mint ha azt kell által szerint után között "
    "minden lehet amely ezt nincs",
    "id": "yang dan di dengan untuk dari ini itu tidak dalam pada akan ke adalah atau oleh juga ada dapat telah kami "
    "anda sudah karena sebagai bahwa mereka",
    "it": "di che il la per in un del non una è della le si con da al dei sono nel alla gli delle come più anche "
    "questo essere lo ha nella ed degli stato hanno questa",
    "lt": "ir yra kad su iš buvo tai bet kaip arba ne ar nuo apie dėl jo po taip jis bus iki savo kuris gali būti "
    "pagal nėra prie už",
    "nl": "de van het een en in is dat op te voor met zijn niet die aan er door om ook als bij worden wordt naar of "
    "uit deze dit heeft wij we hebben maar kan uw werd nog",
    "no": "og at det er en til på av som med for den ikke de har et fra kan skal vil ble være eller etter ved også "
    "hvis vi jeg seg deres noen mye blir hadde ut hva dere ikkje",
    "pl": "nie się na do że jest to od po jak przez dla ale lub są oraz za być czy tym który która które jego może "
    "ze przy został tego będzie zostały",
    "pt": "de que do da em para com não um uma os no se na por mais as dos como ao das ou foi são pelo pela seu sua "
    "está também nos ser foram aos estão",
    "ro": "de și şi în la cu pe nu un este din care pentru să se că mai sau sunt al ce fost prin ale după această "
    "acest fi au lui unei",
    "sr": "je se na da za su od sa ne koji iz ili što kao će bi biti ali nije koja koje samo kako može bio smo ako "
    "је се да за су од са који из или што као ће али није која које само како може",
    "st": "le ka ho ea ya ba ke ha tse hore sa tsa bo ena kapa empa tla ne hae bona joalo jwalo haholo moo batho",
    "sv": "och att det är en till på av som med för den inte de har ett från kan ska om var eller efter vid också "
    "vi jag sig men när inom detta blir hade",
    "tr": "ve bir bu için ile da de olarak olan veya daha en çok gibi ise değil kadar sonra her ancak tarafından ya "
    "göre var ne ki olduğu tüm",
    "ru": "не на что по это как из для от или за но то же при все был быть если его она они также только мы вы",
    "ar": "في من على إلى أن عن هذا التي الذي مع هذه لا ما أو كان بين كل بعد",
    "fa": "در به از که این را با است برای آن یک می شده شود های بود یا تا",
    "hi": "के है में की से का को और पर हैं यह नहीं लिए एक भी था कि",
    "ne": "छ छन् पनि गर्न भएको लागि गरेको हो यो थियो तथा गर्ने भने छैन हुन्छ वा",
    "he": "של את על לא עם זה כי הוא או גם כל היא אם",
    "yi": "און די דער פון איז אין ניט נישט מיט צו דאס דאָס זיך האט האָט פֿון אויף",
}
