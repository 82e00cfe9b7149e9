#include "authz/language.h"

#include "authz/template.h"

#define MAX_TERMS 8192
#define MAX_STATES 128

typedef enum {
    NOTHING,
    EMPTY_TEXT,
    BYTES,
    THEN,
    OR,
    AND,
    NOT,
    REPEAT,
    AHEAD,
    NOT_AHEAD
} term_kind;

typedef struct {
    sz_term *left;
    sz_term *right;
    sz_bytes bytes;
    apr_size_t kind; /* as wide as a pointer, so that no padding is hashed */
} term_shape;

struct sz_term {
    term_shape is;
    unsigned id;
    int accepts_empty;
    int looks_ahead;
    sz_term **next; /* by byte class */
};

static int accepts_empty(const term_shape *shape)
{
    int left = shape->left && shape->left->accepts_empty;
    int right = shape->right && shape->right->accepts_empty;

    switch (shape->kind) {
    case EMPTY_TEXT:
    case REPEAT:
        return 1;
    case THEN:
    case AND:
        return left && right;
    case OR:
        return left || right;
    case NOT:
        return !left;
    default:
        return 0;
    }
}

static sz_term *intern(sz_language *language, term_shape shape)
{
    sz_term *term = apr_hash_get(language->terms, &shape, sizeof(shape));
    unsigned count = apr_hash_count(language->terms);

    if (term) {
        return term;
    }
    if (count >= MAX_TERMS) {
        language->gave_up = 1;
        return language->nothing;
    }
    term = apr_palloc(language->pool, sizeof(*term));
    *term = (sz_term){
        .is = shape,
        .id = count,
        .accepts_empty = accepts_empty(&shape),
        .looks_ahead = shape.kind >= AHEAD
                       || (shape.left && shape.left->looks_ahead)
                       || (shape.right && shape.right->looks_ahead),
    };
    apr_hash_set(language->terms, &term->is, sizeof(shape), term);
    return term;
}

static sz_term *make(sz_language *language, term_kind kind, sz_term *left,
                     sz_term *right)
{
    return intern(language,
                  (term_shape){.left = left, .right = right, .kind = kind});
}

/* Split each class of bytes by whether `bytes` holds them. */
static void refine_classes(sz_language *language, const sz_bytes *bytes)
{
    unsigned short renamed[256][2] = {{0}};

    language->class_count = 0;
    for (unsigned byte = 0; byte < 256; byte++) {
        unsigned short *name =
            &renamed[language->class_of[byte]][sz_bytes_has(bytes, byte)];

        if (!*name) {
            *name = (unsigned short)++language->class_count;
        }
        language->class_of[byte] = (unsigned char)(*name - 1);
    }
}

sz_term *sz_term_bytes(sz_language *language, const sz_bytes *bytes)
{
    refine_classes(language, bytes);
    return intern(language, (term_shape){.bytes = *bytes, .kind = BYTES});
}

sz_language *sz_language_make(apr_pool_t *pool)
{
    sz_language *language = apr_pcalloc(pool, sizeof(*language));
    sz_bytes any = {{0}};

    language->pool = pool;
    language->terms = apr_hash_make(pool);
    language->nothing = make(language, NOTHING, NULL, NULL);
    language->empty_text = make(language, EMPTY_TEXT, NULL, NULL);
    sz_bytes_add(&any, 1, 255);
    language->any_text =
        sz_term_repeat(language, sz_term_bytes(language, &any));
    return language;
}

sz_term *sz_term_then(sz_language *language, sz_term *first, sz_term *second)
{
    if (first == language->nothing || second == language->empty_text) {
        return first;
    }
    if (second == language->nothing || first == language->empty_text) {
        return second;
    }
    if (first->is.kind == THEN) {
        return sz_term_then(language, first->is.left,
                            sz_term_then(language, first->is.right, second));
    }
    return make(language, THEN, first, second);
}

/* An OR or an AND as a sorted list without repeats. That keeps the number of
 * different derivatives finite. */
static sz_term *join(sz_language *language, term_kind kind, sz_term *one,
                     sz_term *other)
{
    sz_term *neutral = kind == OR ? language->nothing : language->any_text;
    sz_term *decisive = kind == OR ? language->any_text : language->nothing;

    if (one == neutral || other == decisive) {
        return other;
    }
    if (other == neutral || one == decisive) {
        return one;
    }
    if (one->is.kind == kind) {
        return join(language, kind, one->is.left,
                    join(language, kind, one->is.right, other));
    }

    int is_list = other->is.kind == kind;
    sz_term *head = is_list ? other->is.left : other;

    if (one == head) {
        return other;
    }
    if (one->id < head->id) {
        return make(language, kind, one, other);
    }
    return make(language, kind, head,
                is_list ? join(language, kind, one, other->is.right) : one);
}

