#include "search/profile.h"

#include <math.h>

#include "apr_cstr.h"
#include "apr_lib.h"

#include "base/ascii.h"
#include "base/percent.h"
#include "describe/prose.h"
#include "search/details.h"
#include "search/phrase.h"
#include "search/weights.h"

#define MAX_INITIALS 4
#define LAST_SURE_VERB 2 /* its place in a label */

/* What the current tool says with one term. */
typedef struct {
    sz_term *term;
    float counts[SZ_FIELD_COUNT];
    float shares[SZ_SHARE_COUNT];
} tally;

/* What a detail adds to any tool that has it. */
typedef struct {
    apr_array_header_t *terms; /* of sz_term *, as often as each counts */
    float length;
} known_detail;

struct sz_profiler {
    sz_terms *terms;
    apr_pool_t *pool;
    apr_hash_t *details[SZ_FIELD_COUNT]; /* of known_detail, by its text */
    known_detail *new_detail;            /* while one is being read */
    apr_pool_t *tool_pool;               /* cleared for each tool */
    apr_array_header_t *tallies; /* a term's slot is its place here, from 1 */
    float lengths[SZ_FIELD_COUNT];
    sz_phrase label;
    float shares[SZ_PHRASE_MAX_WORDS]; /* by token of the label */
};

