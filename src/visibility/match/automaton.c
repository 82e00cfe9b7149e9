#include "visibility/match/automaton.h"

#include <stddef.h>

#include "visibility/match/path_template.h"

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
    sz_regex_term *left;
    sz_regex_term *right;
    sz_bytes bytes;
    apr_size_t kind; /* as wide as a pointer, so that no padding is hashed */
} term_shape;

/* The states that the texts of a template lead to. */
typedef struct {
    sz_automaton *automaton;
    int count;
    bool overflowed;
    sz_regex_term *items[MAX_STATES];
} states;

struct sz_regex_term {
    term_shape is;
    unsigned id;
    bool accepts_empty;
    bool looks_ahead;
    sz_regex_term **next;      /* by byte class */
    const states **after_hole; /* by kind; each is cut off after its items */
};

static bool accepts_empty(const term_shape *shape)
{
    bool left = shape->left && shape->left->accepts_empty;
    bool right = shape->right && shape->right->accepts_empty;

    switch (shape->kind) {
    case EMPTY_TEXT:
    case REPEAT:
        return true;
    case THEN:
    case AND:
        return left && right;
    case OR:
        return left || right;
    case NOT:
        return !left;
    default:
        return false;
    }
}

static sz_regex_term *intern(sz_automaton *automaton, term_shape shape)
{
    sz_regex_term *term = apr_hash_get(automaton->terms, &shape, sizeof(shape));
    unsigned count = apr_hash_count(automaton->terms);

    if (term) {
        return term;
    }
    if (count >= MAX_TERMS) {
        automaton->gave_up = true;
        return automaton->nothing;
    }
    term = apr_palloc(automaton->pool, sizeof(*term));
    *term = (sz_regex_term){
        .is = shape,
        .id = count,
        .accepts_empty = accepts_empty(&shape),
        .looks_ahead = shape.kind >= AHEAD
                       || (shape.left && shape.left->looks_ahead)
                       || (shape.right && shape.right->looks_ahead),
    };
    apr_hash_set(automaton->terms, &term->is, sizeof(shape), term);
    return term;
}

static sz_regex_term *make(sz_automaton *automaton, term_kind kind,
                           sz_regex_term *left, sz_regex_term *right)
{
    return intern(automaton,
                  (term_shape){.left = left, .right = right, .kind = kind});
}

/* Split each class of bytes by whether `bytes` holds them. */
static void refine_classes(sz_automaton *automaton, const sz_bytes *bytes)
{
    unsigned short renamed[256][2] = {{0}};

    automaton->class_count = 0;
    for (unsigned byte = 0; byte < 256; byte++) {
        unsigned short *name =
            &renamed[automaton->class_of[byte]][sz_bytes_has(bytes, byte)];

        if (!*name) {
            *name = (unsigned short)++automaton->class_count;
        }
        automaton->class_of[byte] = (unsigned char)(*name - 1);
    }
}

sz_regex_term *sz_regex_term_bytes(sz_automaton *automaton,
                                   const sz_bytes *bytes)
{
    unsigned count = apr_hash_count(automaton->terms);
    sz_regex_term *term =
        intern(automaton, (term_shape){.bytes = *bytes, .kind = BYTES});

    if (term->id == count) {
        refine_classes(automaton, bytes);
    }
    return term;
}

sz_automaton *sz_automaton_make(apr_pool_t *pool)
{
    sz_automaton *automaton = apr_pcalloc(pool, sizeof(*automaton));
    sz_bytes any = {{0}};

    automaton->pool = pool;
    automaton->terms = apr_hash_make(pool);
    automaton->nothing = make(automaton, NOTHING, NULL, NULL);
    automaton->empty_text = make(automaton, EMPTY_TEXT, NULL, NULL);
    sz_bytes_add(&any, 1, 255);
    automaton->any_text =
        sz_regex_term_repeat(automaton, sz_regex_term_bytes(automaton, &any));
    return automaton;
}

sz_regex_term *sz_regex_term_then(sz_automaton *automaton, sz_regex_term *first,
                                  sz_regex_term *second)
{
    if (first == automaton->nothing || second == automaton->empty_text) {
        return first;
    }
    if (second == automaton->nothing || first == automaton->empty_text
        || (second == automaton->any_text && first->accepts_empty
            && !first->looks_ahead)) {
        return second;
    }
    if (first->is.kind == THEN) {
        return sz_regex_term_then(
            automaton, first->is.left,
            sz_regex_term_then(automaton, first->is.right, second));
    }
    return make(automaton, THEN, first, second);
}

/* An OR or an AND as a sorted list without repeats. That keeps the number of
 * different derivatives finite. */
