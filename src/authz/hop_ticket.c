#include "authz/hop_ticket.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "apr_cstr.h"
#include "apr_strings.h"

#include "compose/headers.h"
#include "httpd/shared.h"

/* The header is this, a slot's number, a dot and its secret. */
#define TICKET_START "1; ticket="
#define SLOT_COUNT 8192
#define NAMES_SIZE 500

typedef struct {
    _Atomic apr_uint64_t secret; /* 0 unless the call is running */
    _Atomic pid_t holder;        /* 0 when the slot is free */
    char names[NAMES_SIZE];      /* the tool's, then former ones, as lines */
} slot;

static slot *slots;

bool sz_hop_tickets_prepare(void)
{
    slots = sz_shared_map_retained("sezzlee-hop-tickets",
                                   SLOT_COUNT * sizeof(slot));
    return slots != NULL;
}

static slot *take_slot(bool takes_from_dead)
{
    pid_t self = getpid();

    for (int i = 0; i < SLOT_COUNT; i++) {
        pid_t holder = slots[i].holder;

        if ((!holder || (takes_from_dead && sz_shared_has_died(holder)))
            && atomic_compare_exchange_strong(&slots[i].holder, &holder,
                                              self)) {
            slots[i].secret = 0;
            return &slots[i];
        }
    }
    return takes_from_dead ? NULL : take_slot(true);
}

static apr_status_t free_slot(void *taken)
{
    slot *own = taken;

    own->secret = 0;
    own->holder = 0;
    return APR_SUCCESS;
}

/* Where none can be had, the header gets one that is not good. */
static const char *make_ticket(const sz_tool *tool, apr_pool_t *pool)
{
    const char *names = tool->name;
    apr_uint64_t secret;

    for (apr_size_t i = 0; i < tool->former_names.count; i++) {
        names =
            apr_pstrcat(pool, names, "\n", tool->former_names.items[i], NULL);
    }
    if (strlen(names) >= NAMES_SIZE
        || apr_generate_random_bytes((unsigned char *)&secret, sizeof(secret))
               != APR_SUCCESS) {
        return TICKET_START;
    }

    slot *own = take_slot(false);

    if (!own) {
        return TICKET_START;
    }
    apr_pool_cleanup_register(pool, own, free_slot, apr_pool_cleanup_null);
    apr_cpystrn(own->names, names, NAMES_SIZE);
    own->secret = secret;
    return apr_psprintf(pool, TICKET_START "%d.%" APR_UINT64_T_HEX_FMT,
                        (int)(own - slots), secret);
}

void sz_hop_ticket_issue(request_rec *r, const sz_tool *tool)
{
    apr_table_setn(r->headers_in, SZ_HOP_HEADER, make_ticket(tool, r->pool));
}

static const char *ticket_of(const request_rec *r)
{
    const char *value = apr_table_get(r->headers_in, SZ_HOP_HEADER);

    return value && strncmp(value, TICKET_START, strlen(TICKET_START)) == 0
               ? value + strlen(TICKET_START)
               : NULL;
}

bool sz_hop_has_ticket(const request_rec *r)
{
    return ticket_of(r) != NULL;
}

const sz_tool *sz_hop_ticket_tool(request_rec *r)
{
    char *end;
    unsigned long number = strtoul(ticket_of(r), &end, 10);
    apr_uint64_t secret = *end == '.' ? strtoull(end + 1, NULL, 16) : 0;

    if (!slots || number >= SLOT_COUNT || !secret
        || slots[number].secret != secret) {
        return NULL;
    }

    slot *own = &slots[number];
    const apr_array_header_t *names = apr_cstr_split(
        apr_pstrndup(r->pool, own->names, NAMES_SIZE), "\n", false, r->pool);

    /* The call may have ended meanwhile, and the slot be another's. */
    if (sz_shared_has_died(own->holder) || own->secret != secret) {
        return NULL;
    }

    const char *const *items = (const char *const *)names->elts;
    sz_tool *tool = apr_pcalloc(r->pool, sizeof(*tool));

    tool->name = items[0];
    tool->former_names = (sz_names){items + 1, (apr_size_t)names->nelts - 1};
    return tool;
}
