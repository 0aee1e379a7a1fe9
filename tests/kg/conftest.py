import os
import secrets
import shutil
import socket
import subprocess
import threading
from collections import Counter
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.synthetic import fill
from emile.kg import artworks, pictures
from emile.kg.cypher_index import CypherIndex
from emile.kg.graph import TABLES, knowledge_rows, owned_rows
from emile.kg.neo4j import Neo4j
from emile.kg.postings import postings
from emile.kg.store import Store

START_NEO4J = Path(__file__).resolve().parents[2] / "deploy" / "neo4j" / "start.sh"


class Graphs:
    """Edits a library, and compares a property graph with it."""

    @staticmethod
    def edit(store, knowledge, edit, number):
        """Only "add" and "decide" score the work again, so the rest leave its claims due."""
        id_, other = f"work-{number:06}", f"work-{number + 1:06}"
        entry, views = artworks.get_entry(store, id_), artworks.get_views(store, id_)
        if edit == "add":
            fill(store, knowledge, 1, first=number + 100 if entry else number)
            return
        with store.writing():
            if edit == "remove" and entry:
                artworks.remove(store, [id_])
            elif edit == "retitle" and entry:
                title = f'"Née" \\N, {store.change}\n\'}}) 聖母 🕊'
                artworks.put_entry(store, entry._replace(artwork=replace(entry.artwork, title=title, artist="")))
            elif edit == "reread" and views:
                kept = pictures.get_observations(store, views[0].picture)[::2]
                pictures.put_observations(store, views[0].picture, kept, knowledge.version)
                # The artworks that hold the picture count as unchanged.
                store.sql.execute("UPDATE artwork SET knowledge = ? WHERE id = ?", (knowledge.version, id_))
            elif edit in {"share", "unshare"} and entry:
                now = views + artworks.get_views(store, other) if edit == "share" else views[1:]
                artworks.put_views(store, id_, list({view.picture: view for view in now}.values()))
                pictures.drop_unused(store, [view.picture for view in views])
            elif edit == "decide" and entry:
                claims = artworks.get_claims(store, id_)
                store.insert("decision", [(None, id_, claims[0].concept, False, "someone", "2025-01-01", "", None)])
                artworks.put_claims(store, {id_: claims[1:]}, knowledge.version)

    @staticmethod
    def wanted(store, knowledge):
        rows = knowledge_rows(knowledge, postings(store).rarity)
        for table in TABLES:
            if table.sql:
                rows[table.name] = owned_rows(store, knowledge, table, store.column(f"SELECT id FROM {table.owner}"))
        return Counter((name, *row) for name, its in rows.items() for row in its)

    @staticmethod
    def held(engine, backwards=False):
        """Ladybug keeps each edge twice, once for each direction. `backwards` reads the second copy."""
        rows = Counter()
        for table in TABLES:
            cells = [f"x.`{name}`" for name in table.properties]
            match = f"MATCH (x:{table.name})"
            if table.ends:
                a, b = (f"({name}:{end})" for name, end in zip("ab", table.ends, strict=True))
                match = f"MATCH {a}-[x:{table.name}]->{b}" + (" HINT (b JOIN x) JOIN a" if backwards else "")
                cells = ["a.id", "b.id", *cells]
            found = engine.run(f"{match} RETURN {', '.join(cells)}").astype(object)
            rows.update((table.name, *row) for row in found.where(pd.notna(found), None).to_numpy().tolist())
        return rows


@pytest.fixture(scope="session")
def graphs():
    return Graphs


@pytest.fixture(scope="session")
def indexed_folder(synthetic_folder, knowledge, tmp_path_factory):
    """The 60 made-up works with their Cypher index. Copy it before changing it."""
    with closing(Store(shutil.copytree(synthetic_folder, tmp_path_factory.mktemp("indexed") / "library"))) as store:
        CypherIndex(store).path(knowledge)
    return store.folder


@pytest.fixture
def listener():
    """A web server on loopback that no query should reach. `listener.paths` lists what it was asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_error(404)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = paths, f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def neo4j_login(tmp_path_factory):
    """The address and password of a real server, started as `make neo4j` starts it."""
    if missing := [program for program in ("java", "mvn") if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"a Neo4j server needs {' and '.join(missing)}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    password = secrets.token_hex(12)
    settings = {"PASSWORD": password, "PORT": port, "HEAP": "768m", "HOME": tmp_path_factory.mktemp("neo4j")}
    environment = os.environ | {f"EMILE_NEO4J_{name}": str(value) for name, value in settings.items()}
    environment["JDK_JAVA_OPTIONS"] = "-XX:TieredStopAtLevel=1"  # the full compiler never pays off in so short a run
    with subprocess.Popen(
        ["sh", START_NEO4J], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            said = []
            while "Neo4j is ready" not in (line := server.stdout.readline()):
                assert line, f"Neo4j did not start:\n{''.join(said)}"
                said.append(line)
            yield f"bolt://127.0.0.1:{port}", password
        finally:
            server.kill()


@pytest.fixture(scope="session")
def neo4j_server(neo4j_login):
    """Shared, so sync it with `replace=True` before use."""
    with closing(Neo4j(*neo4j_login)) as server:
        yield server
