"""English words that the columns of a list of people or firms are known by."""

from latalign.english.words import word_set

GIVEN_NAME_HEADINGS = word_set("first given forename forenames firstname givenname fname christian")
FAMILY_NAME_HEADINGS = word_set("last family surname lastname lname maiden")
PHONE_HEADINGS = word_set("phone telephone tel mobile cell fax")
POSTCODE_HEADINGS = word_set("zip zipcode postcode postal post")
PLACE_HEADINGS = word_set("city town suburb village district county state province region country")
ORGANISATION_HEADINGS = word_set(
    "company firm business organisation organization org supplier vendor institution"
)
TITLE_HEADINGS = ORGANISATION_HEADINGS | word_set("name title product")
PERSON_HEADINGS = word_set("patient person employee student full fullname")
PERSONAL_HEADINGS = word_set("dob birth birthday birthdate born gender sex")
CONTACT_HEADINGS = word_set(
    "contact director manager owner agent officer representative doctor gp physician teacher"
)
VERSION_HEADINGS = word_set(
    "size colour color flavour flavor strength dose capacity edition variant"
)
LISTING_HEADINGS = word_set(
    "source shop store seller supplier vendor site file list origin channel status availability "
    "stock currency category department type brand manufacturer maker"
)
"""Of the columns in which two listings of one product may differ."""
DECISIVE_HEADINGS = word_set("dob birth birthday birthdate born tax vat ein duns lei registration")
"""Of the columns in which one person or firm has one value."""
AGE_HEADINGS = word_set("age aged yob birth birthyear born")
"""Of a number: an age, or the year of birth."""
AMOUNT_HEADINGS = word_set("price cost amount total weight salary fee")

TITLES = word_set("mr mrs ms miss mx dr prof sir rev")
FEMININE_ENDINGS = ("a", "elle", "ette", "ine")
"""Paula is no slip for Paul."""
SEX_OF_TITLE = {"mr": "mr", "sir": "mr", "mrs": "mrs", "ms": "mrs", "miss": "mrs"}
GENERATIONS = {"jr": "jr", "jnr": "jr", "junior": "jr", "sr": "sr", "snr": "sr", "senior": "sr"} | {
    numeral: numeral for numeral in ("ii", "iii", "iv")
}
_OTHER_WORDS_FOR_EDITIONS = {"professional": "pro", "prof": "pro", "prem": "premium"} | {
    "dlx": "deluxe",
    "upg": "upgrade",
    "edu": "academic",
    "renewed": "refurbished",
    "refurb": "refurbished",
}
EDITIONS = _OTHER_WORDS_FOR_EDITIONS | {
    word: word
    for word in word_set(
        "pro max plus mini lite ultra xl deluxe premium upgrade refurbished remanufactured "
        "academic oem ii iii iv"
    )
}
"""A title with one of these is not the product whose title is without it."""
COLOURS = {"gray": "grey", "violet": "purple"} | {
    word: word
    for word in word_set(
        "black white red blue green yellow orange pink purple grey silver gold brown beige navy "
        "cyan magenta teal"
    )
}
SEXES = {"m": "m", "male": "m", "man": "m", "f": "f", "female": "f", "woman": "f"}
NO_VALUE = word_set("na nan null none unknown missing tbc tbd notknown notgiven")
"""As they are without spaces and marks."""

STREETS = {
    "street": "st",
    "road": "rd",
    "avenue": "ave",
    "av": "ave",
    "boulevard": "blvd",
    "drive": "dr",
    "lane": "ln",
    "place": "pl",
    "court": "ct",
    "crescent": "cres",
    "square": "sq",
    "terrace": "ter",
    "highway": "hwy",
    "parkway": "pkwy",
    "close": "cl",
    "circuit": "cct",
    "way": "way",
}
ADDRESS_ABBREVIATIONS = STREETS | {
    "north": "n",
    "south": "s",
    "east": "e",
    "west": "w",
    "saint": "st",
    "mount": "mt",
    "apartment": "apt",
    "flat": "apt",
    "suite": "ste",
    "floor": "fl",
    "building": "bldg",
}

PROSE_HEADINGS = word_set("question query text sentence message body content subject summary")
ATTRIBUTE_HEADINGS = FAMILY_NAME_HEADINGS - {"last"} | word_set(
    "address dob birth price sku size colour color brand model year authors "
    "note notes comment comments remarks"
)
"""Of the columns of records, where a ticket or a review has none."""
ROW_NUMBER_HEADINGS = word_set("id idx index row uuid guid unnamed")
IDENTITY_HEADINGS = PHONE_HEADINGS | word_set(
    "national social soc ssn tax vat nhs passport ean upc gtin isbn barcode model modelno mpn"
)
"""Of numbers that belong to the thing, even if no two rows share one."""
