"""Words that say how something is asked and not what about: articles, pronouns, auxiliaries and question words.

Statistics cannot stand in for these lists, since "how" and "my" are rare in most documents. A language without one
loses little, as words that stand on most pages count for almost nothing anyway.
"""

STOP_WORDS = {
    "en": """
        a about according all also am among an and answer any are as at be been being between but by can could d
        describe did do does doesn doing don done during each else explain for from give had has have having he her
        here him his how i if in into is isn it its list ll m many may me might much must my no nor not of on only
        onto or our per please question re s shall she should so some such t tell than that the their them then there
        these they this those through to us ve very via was we were what when where which who whom whose why will with
        within without would write you your
    """,
    "de": """
        aber als am an auch auf aus bei beim bis bitte da darf das dass dem den der des die diese diesem diesen dieser
        dieses du durch ein eine einem einen einer eines er es für gibt habe haben hat hatte ich ihr ihre im in ist
        kann können man mein meine meinen mich mir mit muss müssen nach nicht ob oder sein seine sich sie sind soll
        über um und uns unser unsere viel viele vom von vor wann war waren warum was welche welchem welchen welcher
        welches wem wen wenn wer werden weshalb wie wieso wieviel wir wird wo wofür woher wohin wurde wurden zu zum zur
    """,
    "fr": """
        à a ai au aux avec c ce ces cet cette combien comment d dans de des dois doit dont du elle elles en est et
        était été être faut il ils j je l la laquelle le lequel les leur leurs lui m ma mais me mes mon n ne nos notre
        nous on ont ou où par pas peut pour pourquoi puis qu quand que quel quelle quelles quels qui quoi s sa se ses
        si son sont sur t un une vos votre vous y
    """,
    "es": """
        a al como cómo con cuál cuáles cuándo cuánta cuántas cuánto cuántos de debe debo del dónde el ella ellos en
        entre es esta está están este esto fue fueron ha han hay la las le lo los me mi mis no nos nuestra nuestro o
        para pero por puede puedo qué quién quiénes se ser si sobre son su sus tiene un una unas unos y yo
    """,
    "it": """
        a ai al all alla alle c che chi ci come con cosa cui d da dal dalla degli dei del dell della delle deve devo di
        dove e è ed era gli ha hanno ho i il in io l la le lo ma mi mia mio nel nell nella non o per perché posso può
        qual quale quali quando quanta quante quanti quanto questa questo se si sono su sua sul sulla suo tra un una uno
    """,
    "pt": """
        a à ao aos as com como da das de deve devo do dos e é ela ele em entre esta está este eu foi foram há isso mas
        me meu minha na não nas no nos o onde os ou para pela pelo pode por porque posso quais qual quando quanta
        quantas quanto quantos que quem são se ser seu sobre sua tem um uma
    """,
    "ca": """
        a al als amb com d de del dels el els em en es és està ha han hi i jo l la les meu meva no o on pel per però
        pot puc quan quant quanta quantes quants que què qui quin quina quines quins s si són un una va
    """,
    "ro": """
        a al ale am ar are au că când care cât câte câți ce cine cu cum dacă de despre din e este eu fi fost în la mea
        meu nu o pe pentru poate pot prin să sau se și sunt trebuie un unde unei unui
    """,
    "nl": """
        aan als bij dan dat de deze die dit door een en er heb hebben heeft het hij hoe hoeveel ik in is je kan kunnen
        maar me met mijn moet naar niet of om ons onze op over te tot u uit van voor waar waarom wanneer waren was wat
        we welk welke werd wie wij worden wordt ze zijn
    """,
    "da": """
        af at blev bliver de den denne der det dette du eller en er et for fra har hvad hvem hvilke hvilken hvilket
        hvis hvor hvordan hvorfor hvornår i ikke jeg kan man mange med meget mig min mit må og om på skal som til var vi
    """,
    "no": """
        av å ble blir de den denne der det dette du eller en er et for fra har hva hvem hvilke hvilken hvilket hvis
        hvor hvordan hvorfor i ikke jeg kan man mange med meg min mitt mye må når og om på skal som til var vi
    """,
    "sv": """
        att av är blev blir de den denna det detta du eller en ett finns för från har hur i inte jag kan man med mig
        min mitt mycket många måste när och om på ska som till vad var varför vem vi vilka vilken vilket
    """,
    "fi": """
        ei että he hän ja jos kanssa ketkä kuinka kuka me miksi mikä millainen milloin minun minä missä mistä miten
        mitkä mitä monta montako mutta ne oli olla on onko ovat paljon paljonko se tai tämä voi voiko voin
    """,
    "hu": """
        a az de egy én és ez ha hány hogy hogyan hol is kell ki lehet meg melyik mennyi mi miért mikor milyen mit nem
        vagy van vannak volt
    """,
    "pl": """
        a ale co czy czym dla dlaczego do gdzie i ile ja jak jaka jaki jakie jest kiedy kto która które który lub ma
        mogę może można mój na nie o od oraz po przez są się ten to w z za że
    """,
    "cs": """
        a ale bude by byl byla co do já jak jaká jaké jaký je jsem jsou k kde kdo kdy kolik která které který má mohu
        můj na nebo o od po pro proč s se si to v ve z za že
    """,
    "lt": "ar arba aš bet buvo į ir iš kada kaip kam kas kiek kodėl kokia kokie koks kur kuris mano su tai yra",
    "tr": """
        ama ben benim bir bu da de hangi hangisi için ile kaç kadar kim kimdir mi mı mu mü nasıl ne neden nedir neler
        nelerdir nerede niçin o şu var ve veya
    """,
    "ru": """
        а без бы был была были было в во вы где да для до должен его ее если есть же за зачем и из или их к как какая
        какие каков какова каковы какое какой когда кто куда ли мне могу может можно мой моя мы на не но нужно о об он
        она они от по почему при с сколько со такое то у чем что это этот я
    """,
    "uk": """
        а або але без був була були було в ви від він вона вони де для до є з за і із й коли ми мій можна на не по при
        про скільки та у хто це чи чому що я як яка яке який які
    """,
    "el": """
        από αυτό για γιατί δεν είναι ένα έχει η ή ήταν θα και με μια μου μπορώ να ο οι ποια ποιες ποιο ποιοι ποιος πόσα
        πόσες πόσο πότε που πού πώς σε στη στην στο τα τη την της τι το τον του των
    """,
    "ar": "أن أو أي أين إلى التي الذي على عن في كان كم كيف لا لماذا ما ماذا متى مع من هذا هذه هل هو هي و",
    "he": "או איזה איך איפה אם אני את האם הוא היא זה יש כמה לא למה מה מהו מהי מי מתי על עם של",
    "hi": "और कब कहाँ का कि कितना कितनी कितने किस की के कैसे को कौन क्या क्यों था थी ने पर में मैं यह या से है हैं",
}
"""By ISO 639-1 code, as they are spelled."""

UNSPACED_STOP_WORDS = (
    "为什么 為什麼 什么 什麼 怎么样 怎麼樣 怎么 怎麼 如何 多少 多久 "
    "哪些 哪里 哪裡 哪个 哪個 请问 請問 是否 的 是 吗 嗎 呢 谁 誰 "
    "ください でしょうか ですか ますか について どのよう どれくらい いくら どこ いつ なぜ 何 は が を の に "
    "무엇 어떻게 언제 어디 누구 얼마 입니까 인가요 อะไร อย่างไร เท่าไร เท่าไหร่ ที่ไหน เมื่อไร ทำไม ไหม"
)
"""Those of the scripts in which each character counts as a word. A longer one stands before any that it holds."""