static sz_regex_term *join(sz_automaton *automaton, term_kind kind,
                           sz_regex_term *one, sz_regex_term *other)
{
    sz_regex_term *neutral =
        kind == OR ? automaton->nothing : automaton->any_text;
    sz_regex_term *decisive =
        kind == OR ? automaton->any_text : automaton->nothing;

    if (one == neutral || other == decisive) {
        return other;
    }
    if (other == neutral || one == decisive) {
        return one;
    }
    if (one->is.kind == kind) {
        return join(automaton, kind, one->is.left,
                    join(automaton, kind, one->is.right, other));
    }

    bool is_list = other->is.kind == kind;
    sz_regex_term *head = is_list ? other->is.left : other;

    if (one == head) {
        return other;
    }
    if (one->id < head->id) {
        return make(automaton, kind, one, other);
    }
    return make(automaton, kind, head,
                is_list ? join(automaton, kind, one, other->is.right) : one);
}

sz_regex_term *sz_regex_term_or(sz_automaton *automaton, sz_regex_term *one,
                                sz_regex_term *other)
{
    return join(automaton, OR, one, other);
}

static sz_regex_term *negate(sz_automaton *automaton, sz_regex_term *term)
{
    if (term == automaton->nothing || term == automaton->any_text) {
        return term == automaton->nothing ? automaton->any_text
                                          : automaton->nothing;
    }
    return term->is.kind == NOT ? term->is.left
                                : make(automaton, NOT, term, NULL);
}

sz_regex_term *sz_regex_term_repeat(sz_automaton *automaton,
                                    sz_regex_term *term)
{
    automaton->gave_up |= term->looks_ahead;
    return make(automaton, REPEAT, term, NULL);
}

sz_regex_term *sz_regex_term_ahead(sz_automaton *automaton, sz_regex_term *rest,
                                   bool negated)
{
    return make(automaton, negated ? NOT_AHEAD : AHEAD, rest, NULL);
}

/* `term` and then `rest`, with each look ahead turned into an AND. */
static sz_regex_term *resolve(sz_automaton *automaton, sz_regex_term *term,
                              sz_regex_term *rest)
{
    sz_regex_term *left = term->is.left;

    if (!term->looks_ahead || automaton->gave_up) {
        return sz_regex_term_then(automaton, term, rest);
    }
    switch (term->is.kind) {
    case THEN:
        return resolve(automaton, left,
                       resolve(automaton, term->is.right, rest));
    case OR:
        return join(automaton, OR, resolve(automaton, left, rest),
                    resolve(automaton, term->is.right, rest));
    default:
        left = resolve(automaton, left, automaton->empty_text);
        return join(automaton, AND, rest,
                    term->is.kind == AHEAD ? left : negate(automaton, left));
    }
}

static sz_regex_term *after(sz_automaton *automaton, sz_regex_term *term,
                            unsigned byte);

static sz_regex_term *derive(sz_automaton *automaton, sz_regex_term *term,
                             unsigned byte)
{
    sz_regex_term *left = term->is.left;
    sz_regex_term *right = term->is.right;

    switch (term->is.kind) {
    case BYTES:
        return sz_bytes_has(&term->is.bytes, byte) ? automaton->empty_text
                                                   : automaton->nothing;
    case THEN:
        return join(
            automaton, OR,
            sz_regex_term_then(automaton, after(automaton, left, byte), right),
            left->accepts_empty ? after(automaton, right, byte)
                                : automaton->nothing);
    case OR:
    case AND:
        return join(automaton, (term_kind)term->is.kind,
                    after(automaton, left, byte),
                    after(automaton, right, byte));
    case NOT:
        return negate(automaton, after(automaton, left, byte));
    case REPEAT:
        return sz_regex_term_then(automaton, after(automaton, left, byte),
                                  term);
    default:
        return automaton->nothing;
    }
}

static sz_regex_term *after(sz_automaton *automaton, sz_regex_term *term,
                            unsigned byte)
{
    if (!term->next) {
        term->next = apr_pcalloc(
            automaton->pool, automaton->class_count * sizeof(sz_regex_term *));
    }

    sz_regex_term **next = &term->next[automaton->class_of[byte]];

    if (!*next) {
        *next = derive(automaton, term, byte);
    }
    return *next;
}

static void add_state(states *set, sz_regex_term *term)
{
    for (int i = 0; i < set->count; i++) {
        if (set->items[i] == term) {
            return;
        }
    }
    if (set->count == MAX_STATES) {
        set->overflowed = true;
        return;
    }
    set->items[set->count++] = term;
}

/* Of the bytes from `first` to `last` that are not in `except`. */
static sz_samples sample(const sz_automaton *automaton, unsigned first,
                         unsigned last, const char *except)
{
    sz_samples samples = {0,
                          apr_palloc(automaton->pool, automaton->class_count)};
    unsigned char seen[256] = {0};

    for (unsigned byte = first; byte <= last; byte++) {
        unsigned char *class_seen = &seen[automaton->class_of[byte]];

        if (!*class_seen && !strchr(except, (int)byte)) {
            *class_seen = 1;
            samples.items[samples.count++] = (unsigned char)byte;
        }
    }
    return samples;
}

