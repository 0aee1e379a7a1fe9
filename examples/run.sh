#!/bin/sh
# What `make run` does: ingest the folder that is named, or else the drawings, and print what was found.
# It needs `emile` and `python` on the PATH, and exits as the ingest did.
set -eu

here=$(dirname "$0")
if [ -n "${1:-}" ]; then
    export EMILE_LIBRARY="${EMILE_LIBRARY:-emile-library}"
    set -- -- "$1"
else
    # The drawings never mix with your works, on disk or in Neo4j. Their titles would give the answers away.
    export EMILE_LIBRARY=emile-examples
    unset EMILE_NEO4J_URI
    set -- --pixels-only "$here/drawings.csv"
fi

# Status 1 says that some files were skipped. The rest went in.
status=0
emile ingest "$@" || status=$?
[ "$status" -le 1 ] || exit "$status"

printf '\nThe works in %s (at most 100):\n\n' "$EMILE_LIBRARY"
emile cypher "@$here/overview.cypher"

richest='MATCH (work:Artwork)-[claim:CLAIMS]->() WHERE claim.asserted
    RETURN work.id AS id, count(*) AS claims ORDER BY claims DESC, id LIMIT 1'
work=$(emile cypher --format json "$richest" | python -c 'import json, sys; print(*(r["id"] for r in json.load(sys.stdin)))')
if [ -n "$work" ]; then
    printf '\nThe work with the most claims, as `emile show` explains it:\n\n'
    emile show -- "$work"
    printf '\nGo on with: .venv/bin/emile serve --library %s\n' "$EMILE_LIBRARY"
fi
[ "$status" -eq 0 ] || echo "Not everything went in. The messages above the table say why." >&2
exit "$status"
