#include "document/overlay.h"

#include "base/ascii.h"
#include "base/utf8.h"
#include "document/jsonpath.h"
#include "document/source.h"

/* What an overlay may do, beside a step for each of its bytes and, for each
 * action, a step for each byte of the document. */
#define FREE_STEPS 4000000

typedef struct {
    sz_loader *loader;
    const char *origin;
    sz_draft *root;
    apr_uint64_t steps_left;
    apr_uint64_t added_bytes;
    sz_node *place; /* in the overlay, for messages */
    int mark;
    bool is_singular; /* the last query could select only one value */
    apr_pool_t *pool; /* of the action in hand */
} editor;

static void stop(const editor *in, const char *cause)
{
    sz_loader_stop(in->loader, "%s: %s: %s", in->origin,
                   sz_node_location(in->place), cause);
}

/* A misspelt member would leave undone what the overlay is there for. */
static void check_members(editor *in, sz_node *object, sz_names known)
{
    sz_nodes members = sz_node_members(object);

    in->place = object;
    for (apr_size_t i = 0; i < members.count; i++) {
        sz_str key = members.items[i].key;
        bool is_known = sz_ascii_starts(key, "x-");

        for (apr_size_t j = 0; j < known.count; j++) {
            is_known |= sz_str_is(key, known.items[j]);
        }
        if (!is_known) {
            in->place = &members.items[i];
            stop(in, "an overlay has no such member here");
        }
    }
}

/* The sz_draft * that a member of an action selects, each once. Empty only when
 * it has stopped the loader. */
static apr_array_header_t *select_by(editor *in, const sz_node *expression)
{
    apr_array_header_t *selected =
        apr_array_make(in->pool, 8, sizeof(sz_draft *));
    const char *text =
        sz_str_dup(in->pool, sz_str_trim(sz_node_str(expression)));
    const char *fault;
    const sz_jsonpath_term *query = sz_jsonpath_parse(text, &fault, in->pool);
    int kept = 0;

    if (query) {
        in->is_singular = query->is_singular;
        fault = sz_jsonpath_select(query, in->root, &in->steps_left, selected);
    }
    in->mark++;
    for (int i = 0; i < selected->nelts && !fault; i++) {
        sz_draft *draft = APR_ARRAY_IDX(selected, i, sz_draft *);

        if (draft->mark != in->mark) {
            draft->mark = in->mark;
            APR_ARRAY_IDX(selected, kept++, sz_draft *) = draft;
        }
    }
    selected->nelts = kept;
    if (fault) {
        stop(in, apr_psprintf(in->pool,
                              "%s is not JSONPath (RFC 9535) that "
                              "can be used: %s",
                              text, fault));
    }
    else if (!kept) {
        stop(in, apr_psprintf(in->pool, "%s matches nothing in the document",
                              text));
    }
    return selected;
}

/* Objects are merged, arrays are joined, and any other value is replaced. */
static void merge(editor *in, sz_draft *target, sz_json update)
{
    sz_json_iter children = sz_json_children(update);
    bool is_container = target->json.type & SZ_JSON_CONTAINER;
    sz_json key;
    sz_json value;

    /* The specification's own example has an empty "components:". */
    if (is_container && update.type == SZ_JSON_NULL) {
        return;
    }
    if (!is_container
        && (target->json.type == SZ_JSON_NULL
            || !(update.type & SZ_JSON_CONTAINER))) {
        target->json = update;
        return;
    }
    if (target->json.type != update.type) {
        stop(in,
             apr_psprintf(in->pool,
                          "\"%s\" is of type %s in the document and %s in the "
                          "update; remove it first",
                          sz_utf8_excerpt(in->pool, target->key),
                          sz_json_type_name(target->json.type),
                          sz_json_type_name(update.type)));
        return;
    }
    while (sz_json_next(&children, &key, &value)) {
        sz_draft *member = sz_draft_find(target, sz_json_string(in->pool, key));

        if (member) {
            merge(in, member, value);
        }
        else {
            sz_draft_add(target, key, value);
        }
    }
}

static void update_target(editor *in, sz_draft *target, sz_json update)
{
    in->added_bytes += update.text.len + sizeof(sz_draft);
    if (in->added_bytes > SZ_LARGEST_DOCUMENT
        || target->depth > SZ_JSON_MAX_DEPTH) {
        stop(in, "the document grows too large or too deep");
    }
    else if (target->json.type == SZ_JSON_ARRAY
             && update.type != SZ_JSON_ARRAY) {
        sz_draft_add(target, (sz_json){0}, update);
    }
    else {
        merge(in, target, update);
    }
}

static sz_json write_out(editor *in, sz_draft *draft)
{
    apr_pool_t *pool = in->loader->scratch_pool;
    sz_buf *text = sz_buf_make(pool, draft->json.text.len);
    sz_json_error error;

    sz_draft_write(text, draft);

    sz_json json = sz_json_parse(pool, sz_buf_str(text), &error);
    if (!json.type) {
        stop(in, error.cause);
    }
    return json;
}

