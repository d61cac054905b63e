from connector.language.scripts import is_unspaced, word_pattern


def test_each_character_of_an_unspaced_script_is_a_word():
    assert word_pattern().findall("PDF文書を読む, snake_case 한글 ไทย") == [
        "PDF",
        *"文書を読む",
        "snake",
        "case",
        *"한글ไทย",
    ]


def test_letters_of_spaced_scripts_are_not_words_of_their_own():
    assert [character for character in "aéяשعह文𠀀ｶ한" if is_unspaced(character)] == list("文𠀀ｶ한")