void sz_automaton_finish(sz_automaton *automaton, sz_regex_term *at_start,
                         sz_regex_term *further_on)
{
    sz_regex_term *any = automaton->any_text;

    at_start = resolve(automaton, at_start, any);
    further_on =
        sz_regex_term_then(automaton, any, resolve(automaton, further_on, any));
    automaton->start =
        automaton->gave_up
            ? automaton->nothing
            : join(automaton, OR, after(automaton, at_start, SZ_START_OF_TEXT),
                   further_on);
    automaton->digits = sample(automaton, '0', '9', "");
    automaton->segment_starts = sample(automaton, 1, 255, "/.");
    automaton->segment_bytes = sample(automaton, 1, 255, "/");
    automaton->all_bytes = sample(automaton, 1, 255, "");
}

static void add_successors(states *set, sz_regex_term *term, sz_samples bytes)
{
    for (unsigned i = 0; i < bytes.count; i++) {
        add_state(set, after(set->automaton, term, bytes.items[i]));
    }
}

/* Moves the states into `items`, and returns how many there were. */
static int take_all(states *set, sz_regex_term **items)
{
    int count = set->count;

    memcpy(items, set->items, (apr_size_t)count * sizeof(void *));
    set->count = 0;
    return count;
}

static void read_one(states *set, sz_samples bytes)
{
    sz_regex_term *before[MAX_STATES];
    int count = take_all(set, before);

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
    read_one(set, (sz_samples){1, &byte});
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
    read_one(set, sz_hole_bars_dot(kind) ? set->automaton->segment_starts
                                         : set->automaton->segment_bytes);
    read_many(set, set->automaton->segment_bytes);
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
        add_state(set, after(set->automaton, set->items[i], byte));
    }
}

static void read_digits(states *set)
{
    read_one(set, set->automaton->digits);
    read_many(set, set->automaton->digits);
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

static void read_values(states *set, sz_hole_kind kind)
{
    if (kind == SZ_HOLE_ANY) {
        read_many(set, set->automaton->all_bytes);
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

/* The many paths of an API put the same few states before their holes. */
static const states *after_hole(sz_automaton *automaton, sz_regex_term *term,
                                sz_hole_kind kind)
{
    if (!term->after_hole) {
        term->after_hole =
            apr_pcalloc(automaton->pool, SZ_HOLE_KIND_COUNT * sizeof(states *));
    }

    const states **known = &term->after_hole[kind - SZ_HOLE_SEGMENT];

    if (!*known) {
        states set = {.automaton = automaton, .count = 1, .items = {term}};

        read_values(&set, kind);
        *known = apr_pmemdup(automaton->pool, &set,
                             offsetof(states, items)
                                 + (apr_size_t)set.count * sizeof(void *));
    }
    return *known;
}

static void read_hole(states *set, sz_hole_kind kind)
{
    sz_regex_term *before[MAX_STATES];
    int count = take_all(set, before);

    for (int i = 0; i < count; i++) {
        add_states(set, after_hole(set->automaton, before[i], kind));
    }
}

static bool is_settled(const sz_automaton *automaton, const sz_regex_term *term)
{
    return term == automaton->nothing || term == automaton->any_text;
}

/* Nearly all of a build's time is spent in this loop. */
static sz_regex_term *after_text(sz_automaton *automaton, sz_regex_term *term,
                                 sz_str text)
{
    for (apr_size_t i = 0; i < text.len && !is_settled(automaton, term); i++) {
        unsigned char byte = (unsigned char)text.ptr[i];
        sz_regex_term *next =
            term->next ? term->next[automaton->class_of[byte]] : NULL;

        term = next ? next : after(automaton, term, byte);
    }
    return term;
}

static void read_text(states *set, sz_str text)
{
    int count = set->count;

    set->count = 0;
    for (int i = 0; i < count; i++) {
        add_state(set, after_text(set->automaton, set->items[i], text));
    }
}

sz_coverage sz_automaton_match(sz_automaton *automaton, const char *template)
{
    int accepted = 0;
    states set;

    if (automaton->gave_up) {
        return SZ_MAYBE;
    }
    set.automaton = automaton;
    set.count = 1;
    set.overflowed = false;
    set.items[0] = automaton->start;
    while (*template
           && !(set.count == 1 && is_settled(automaton, set.items[0]))) {
        sz_str head = sz_template_head(template);

        read_text(&set, head);
        template += head.len;
        if (*template) {
            read_hole(&set, sz_hole_kind_of(template));
            template += SZ_HOLE_LEN;
        }
    }
    for (int i = 0; i < set.count; i++) {
        accepted += set.items[i]->accepts_empty;
    }
    if (automaton->gave_up || set.overflowed) {
        return SZ_MAYBE;
    }
    if (!accepted) {
        return SZ_NEVER;
    }
    return accepted == set.count && !automaton->is_loose ? SZ_ALWAYS : SZ_MAYBE;
}
