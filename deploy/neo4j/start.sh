#!/bin/sh
# Runs Neo4j Community on loopback until it is interrupted. Needs Java 17 or 21 (a JDK) and Maven.
# docs/neo4j.md lists the variables.
set -eu

password=${EMILE_NEO4J_PASSWORD:-}
if [ "${#password}" -lt 8 ]; then
    echo "Set EMILE_NEO4J_PASSWORD to a password of at least 8 characters for the user neo4j." >&2
    exit 2
fi
for program in java mvn; do
    if ! command -v "$program" >/dev/null; then
        echo "Cannot start Neo4j: $program is not installed. It needs a JDK, version 17 or 21, and Maven." >&2
        exit 2
    fi
done

here=$(dirname "$0")
cache=${EMILE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/emile}/neo4j
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)
jars=$cache/jars-$(cksum <"$here/pom.xml" | cut -d ' ' -f 1)
if [ ! -e "$jars/complete" ]; then
    echo "Fetching Neo4j from Maven Central into $jars" >&2
    mvn --batch-mode --quiet --strict-checksums --file "$here/pom.xml" dependency:copy-dependencies \
        -DincludeScope=runtime -DoutputDirectory="$jars" >&2
    touch "$jars/complete"
fi

exec java "-Xmx${EMILE_NEO4J_HEAP:-2g}" -XX:+UseParallelGC -Dfile.encoding=UTF-8 \
    --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED \
    --add-opens=java.base/sun.nio.ch=ALL-UNNAMED --class-path "$jars/*" \
    "$here/Launcher.java" "${EMILE_NEO4J_HOME:-$cache/home}" "${EMILE_NEO4J_PORT:-7687}"
