#include "search/profile.h"

#include <math.h>

#include "apr_cstr.h"
#include "apr_lib.h"

#include "base/percent.h"
#include "search/phrase.h"
#include "search/weights.h"

#define MAX_INITIALS 4
#define MAX_TAG_BYTES 256

/* What the current tool says with one term. */
typedef struct {
    sz_term *term;
    float counts[SZ_FIELD_COUNT];
    float shares[SZ_SHARE_COUNT];
} tally;

struct sz_profiler {
    sz_terms *terms;
    apr_array_header_t *tallies; /* a term's slot is its place here, from 1 */
    float lengths[SZ_FIELD_COUNT];
    sz_phrase label;
    float shares[SZ_PHRASE_MAX_WORDS]; /* by token of the label */
};

sz_profiler *sz_profiler_make(sz_terms *terms, apr_pool_t *pool)
{
    sz_profiler *profiler = apr_pcalloc(pool, sizeof(*profiler));

    profiler->terms = terms;
    profiler->tallies = apr_array_make(pool, 256, sizeof(tally));
    return profiler;
}

/* The result holds until the next call. */
static tally *count_term(sz_profiler *profiler, sz_term *term, sz_field field)
{
    if (!term->slot) {
        APR_ARRAY_PUSH(profiler->tallies, tally) = (tally){.term = term};
        term->slot = (apr_uint32_t)profiler->tallies->nelts;
    }
    tally *found = &APR_ARRAY_IDX(profiler->tallies, term->slot - 1, tally);

    found->counts[field]++;
    return found;
}

static tally *count_pair(sz_profiler *profiler, const sz_word *first,
                         const sz_word *second, sz_field field)
{
    sz_word pair = sz_word_join(first, second);

    return count_term(
        profiler,
        sz_terms_add(profiler->terms, SZ_TERM_PAIR, sz_word_str(&pair)), field);
}

static sz_term *add_word(sz_profiler *profiler, const sz_token *token)
{
    return sz_terms_add(profiler->terms, SZ_TERM_WORD,
                        sz_word_str(&token->word));
}

static bool is_tag_start(const char *at, const char *end)
{
    return end - at > 2 && *at == '<' && (apr_isalpha(at[1]) || at[1] == '/');
}

/* HTML tags and the addresses of links say nothing about the tool. */
static bool read_token(sz_token *token, sz_word_reader *reader)
{
    const char *at = reader->at;
    const char *end = reader->end;

    if (end - at > 3 && !memcmp(at, "://", 3)) {
        while (at != end && !strchr(" \t\r\n)<", *at)) {
            at++;
        }
    }
    for (reader->at = at; at < end && apr_isascii(*at) && !apr_isalnum(*at);
         at++) {
        apr_size_t room = (apr_size_t)(end - at);
        const char *close =
            is_tag_start(at, end)
                ? memchr(at, '>', room < MAX_TAG_BYTES ? room : MAX_TAG_BYTES)
                : NULL;

        if (close) {
            reader->at = at = close;
        }
    }
    return sz_token_read(token, reader);
}

static void read_text(sz_profiler *profiler, sz_field field, sz_str text)
{
    sz_word_reader reader = sz_words_of(text);
    sz_token tokens[2];

    for (apr_size_t n = 0; read_token(&tokens[n % 2], &reader); n++) {
        const sz_token *token = &tokens[n % 2];
        sz_term *term = add_word(profiler, token);

        if (field == SZ_FIELD_SEARCH_TERMS && term->roles & SZ_ROLE_GENERIC) {
            count_term(
                profiler,
                sz_terms_add(profiler->terms, SZ_TERM_KEYWORD, term->text),
                field);
        }
        if (!(term->roles & SZ_ROLE_STOP) || field == SZ_FIELD_SEARCH_TERMS) {
            count_term(profiler, term, field);
            profiler->lengths[field]++;
        }
        if (n && token->word.is_glued) {
            count_pair(profiler, &tokens[(n - 1) % 2].word, &token->word,
                       field);
        }
    }
}