sz_term *sz_term_or(sz_language *language, sz_term *one, sz_term *other)
{
    return join(language, OR, one, other);
}

static sz_term *negate(sz_language *language, sz_term *term)
{
    if (term == language->nothing || term == language->any_text) {
        return term == language->nothing ? language->any_text
                                         : language->nothing;
    }
    return term->is.kind == NOT ? term->is.left
                                : make(language, NOT, term, NULL);
}

sz_term *sz_term_repeat(sz_language *language, sz_term *term)
{
    language->gave_up |= term->looks_ahead;
    return make(language, REPEAT, term, NULL);
}

sz_term *sz_term_ahead(sz_language *language, sz_term *rest, int negated)
{
    return make(language, negated ? NOT_AHEAD : AHEAD, rest, NULL);
}

/* `term` and then `rest`, with each look ahead turned into an AND. */
static sz_term *resolve(sz_language *language, sz_term *term, sz_term *rest)
{
    sz_term *left = term->is.left;

    if (!term->looks_ahead || language->gave_up) {
        return sz_term_then(language, term, rest);
    }
    switch (term->is.kind) {
    case THEN:
        return resolve(language, left, resolve(language, term->is.right, rest));
    case OR:
        return join(language, OR, resolve(language, left, rest),
                    resolve(language, term->is.right, rest));
    default:
        left = resolve(language, left, language->empty_text);
        return join(language, AND, rest,
                    term->is.kind == AHEAD ? left : negate(language, left));
    }
}

static sz_term *after(sz_language *language, sz_term *term, unsigned byte);

static sz_term *derive(sz_language *language, sz_term *term, unsigned byte)
{
    sz_term *left = term->is.left;
    sz_term *right = term->is.right;

    switch (term->is.kind) {
    case BYTES:
        return sz_bytes_has(&term->is.bytes, byte) ? language->empty_text
                                                   : language->nothing;
    case THEN:
        return join(language, OR,
                    sz_term_then(language, after(language, left, byte), right),
                    left->accepts_empty ? after(language, right, byte)
                                        : language->nothing);
    case OR:
    case AND:
        return join(language, (term_kind)term->is.kind,
                    after(language, left, byte), after(language, right, byte));
    case NOT:
        return negate(language, after(language, left, byte));
    case REPEAT:
        return sz_term_then(language, after(language, left, byte), term);
    default:
        return language->nothing;
    }
}

static sz_term *after(sz_language *language, sz_term *term, unsigned byte)
{
    if (!term->next) {
        term->next = apr_pcalloc(language->pool,
                                 language->class_count * sizeof(sz_term *));
    }

    sz_term **next = &term->next[language->class_of[byte]];

    if (!*next) {
        *next = derive(language, term, byte);
    }
    return *next;
}

/* The states that the texts of a template lead to. */
typedef struct {
    sz_language *language;
    int count;
    int overflowed;
    sz_term *items[MAX_STATES];
} states;

static void add_state(states *set, sz_term *term)
{
    for (int i = 0; i < set->count; i++) {
        if (set->items[i] == term) {
            return;
        }
    }
    if (set->count == MAX_STATES) {
        set->overflowed = 1;
        return;
    }
    set->items[set->count++] = term;
}

/* Of the bytes from `first` to `last` that are not in `except`. */
static sz_samples sample(const sz_language *language, unsigned first,
                         unsigned last, const char *except)
{
    sz_samples samples = {0, apr_palloc(language->pool, language->class_count)};
    unsigned char seen[256] = {0};

    for (unsigned byte = first; byte <= last; byte++) {
        unsigned char *class_seen = &seen[language->class_of[byte]];

        if (!*class_seen && !strchr(except, (int)byte)) {
            *class_seen = 1;
            samples.items[samples.count++] = (unsigned char)byte;
        }
    }
    return samples;
}

