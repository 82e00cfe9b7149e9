#include "visibility/decide/premerge.h"

typedef struct {
    sz_merged_config config;
    apr_uint64_t digest;
} variant;

typedef struct {
    sz_premerged *premerged;
    apr_pool_t *pool;
    apr_pool_t *scratch_pool;
    apr_hash_t *known_cases;    /* by a digest */
    apr_hash_t *compat_indexes; /* likewise */

    /* Of the access check in hand. */
    variant *variants;
    int count;
} merging;

static bool has_variant(const merging *in, apr_uint64_t digest)
{
    for (int i = 0; i < in->count; i++) {
        if (in->variants[i].digest == digest) {
            return true;
        }
    }
    return false;
}

/* Returns false when there is no room for it. */
static bool keep_if_new(merging *in, const sz_merged_config *config)
{
    apr_uint64_t digest = sz_merged_config_digest(config);

    if (has_variant(in, digest)) {
        return true;
    }
    if (in->count == SZ_MAX_MERGED_CONFIGS) {
        return false;
    }
    in->variants[in->count++] = (variant){*config, digest};
    return true;
}

/* Adds `section` to every variant, or ends their group if it is NULL. */
static void change_all(merging *in, const sz_section *section)
{
    int count = in->count;

    in->count = 0;
    for (int i = 0; i < count; i++) {
        sz_merged_config config = in->variants[i].config;

        if (section) {
            sz_merged_config_add(&config, section, in->pool);
        }
        else {
            sz_merged_config_end_group(&config, in->pool);
        }
        keep_if_new(in, &config);
    }
}

/* Each of the first `count` variants gets a twin to which `section` applies. */
static bool split(merging *in, int count, const sz_section *section)
{
    for (int i = 0; i < count; i++) {
        sz_merged_config config = in->variants[i].config;

        sz_merged_config_add(&config, section, in->pool);
        if (!keep_if_new(in, &config)) {
            return false;
        }
    }
    return true;
}

static bool says_the_same(const sz_section *one, const sz_section *other)
{
    return one->access.text && one->access.text == other->access.text
           && one->access.flags == other->access.flags && !one->ifs
           && !other->ifs;
}

/* Returns false when there are too many variants. */
static bool take_steps(merging *in, const sz_access_check *check,
                       sz_cases *cases)
{
    const sz_section *last_split = NULL; /* if that was the step before */
    int split_count = 0;

    for (int i = 0; i < check->step_count; i++) {
        const sz_step *step = &check->steps[i];

        if (step->flags & SZ_STEP_STARTS_GROUP) {
            change_all(in, NULL);
            last_split = NULL;
        }
        if (!(step->flags & SZ_STEP_MAYBE)) {
            change_all(in, step->section);
            last_split = NULL;
            continue;
        }
        if (last_split && says_the_same(step->section, last_split)) {
            continue;
        }
        /* Twins that differ only by what this section replaces would have the
         * same twin. Leaving them out keeps a run of such sections linear. */
        if (!last_split || !sz_section_replaces(step->section, last_split)) {
            split_count = in->count;
        }
        if (!split(in, split_count, step->section)) {
            return false;
        }
        cases->partial = last_split = step->section;
    }
    change_all(in, NULL);
    return true;
}

/* All that a decision reads of a check, beside its sections. Only SetEnvIf
 * reads its sample path, and such a check has its own `changed_headers`. */
static apr_uint64_t digest_context(const sz_access_check *check)
{
    apr_uint64_t digest = sz_mix(0, (unsigned)check->method_number);

    digest = sz_mix(digest, (unsigned)check->edits_authorization);
    digest = sz_mix(digest, (unsigned)check->is_subrequest);
    digest = sz_mix_address(digest, check->changed_headers);
    for (int i = 0; i < check->bind_count; i++) {
        digest = sz_mix_address(digest, check->binds[i].written);
        digest = sz_mix_address(digest, check->binds[i].bound);
    }
    return digest;
}