static void read_names(sz_profiler *profiler, sz_field field, sz_names names)
{
    for (apr_size_t i = 0; i < names.count; i++) {
        read_text(profiler, field, sz_str_of(names.items[i]));
    }
}

static void read_arguments(sz_profiler *profiler, sz_arguments arguments)
{
    for (apr_size_t i = 0; i < arguments.count; i++) {
        const sz_argument *argument = &arguments.items[i];

        if (argument->source != SZ_FROM_AGENT) {
            continue;
        }
        read_text(profiler, SZ_FIELD_ARGUMENTS, sz_str_of(argument->name));
        for (apr_size_t j = 0; j < argument->fields.count; j++) {
            const sz_argument *field = &argument->fields.items[j];

            if (field->source == SZ_FROM_AGENT) {
                read_text(profiler, SZ_FIELD_ARGUMENTS, sz_str_of(field->name));
            }
        }
    }
}

/* Add to the label. What it has no room for is read as description. */
static void extend_label(sz_profiler *profiler, sz_str text)
{
    sz_phrase *label = &profiler->label;
    sz_word_reader reader = sz_words_of(text);

    while (label->count < SZ_PHRASE_MAX_WORDS) {
        sz_token *token = &label->tokens[label->count];

        if (!read_token(token, &reader)) {
            return;
        }
        sz_token_bind(token, add_word(profiler, token));
        label->count++;
    }
    read_text(profiler, SZ_FIELD_DESCRIPTION,
              (sz_str){reader.at, (apr_size_t)(reader.end - reader.at)});
}

static float share_of(const sz_token *token)
{
    if (token->roles & SZ_ROLE_STOP
        || (token->is_verb && token->roles & SZ_ROLE_GENERIC)) {
        return 0;
    }
    return token->roles & SZ_ROLE_VAGUE ? sz_weights.vague_share
           : token->is_head             ? sz_weights.head_share
           : token->is_trailing         ? sz_weights.trailing_share
                                        : 1;
}

static void add_share(tally *found, sz_label which, float share,
                      const sz_token *last)
{
    found->shares[which] += share;
    found->shares[SZ_SHARE_HEAD] +=
        last->is_head ? sz_weights.head_of[which] : 0;
}

/* Count the pair and the initials that start at a label's token. */
static void count_neighbours(sz_profiler *profiler, sz_label which,
                             apr_size_t first)
{
    const sz_token *tokens = profiler->label.tokens;
    char initials[MAX_INITIALS];
    float share = 0;

    for (apr_size_t n = 1; n <= MAX_INITIALS; n++) {
        apr_size_t last = first + n - 1;

        if (last == profiler->label.count) {
            return;
        }
        share += profiler->shares[last];
        if (n == 2 && share > 0) {
            tally *pair = count_pair(profiler, &tokens[first].word,
                                     &tokens[last].word, (sz_field)which);

            add_share(pair, which, share, &tokens[last]);
        }
        initials[n - 1] = tokens[last].word.text[0];
        if (n > 1
            && (profiler->shares[first] == 0 || profiler->shares[last] == 0
                || !apr_islower(initials[0])
                || !apr_islower(initials[n - 1]))) {
            return;
        }
        if (n > 1 && which != SZ_LABEL_NAME) {
            tally *found =
                count_term(profiler,
                           sz_terms_add(profiler->terms, SZ_TERM_INITIALS,
                                        (sz_str){initials, n}),
                           (sz_field)which);

            add_share(found, which, share, &tokens[last]);
        }
    }
}