void sz_language_finish(sz_language *language, sz_term *at_start,
                        sz_term *further_on)
{
    sz_term *any = language->any_text;

    at_start = resolve(language, at_start, any);
    further_on =
        sz_term_then(language, any, resolve(language, further_on, any));
    language->start =
        language->gave_up
            ? language->nothing
            : join(language, OR, after(language, at_start, SZ_START_OF_TEXT),
                   further_on);
    language->digits = sample(language, '0', '9', "");
    language->segment_starts = sample(language, 1, 255, "/.");
    language->segment_bytes = sample(language, 1, 255, "/");
    language->all_bytes = sample(language, 1, 255, "");
}

static void add_successors(states *set, sz_term *term, sz_samples bytes)
{
    for (unsigned i = 0; i < bytes.count; i++) {
        add_state(set, after(set->language, term, bytes.items[i]));
    }
}

static void read_one(states *set, sz_samples bytes)
{
    sz_term *before[MAX_STATES];
    int count = set->count;

    memcpy(before, set->items, (apr_size_t)count * sizeof(void *));
    set->count = 0;
    for (int i = 0; i < count; i++) {
        add_successors(set, before[i], bytes);
    }
}

/* Any number of bytes, none included. */
static void read_many(states *set, sz_samples bytes)
{
    for (int i = 0; i < set->count; i++) {
        add_successors(set, set->items[i], bytes);
    }
}

static void read_byte(states *set, unsigned char byte)
{
    if (set->count == 1) {
        set->items[0] = after(set->language, set->items[0], byte);
    }
    else {
        read_one(set, (sz_samples){1, &byte});
    }
}

static void add_states(states *set, const states *more)
{
    set->overflowed |= more->overflowed;
    for (int i = 0; i < more->count; i++) {
        add_state(set, more->items[i]);
    }
}

static void read_segment(states *set, sz_hole_kind kind)
{
    read_one(set, sz_hole_bars_dot(kind) ? set->language->segment_starts
                                         : set->language->segment_bytes);
    read_many(set, set->language->segment_bytes);
}

static void read_more_segments(states *set, sz_hole_kind kind)
{
    for (int count = 0; count < set->count;) {
        states longer = *set;

        count = set->count;
        read_byte(&longer, '/');
        read_segment(&longer, kind);
        add_states(set, &longer);
    }
}

static void read_optional(states *set, unsigned char byte)
{
    for (int i = set->count - 1; i >= 0; i--) {
        add_state(set, after(set->language, set->items[i], byte));
    }
}

static void read_digits(states *set)
{
    read_one(set, set->language->digits);
    read_many(set, set->language->digits);
}

static void read_fraction_and_exponent(states *set)
{
    states longer = *set;

    read_byte(&longer, '.');
    read_digits(&longer);
    add_states(set, &longer);
    longer = *set;
    read_one(&longer, (sz_samples){2, (unsigned char[]){'e', 'E'}});
    read_optional(&longer, '+');
    read_optional(&longer, '-');
    read_digits(&longer);
    add_states(set, &longer);
}

static void read_hole(states *set, sz_hole_kind kind)
{
    if (kind == SZ_HOLE_ANY) {
        read_many(set, set->language->all_bytes);
    }
    else if (sz_hole_is_numeric(kind)) {
        read_optional(set, '-');
        read_digits(set);
    }
    else {
        read_segment(set, kind);
    }
    if (kind == SZ_HOLE_NUMBER) {
        read_fraction_and_exponent(set);
    }
    else if (kind == SZ_HOLE_SEGMENTS || kind == SZ_HOLE_DOTTED_SEGMENTS) {
        read_more_segments(set, kind);
    }
}

static int is_settled(const states *set)
{
    return set->count == 1
           && (set->items[0] == set->language->nothing
               || set->items[0] == set->language->any_text);
}

sz_match sz_language_match(sz_language *language, const char *template)
{
    const char *hole = sz_hole_find(template);
    int accepted = 0;
    states set;

    if (language->gave_up) {
        return SZ_MAYBE;
    }
    set.language = language;
    set.count = 1;
    set.overflowed = 0;
    set.items[0] = language->start;
    while (*template && !is_settled(&set)) {
        if (template == hole) {
            read_hole(&set, sz_hole_kind_of(hole));
            template += SZ_HOLE_LEN;
            hole = sz_hole_find(template);
        }
        else {
            read_byte(&set, (unsigned char)*template ++);
        }
    }
    for (int i = 0; i < set.count; i++) {
        accepted += set.items[i]->accepts_empty;
    }
    if (language->gave_up || set.overflowed
        || (accepted && accepted < set.count)) {
        return SZ_MAYBE;
    }
    return accepted ? SZ_ALWAYS : SZ_NEVER;
}
