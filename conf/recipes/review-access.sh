#!/bin/sh
# Fails when a change of the configuration changes what any SezzleePersona may
# use, and shows the lines that changed. It needs no running server.
#
#   review-access.sh access.tsv apachectl              compare
#   review-access.sh --accept access.tsv apachectl     record the new state
#
# Keep access.tsv in version control, where reviewers see it change. What
# follows it is the command that runs httpd, with any options.
set -eu

accept=false
if [ "${1-}" = --accept ]; then
    accept=true
    shift
fi
if [ $# -lt 2 ]; then
    echo "usage: $0 [--accept] FILE HTTPD-COMMAND..." >&2
    exit 2
fi
reviewed=$1
shift

now=$("$@" -t -D DUMP_SEZZLEE_ACCESS)
if [ -z "$now" ]; then
    echo "$0: no endpoint has a SezzleePersona" >&2
    exit 2
fi
if $accept; then
    printf '%s\n' "$now" >"$reviewed"
else
    printf '%s\n' "$now" | diff -U0 -- "$reviewed" -
fi