/* Count the label's terms, with its shares scaled to a sum of 1. */
static void count_label(sz_profiler *profiler, sz_label which)
{
    const sz_phrase *label = &profiler->label;
    float sum = 0;

    for (apr_size_t i = 0; i < label->count; i++) {
        sum += profiler->shares[i];
    }
    for (apr_size_t i = 0; i < label->count; i++) {
        const sz_token *token = &label->tokens[i];
        tally *found =
            count_term(profiler, (sz_term *)token->term, (sz_field)which);

        profiler->shares[i] = sum > 0 ? profiler->shares[i] / sum : 0;
        add_share(found, which, profiler->shares[i], token);
        profiler->lengths[which] += token->roles & SZ_ROLE_STOP ? 0 : 1;
    }
    for (apr_size_t i = 0; i < label->count; i++) {
        count_neighbours(profiler, which, i);
    }
}

typedef struct {
    const sz_term *lead;
    sz_action action;
    sz_action second_action; /* of "create or update" */
    bool is_plural;
} reading;

static reading read_label(sz_profiler *profiler, sz_label which, sz_str text)
{
    sz_phrase *label = &profiler->label;

    label->count = 0;
    extend_label(profiler, text);
    sz_phrase_parse(label, false);

    const sz_token *lead = label->lead;
    reading found = {lead ? lead->term : NULL, label->action, SZ_ACTION_NONE,
                     label->is_plural};

    if (lead && lead->is_verb && lead + 2 < label->tokens + label->count
        && sz_token_is(lead + 1, "or") && lead[2].action) {
        found.second_action = lead[2].action;
        label->tokens[lead + 2 - label->tokens].is_verb = 1;
    }
    for (apr_size_t i = 0; i < label->count; i++) {
        profiler->shares[i] = share_of(&label->tokens[i]);
    }
    count_label(profiler, which);
    return found;
}

typedef struct {
    apr_size_t segments;
    bool ends_in_value;
    bool is_plural;
} route_shape;

/* Add a fixed part of the route. Returns its noun, or NULL when it has none, as
 * "v2" and ".json" do not. */
static sz_token *read_segment(sz_profiler *profiler, sz_str text)
{
    sz_phrase *label = &profiler->label;
    apr_size_t start = label->count;
    sz_token *noun = NULL;

    extend_label(profiler, text);
    for (apr_size_t i = start; i < label->count; i++) {
        profiler->shares[i] = share_of(&label->tokens[i]);
        if (!(label->tokens[i].roles & SZ_ROLE_VAGUE)) {
            noun = &label->tokens[i];
        }
    }
    for (apr_size_t i = 0; noun && i < start; i++) {
        profiler->shares[i] *= sz_weights.parent_share;
    }
    return noun;
}

/* The last fixed segment names the resource, and those before it its owners. */
static route_shape read_route(sz_profiler *profiler, const char *encoded)
{
    const char *path = sz_percent_decode(encoded, profiler->tallies->pool);
    route_shape shape = {0};
    sz_token *head = NULL;

    profiler->label.count = 0;
    while (*path) {
        bool is_value = *path == '{';
        apr_size_t len = strcspn(path, is_value ? "}" : "/{");
        sz_token *noun =
            is_value ? NULL : read_segment(profiler, (sz_str){path, len});

        if (noun || is_value) {
            shape.ends_in_value = is_value;
            shape.segments++;
        }
        head = noun ? noun : head;
        path += len ? len : 1;
    }
    if (head) {
        head->is_head = 1;
        shape.is_plural = head->is_plural;
    }
    count_label(profiler, SZ_LABEL_ROUTE);
    return shape;
}

static sz_str first_sentence(const char *text)
{
    const char *end = text + strspn(text, " \t\r\n");

    while (*end && !(end[0] == '\n' && (end[1] == '\n' || end[1] == '\r'))
           && !(end[0] == '.' && (apr_isspace(end[1]) || end[1] == '<'))) {
        end++;
    }
    return (sz_str){text, (apr_size_t)(end - text)};
}