sz_profiler *sz_profiler_make(sz_terms *terms, apr_pool_t *pool)
{
    sz_profiler *profiler = apr_pcalloc(pool, sizeof(*profiler));

    profiler->terms = terms;
    profiler->pool = pool;
    for (int field = 0; field < SZ_FIELD_COUNT; field++) {
        profiler->details[field] = apr_hash_make(pool);
    }
    apr_pool_create(&profiler->tool_pool, pool);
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

    if (profiler->new_detail) {
        APR_ARRAY_PUSH(profiler->new_detail->terms, sz_term *) = term;
    }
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

/* An address says nothing about the tool. */
static bool read_token(sz_token *token, sz_word_reader *reader)
{
    if (reader->end - reader->at > 3 && !memcmp(reader->at, "://", 3)) {
        while (reader->at != reader->end && !strchr(" \n)", *reader->at)) {
            reader->at++;
        }
    }
    return sz_token_read(token, reader);
}

static sz_str plain(const sz_profiler *profiler, sz_str text)
{
    sz_buf *out = sz_buf_make(profiler->tool_pool, text.len);

    sz_prose_write_plain(out, text);
    return sz_buf_str(out);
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
        /* The pairs in the lightest fields would be many, and tell little. */
        bool is_paired = token->word.is_syllable || field <= SZ_FIELD_ARGUMENTS;

        if (n && token->word.is_glued && is_paired) {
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

static void read_new_detail(sz_profiler *profiler, sz_field field, sz_str text)
{
    apr_pool_t *pool = profiler->pool;
    known_detail *detail = apr_palloc(pool, sizeof(*detail));
    float length_before = profiler->lengths[field];

    detail->terms = apr_array_make(pool, 4, sizeof(sz_term *));
    profiler->new_detail = detail;
    read_text(profiler, field,
              field == SZ_FIELD_ARGUMENT_TEXT ? plain(profiler, text) : text);
    profiler->new_detail = NULL;
    detail->length = profiler->lengths[field] - length_before;
    apr_hash_set(profiler->details[field], sz_str_dup(pool, text),
                 (apr_ssize_t)text.len, detail);
}

/* Tools share their schemas, so most details have been read before. */
static void read_detail(void *baton, sz_field field, sz_str text)
{
    sz_profiler *profiler = baton;
    const known_detail *detail =
        apr_hash_get(profiler->details[field], text.ptr, (apr_ssize_t)text.len);

    if (!detail) {
        read_new_detail(profiler, field, text);
        return;
    }
    for (int i = 0; i < detail->terms->nelts; i++) {
        count_term(profiler, APR_ARRAY_IDX(detail->terms, i, sz_term *), field);
    }
    profiler->lengths[field] += detail->length;
}

static void count_api_word(sz_profiler *profiler, const sz_word *word)
{
    count_term(profiler,
               sz_terms_add(profiler->terms, SZ_TERM_API, sz_word_str(word)),
               SZ_FIELD_TAGS);
}

/* "JupyterHub" is also known as one word. */
static void read_api_name(sz_profiler *profiler, sz_str text)
{
    sz_word_reader reader = sz_words_of(text);
    sz_word last = {.len = 0};
    sz_token token;

    for (; sz_token_read(&token, &reader); last = token.word) {
        sz_word pair = sz_word_join(&last, &token.word);
        unsigned roles = add_word(profiler, &token)->roles;

        if (!(roles & (SZ_ROLE_STOP | SZ_ROLE_VAGUE | SZ_ROLE_GENERIC))
            && !sz_word_is_number(&token.word)) {
            count_api_word(profiler, &token.word);
        }
        if (last.len && token.word.is_glued) {
            count_api_word(profiler, &pair);
        }
    }
}

/* Returns the tool's name without that of its API. */
static const char *read_api(sz_profiler *profiler, const sz_tool *tool)
{
    const char *name = tool->api->name ? tool->api->name : "";
    apr_size_t base_len = strlen(tool->path) - strlen(tool->own_path);

    read_api_name(profiler, sz_str_of(name));
    read_api_name(profiler, sz_str_of(tool->api->title));
    read_api_name(profiler, (sz_str){tool->path, base_len});
    return sz_ascii_starts(sz_str_of(tool->name), name)
               ? tool->name + strlen(name)
               : tool->name;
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
    bool is_late; /* its verb is deep in a sentence, and may be a noun there */
} reading;

static reading read_label(sz_profiler *profiler, sz_label which, sz_str text)
{
    sz_phrase *label = &profiler->label;

    label->count = 0;
    extend_label(profiler, text);
    sz_phrase_parse(label, false);

    const sz_token *lead = label->lead;
    reading found = {lead ? lead->term : NULL, label->action, SZ_ACTION_NONE,
                     label->is_plural,
                     lead && lead - label->tokens > LAST_SURE_VERB};

    if (lead && lead->is_verb && lead + 2 < label->tokens + label->count
        && sz_token_is(lead + 1, "or") && lead[2].action) {
        found.second_action = lead[2].action;
        label->tokens[lead + 2 - label->tokens].is_verb = true;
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
    const sz_term *first_noun;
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
    const char *path = sz_percent_decode(encoded, profiler->tool_pool);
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
        if (noun && !head) {
            shape.first_noun = noun->term;
        }
        head = noun ? noun : head;
        path += len ? len : 1;
    }
    if (head) {
        head->is_head = true;
        shape.is_plural = head->is_plural;
    }
    count_label(profiler, SZ_LABEL_ROUTE);
    return shape;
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

/* "Search users" at GET /users is also how they are listed, but not at
 * /search/users. */
static sz_action second_action_of(const sz_tool *tool, sz_action first,
                                  reading summary, route_shape route)
{
    if (!tool->read_only) {
        return summary.second_action ? summary.second_action : first;
    }
    return first == SZ_ACTION_SEARCH && route.is_plural
                   && route.first_noun->action != SZ_ACTION_SEARCH
               ? SZ_ACTION_LIST
               : first;
}

/* A POST that is to "get" something, such as a token, often makes it. */
static sz_safety safety_of(const sz_tool *tool, const sz_traits *traits,
                           reading summary)
{
    sz_action action = traits->actions[0];
    sz_action said = traits->verb ? traits->verb->action : SZ_ACTION_NONE;

    if (tool->read_only) {
        return SZ_ONLY_READS;
    }
    if (strcmp(tool->method, "POST") != 0) {
        return SZ_WRITES;
    }
    if ((said == SZ_ACTION_LIST || said == SZ_ACTION_SEARCH)
        && !summary.is_late) {
        return SZ_SAYS_IT_READS;
    }
    bool is_unsaid = action == SZ_ACTION_OTHER && said != SZ_ACTION_OTHER;

    return sz_action_reads(action) || is_unsaid ? SZ_MAY_WRITE : SZ_WRITES;
}

static unsigned char to_byte(float part)
{
    return (unsigned char)ceilf(fminf(part, 1) * SZ_WHOLE);
}

/* BM25F, less the term's rarity. */
static float weight_of(const sz_profiler *profiler, const tally *found,
                       sz_query_style style)
{
    float frequency = 0;

    for (int f = 0; f < SZ_FIELD_COUNT; f++) {
        if (found->counts[f] > 0) {
            frequency +=
                found->counts[f] * sz_weights.field[style][f]
                / (1 + profiler->lengths[f] / sz_weights.half_length[f]);
        }
    }
    return frequency / (frequency + sz_weights.saturation);
}

static void write_postings(sz_profiler *profiler, const sz_tool *tool,
                           sz_buf *out)
{
    for (int i = 0; i < profiler->tallies->nelts; i++) {
        const tally *found = &APR_ARRAY_IDX(profiler->tallies, i, tally);
        sz_occurrence next = {found->term, {.tool = tool->id}};

        for (int f = 0; f <= SZ_FIELD_SEARCH_TERMS; f++) {
            next.posting.in_label |= found->counts[f] > 0;
        }
        for (int style = 0; style < SZ_QUERY_STYLE_COUNT; style++) {
            next.posting.weights[style] =
                to_byte(weight_of(profiler, found, style));
        }
        for (int s = 0; s < SZ_SHARE_COUNT; s++) {
            next.posting.shares[s] = to_byte(found->shares[s]);
        }
        sz_buf_add(out, (sz_str){(const char *)&next, sizeof(next)});
        found->term->slot = 0;
    }
    apr_array_clear(profiler->tallies);
    memset(profiler->lengths, 0, sizeof(profiler->lengths));
}

sz_traits sz_profile(sz_profiler *profiler, const sz_tool *tool, sz_buf *out)
{
    apr_pool_clear(profiler->tool_pool);

    sz_str description = plain(profiler, sz_str_of(tool->description));
    sz_str lead = sz_prose_first_sentence(description);
    reading summary = read_label(
        profiler, SZ_LABEL_SUMMARY,
        *tool->summary ? plain(profiler, sz_str_of(tool->summary)) : lead);
    reading name = read_label(profiler, SZ_LABEL_NAME,
                              sz_str_of(read_api(profiler, tool)));
    route_shape route = read_route(profiler, tool->own_path);

    read_names(profiler, SZ_FIELD_SEARCH_TERMS, tool->search_terms);
    read_names(profiler, SZ_FIELD_TAGS, tool->tags);
    read_text(profiler, SZ_FIELD_LEAD, lead);
    read_text(profiler, SZ_FIELD_DESCRIPTION,
              sz_str_after(description, lead.len));
    sz_details_visit(tool, read_detail, profiler, profiler->tool_pool);
    write_postings(profiler, tool, out);

    sz_action action = action_of(tool, summary, name, route);
    sz_traits traits = {
        .prior = (tool->deprecated ? sz_weights.deprecated : 1)
                 / (1 + sz_weights.per_segment * (float)route.segments),
        .actions = {action, second_action_of(tool, action, summary, route)},
        .owner = route.first_noun,
        .verb = summary.action || !name.action ? summary.lead : name.lead,
    };

    traits.safety = safety_of(tool, &traits, summary);
    if (!tool->read_only && sz_action_reads(action)) {
        traits.prior *= sz_weights.reading_post;
    }
    return traits;
}
