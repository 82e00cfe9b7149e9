#include "search/inflect.h"

typedef struct {
    sz_str ending;
    sz_str replacement;
    apr_size_t least_kept; /* bytes before the ending */
} rule;

#define RULE(ending, replacement, least_kept)                                  \
    {                                                                          \
        {ending, sizeof(ending) - 1}, {replacement, sizeof(replacement) - 1},  \
            least_kept                                                         \
    }

/* Apply the first rule that fits. Returns whether it changed the length. */
static bool apply(sz_word *word, const rule *rules, apr_size_t count)
{
    char last = word->text[word->len - 1];

    for (const rule *r = rules; r < rules + count; r++) {
        if (r->ending.ptr[r->ending.len - 1] == last
            && word->len >= r->ending.len + r->least_kept
            && !memcmp(word->text + word->len - r->ending.len, r->ending.ptr,
                       r->ending.len)) {
            word->len -= r->ending.len;
            sz_word_append(word, r->replacement);
            return r->ending.len != r->replacement.len;
        }
    }
    return false;
}

/* Others of three letters are plurals: "ids", "VMs". */
static bool is_short_singular(const sz_word *word)
{
    static const char words[][3] = {"cms", "dns", "gas", "gps", "has", "his",
                                    "kms", "mms", "sms", "tls", "was", "yes"};

    for (apr_size_t i = 0; word->len == 3 && i < SZ_COUNT_OF(words); i++) {
        if (!memcmp(word->text, words[i], 3)) {
            return true;
        }
    }
    return false;
}

bool sz_inflect_singular(sz_word *word)
{
    static const rule plurals[] = {
        RULE("ss", "ss", 0),
        RULE("sis", "sis", 0),
        RULE("menus", "menu", 0),
        RULE("pus", "pu", 1),
        RULE("kus", "ku", 1),
        RULE("us", "us", 0),
        RULE("alias", "alias", 0),
        RULE("aliases", "alias", 0),
        RULE("news", "news", 0),
        RULE("yses", "ysis", 2),
        RULE("indices", "index", 0),
        RULE("ies", "y", 2),
        RULE("sses", "ss", 1),
        RULE("xes", "x", 2),
        RULE("shes", "sh", 1),
        RULE("ches", "ch", 1),
        RULE("uses", "us", 1),

        RULE("s", "", 2),
    };
    /* "movies" and "caches" lose more than their s, so these must too. */
    static const rule singulars[] = {
        RULE("ie", "y", 2),
        RULE("che", "ch", 1),
        RULE("use", "us", 1),
        RULE("people", "person", 0),
    };

    switch (word->text[word->len - 1]) {
    case 's':
        return !is_short_singular(word)
               && apply(word, plurals, SZ_COUNT_OF(plurals));
    case 'e':
        apply(word, singulars, SZ_COUNT_OF(singulars));
        return false;
    default:
        return false;
    }
}

void sz_inflect_plural(sz_word *word)
{
    static const rule endings[] = {
        RULE("ay", "ays", 0), RULE("ey", "eys", 0), RULE("y", "ies", 1),
        RULE("s", "ses", 1),  RULE("x", "xes", 1),  RULE("h", "hes", 1),
    };

    if (!apply(word, endings, SZ_COUNT_OF(endings))) {
        sz_word_append(word, sz_str_of("s"));
    }
}

void sz_inflect_stem(sz_word *word)
{
    static const rule endings[] = {
        RULE("ification", "ify", 3),
        RULE("ication", "y", 4),
        RULE("scription", "scrib", 2),
        RULE("ization", "iz", 3),
        RULE("isation", "iz", 3),
        RULE("ision", "id", 3),
        RULE("mission", "mit", 3),
        RULE("ssion", "ss", 3),
        RULE("tion", "t", 3),
        RULE("ability", "", 4),
        RULE("able", "", 4),
        RULE("ment", "", 3),
        RULE("ance", "", 4),
        RULE("ence", "", 4),
        RULE("ing", "", 3),
        RULE("ied", "y", 2),
        RULE("eed", "eed", 0),
        RULE("ed", "", 3),
        RULE("ee", "", 4),
        RULE("ier", "y", 3),
        RULE("er", "", 3),
        RULE("or", "", 4),
        RULE("al", "", 5),
        RULE("ly", "", 4),
        RULE("ery", "", 5),
        RULE("ship", "", 5),
        RULE("ity", "", 5),
        RULE("e", "", 3),
    };
    /* What the first ending uncovers: "validat(ion)", "deliver(ed)". */
    static const rule inner[] = {RULE("at", "", 4), RULE("er", "", 4),
                                 RULE("is", "iz", 4)};

    apply(word, endings, SZ_COUNT_OF(endings));
    apply(word, inner, SZ_COUNT_OF(inner));
    if (word->len > 3 && word->text[word->len - 1] >= 'a'
        && word->text[word->len - 1] == word->text[word->len - 2]) {
        word->len--; /* "starr(ed)", "cancell(ation)" */
    }
}