static sz_action action_of(const sz_tool *tool, reading summary, reading name,
                           route_shape route)
{
    /* A name that was made from the method says no more than the method. */
    bool is_method =
        name.lead && !apr_cstr_casecmp(name.lead->text.ptr, tool->method);
    sz_action said = summary.action || is_method ? summary.action : name.action;

    if (said == SZ_ACTION_SEARCH && !route.ends_in_value) {
        return SZ_ACTION_SEARCH;
    }
    if (!strcmp(tool->method, "DELETE")) {
        return SZ_ACTION_DELETE;
    }
    if (tool->read_only || said == SZ_ACTION_GET || said == SZ_ACTION_LIST) {
        return said == SZ_ACTION_LIST || name.action == SZ_ACTION_LIST
                       || summary.is_plural
                       || (route.is_plural && !route.ends_in_value)
                   ? SZ_ACTION_LIST
                   : SZ_ACTION_GET;
    }
    if (said != SZ_ACTION_NONE) {
        return said;
    }
    return strcmp(tool->method, "POST") != 0 || route.ends_in_value
               ? SZ_ACTION_UPDATE
           : route.is_plural ? SZ_ACTION_CREATE
                             : SZ_ACTION_OTHER;
}

static unsigned char to_byte(float part)
{
    return (unsigned char)ceilf(fminf(part, 1) * SZ_WHOLE);
}

static void write_postings(sz_profiler *profiler, const sz_tool *tool,
                           sz_buf *out)
{
    float scales[SZ_FIELD_COUNT];

    for (int f = 0; f < SZ_FIELD_COUNT; f++) {
        scales[f] = sz_weights.field[f]
                    / (1 + profiler->lengths[f] / sz_weights.half_length[f]);
        profiler->lengths[f] = 0;
    }
    for (int i = 0; i < profiler->tallies->nelts; i++) {
        const tally *found = &APR_ARRAY_IDX(profiler->tallies, i, tally);
        sz_occurrence next = {found->term, {.tool = tool->id}};
        float frequency = 0;

        for (int f = 0; f < SZ_FIELD_COUNT; f++) {
            frequency += found->counts[f] * scales[f];
            next.posting.in_label |=
                f <= SZ_FIELD_SEARCH_TERMS && found->counts[f] > 0;
        }
        next.posting.weight =
            to_byte(frequency / (frequency + sz_weights.saturation));
        for (int s = 0; s < SZ_SHARE_COUNT; s++) {
            next.posting.shares[s] = to_byte(found->shares[s]);
        }
        sz_buf_add(out, (sz_str){(const char *)&next, sizeof(next)});
        found->term->slot = 0;
    }
    apr_array_clear(profiler->tallies);
}

sz_traits sz_profile(sz_profiler *profiler, const sz_tool *tool, sz_buf *out)
{
    sz_str lead = first_sentence(tool->description);
    reading summary =
        read_label(profiler, SZ_LABEL_SUMMARY,
                   *tool->summary ? sz_str_of(tool->summary) : lead);
    reading name = read_label(profiler, SZ_LABEL_NAME, sz_str_of(tool->name));
    route_shape route = read_route(profiler, tool->path);

    read_names(profiler, SZ_FIELD_SEARCH_TERMS, tool->search_terms);
    read_names(profiler, SZ_FIELD_TAGS, tool->tags);
    read_text(profiler, SZ_FIELD_LEAD, lead);
    read_text(profiler, SZ_FIELD_DESCRIPTION,
              sz_str_of(tool->description + lead.len));
    read_arguments(profiler, tool->arguments);
    read_names(profiler, SZ_FIELD_RESPONSE, tool->response_fields);
    write_postings(profiler, tool, out);

    sz_action action = action_of(tool, summary, name, route);
    sz_action second = summary.second_action && !tool->read_only
                           ? summary.second_action
                           : action;

    return (sz_traits){
        (tool->deprecated ? sz_weights.deprecated : 1)
            / (1 + sz_weights.per_segment * (float)route.segments),
        {action, second},
        summary.action || !name.action ? summary.lead : name.lead};
}