/* Absent for an action that has neither `update` nor `copy`. */
static sz_json update_of(editor *in, sz_node *action)
{
    const sz_node *update = sz_node_get(action, "update");
    const sz_node *copy = sz_node_get(action, "copy");

    if (!copy) {
        return update ? update->json : (sz_json){0};
    }
    const apr_array_header_t *sources = select_by(in, copy);

    if (update || sources->nelts != 1) {
        stop(in, "copy must select one value, and stand without update");
        return (sz_json){0};
    }
    return write_out(in, APR_ARRAY_IDX(sources, 0, sz_draft *));
}

/* A target such as $.paths.*.delete cannot see the operations of a path item
 * that is a $ref, and would leave them as tools. */
static void check_reach(editor *in, const apr_array_header_t *removed)
{
    sz_draft *paths = sz_draft_find(in->root, sz_str_of("paths"));
    bool removes_operations = false;

    for (int i = 0; paths && i < removed->nelts; i++) {
        const sz_draft *item = APR_ARRAY_IDX(removed, i, sz_draft *)->parent;

        removes_operations |= item && item->parent == paths;
    }

    sz_drafts items =
        removes_operations ? sz_draft_children(paths) : (sz_drafts){0};
    for (apr_size_t i = 0; i < items.count; i++) {
        if (sz_draft_find(items.items[i], sz_str_of("$ref"))) {
            stop(in, apr_psprintf(
                         in->pool,
                         "the target cannot see the operations of %s, which is "
                         "a $ref; name each path, or use SezzleeExclude",
                         sz_utf8_excerpt(in->pool, items.items[i]->key)));
            return;
        }
    }
}

static void apply_action(editor *in, sz_node *action)
{
    static const char *const known[] = {"target", "description", "update",
                                        "copy", "remove"};
    const sz_node *target = sz_node_get(action, "target");
    const sz_node *remove = sz_node_get(action, "remove");

    check_members(in, action, (sz_names){known, SZ_COUNT_OF(known)});
    if (!sz_node_is(target, SZ_JSON_STRING)) {
        stop(in, "an action needs a target, which is a string");
    }
    if (remove && !sz_node_is_flag(remove)) {
        stop(in, "remove must be true or false");
    }
    bool is_removal = sz_node_flag(remove, false);
    sz_json update = is_removal ? (sz_json){0} : update_of(in, action);
    const apr_array_header_t *targets = select_by(in, target);

    if (is_removal && !in->is_singular) {
        check_reach(in, targets);
    }
    for (int i = 0; i < targets->nelts && !in->loader->error; i++) {
        sz_draft *draft = APR_ARRAY_IDX(targets, i, sz_draft *);

        if (is_removal && !draft->parent) {
            stop(in, "the whole document cannot be removed");
        }
        else if (is_removal) {
            sz_draft_remove(draft);
        }
        else if (update.type) {
            update_target(in, draft, update);
        }
    }
}

static sz_nodes actions_of(editor *in, sz_node *overlay)
{
    static const char *const known[] = {"overlay", "info", "extends",
                                        "actions"};
    static const char *const versions[] = {"1.0", "1.0.*", "1.1", "1.1.*"};
    sz_nodes actions = sz_node_items(sz_node_get(overlay, "actions"));

    if (!SZ_ASCII_IS_AMONG(sz_node_str(sz_node_get(overlay, "overlay")),
                           versions)) {
        stop(in, "not an OpenAPI Overlay: it needs \"overlay\" with a version "
                 "of 1.0 or 1.1");
    }
    check_members(in, overlay, (sz_names){known, SZ_COUNT_OF(known)});
    if (!actions.count) {
        stop(in, "an overlay needs a list of actions");
    }
    return actions;
}

sz_json sz_overlay_apply(sz_loader *loader, const char *origin,
                         sz_json document, sz_node *overlay)
{
    apr_pool_t *pool;

    apr_pool_create(&pool, loader->scratch_pool);
    editor in = {.loader = loader,
                 .origin = origin,
                 .root = sz_draft_make(document, pool),
                 .steps_left = FREE_STEPS + overlay->json.text.len,
                 .added_bytes = document.text.len,
                 .place = overlay};
    sz_nodes actions = actions_of(&in, overlay);

    apr_pool_create(&in.pool, pool);
    for (apr_size_t i = 0; i < actions.count && !loader->error; i++) {
        apr_pool_clear(in.pool);
        in.steps_left += document.text.len;
        apply_action(&in, &actions.items[i]);
    }
    /* Such as two lists of actions, of which only one would count. */
    if (overlay->tree->duplicates->nelts) {
        in.place = APR_ARRAY_IDX(overlay->tree->duplicates, 0, sz_node *);
        stop(&in, "written twice");
    }
    sz_json json = loader->error ? (sz_json){0} : write_out(&in, in.root);
    apr_pool_destroy(pool);
    return json;
}
