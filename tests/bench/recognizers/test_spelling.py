import pytest

from bench.recognizers.spelling import normalise


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        *((text, "four two") for text in ("42", "4-2", "4, 2", "Forty-two.", "4.2", "For, too!")),
        ("oh zero 0 O", "zero zero zero zero"),
        ("007", "zero zero seven"),
        ("forty", "four zero"),
        ("40 2", "four zero two"),
        ("twenty oh one", "two zero zero one"),
        ("nineteen eighty-four", "one nine eight four"),
        ("four hundred and twelve", "four one two"),
        ("one thousand two hundred five six", "one two zero five six"),
        ("1,000", "one zero zero zero"),
        ("double five won ate", "five five one eight"),
        ("Thank you 3", "thank you three"),
        ("...", ""),
    ],
)
def test_on_a_digit_task_every_number_is_its_digits(heard, meant):
    for transcript in (("four", "oh"), ("<s>", "FOUR", "UH", "ZERO", "[NOISE]"), ("40",)):
        assert normalise(heard.split(), transcript) == tuple(meant.split())


def test_in_digit_strings_loops_are_cut_short_and_real_repeats_stay():
    assert normalise(["1" + "0" * 300], ["one"]) == ("one", *["zero"] * 8)
    assert normalise(["5,"] * 7, ["five"]) == ("five",) * 7


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("$5 million", "FIVE MILLION DOLLARS"),
        ("$5", "five dollars"),
        ("1960s", "nineteen sixties"),
        ("1,500", "fifteen hundred"),
        ("1,500", "one thousand five hundred"),
        ("2020", "twenty twenty"),
        ("10:00", "ten o'clock"),
        ("10:00", "ten"),
        ("9:05", "nine oh five"),
        ("10:30", "ten thirty"),
        ("3.5%", "three point five percent"),
        ("Mr. Grey\N{RIGHT SINGLE QUOTATION MARK}s colour", "mister gray's color"),
    ],
)
@pytest.mark.parametrize("sentence", ["{}", "It was {}, I think."])
def test_two_right_spellings_agree_whichever_is_the_transcript(written, spoken, sentence):
    first, second = (sentence.format(text).split() for text in (written, spoken))
    for transcript in first, second:
        assert normalise(first, transcript) == normalise(second, transcript) != ()


def test_wrong_numbers_and_homophones_stay_wrong_in_a_sentence():
    said = ["at", "ten", "thirty", "for", "tea"]
    for heard in "at 10:00 for tea", "at 10:30 four tea":
        assert normalise(heard.split(), said) != normalise(said, said)


@pytest.mark.parametrize(
    ("language", "heard", "meant"),
    [("de", "Um ZWÖLF, [lacht] bitte!", "um zwölf bitte"), ("en", "नमस्ते दुनिया।", "नमस्ते दुनिया")],
)
def test_other_languages_lose_only_case_and_symbols(language, heard, meant):
    assert normalise(heard.split(), meant.split(), language) == tuple(meant.split())