static int index_compat(merging *in, const sz_section *compat, int method)
{
    if (!compat || (compat->access.flags & SZ_ACCESS_COMPAT_READS_ENV)) {
        return -1;
    }

    apr_uint64_t key = sz_mix_address(sz_mix(0, (unsigned)method), compat);
    int *index = apr_hash_get(in->compat_indexes, &key, sizeof(key));

    if (!index) {
        index = apr_palloc(in->scratch_pool, sizeof(*index));
        *index = in->premerged->compat_count++;
        apr_hash_set(in->compat_indexes,
                     apr_pmemdup(in->scratch_pool, &key, sizeof(key)),
                     sizeof(key), index);
    }
    return *index;
}

static const unsigned char *find_first_alike(const merging *in)
{
    unsigned char *first = apr_palloc(in->pool, (apr_size_t)in->count);
    apr_uint64_t digests[SZ_MAX_MERGED_CONFIGS];

    for (int i = 0; i < in->count; i++) {
        sz_merged_config rest = in->variants[i].config;

        rest.compat = NULL;
        digests[i] = sz_merged_config_digest(&rest);
        first[i] = 0;
        while (digests[first[i]] != digests[i]) {
            first[i]++;
        }
    }
    return first;
}

static const sz_case *case_of(merging *in, const variant *found,
                              apr_uint64_t context, int method)
{
    apr_uint64_t key = sz_mix(context, found->digest);
    sz_case *known = apr_hash_get(in->known_cases, &key, sizeof(key));

    if (!known) {
        known = apr_palloc(in->pool, sizeof(*known));
        *known = (sz_case){found->config, -1,
                           index_compat(in, found->config.compat, method)};
        apr_hash_set(in->known_cases,
                     apr_pmemdup(in->scratch_pool, &key, sizeof(key)),
                     sizeof(key), known);
    }
    else if (known->index < 0) {
        known->index = in->premerged->shared_count++;
    }
    return known;
}

/* `check` is also the key, and so must stay where it is. */
static void merge_check(merging *in, const sz_access_check *const *check)
{
    if (sz_premerged_cases(in->premerged, *check)) {
        return;
    }

    sz_cases *cases = apr_pcalloc(in->pool, sizeof(*cases));

    apr_hash_set(in->premerged->cases, check, sizeof(void *), cases);
    in->count = 0;
    keep_if_new(in, &(sz_merged_config){0});
    if (!take_steps(in, *check, cases)) {
        return;
    }

    const sz_case **items =
        apr_palloc(in->pool, (apr_size_t)in->count * sizeof(void *));
    apr_uint64_t context = digest_context(*check);

    for (int i = 0; i < in->count; i++) {
        items[i] =
            case_of(in, &in->variants[i], context, (*check)->method_number);
    }
    cases->items = items;
    cases->first_alike = find_first_alike(in);
    cases->count = in->count;
    if (in->count == 1) {
        cases->partial = NULL;
    }
}

static void merge_gate(merging *in, const sz_gate *gate)
{
    for (int i = 0; i < gate->branch_count + gate->odd_count; i++) {
        const sz_branch *branch = gate->branches[i];

        for (int j = 0; j < branch->check_count; j++) {
            merge_check(in, &branch->checks[j]);
        }
    }
}

const sz_premerged *sz_premerge(const sz_gates *gates, apr_pool_t *pool)
{
    merging in = {.premerged = apr_palloc(pool, sizeof(sz_premerged)),
                  .pool = pool};

    *in.premerged =
        (sz_premerged){.gates = gates, .cases = apr_hash_make(pool)};
    apr_pool_create(&in.scratch_pool, pool);
    in.known_cases = apr_hash_make(in.scratch_pool);
    in.compat_indexes = apr_hash_make(in.scratch_pool);
    in.variants =
        apr_palloc(in.scratch_pool, SZ_MAX_MERGED_CONFIGS * sizeof(variant));
    merge_check(&in, &gates->own_check);
    for (apr_size_t i = 0; i < gates->count; i++) {
        merge_gate(&in, &gates->items[i]);
    }
    apr_pool_destroy(in.scratch_pool);
    return in.premerged;
}

const sz_cases *sz_premerged_cases(const sz_premerged *premerged,
                                   const sz_access_check *check)
{
    return apr_hash_get(premerged->cases, &check, sizeof(void *));
}
