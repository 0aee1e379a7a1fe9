# Neo4j Community on loopback, with its browser at http://localhost:7474:
#   EMILE_NEO4J_PASSWORD=... docker compose -f deploy/compose.yaml up
name: emile
services:
  neo4j:
    image: neo4j:5.26-community
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${EMILE_NEO4J_PASSWORD:?set it to a password of at least 8 characters, without a slash}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_server_memory_heap_max__size: 2G
      NEO4J_server_memory_pagecache_size: 1G
      NEO4J_db_memory_transaction_max: 1G
    volumes:
      - data:/data
volumes:
  data:
