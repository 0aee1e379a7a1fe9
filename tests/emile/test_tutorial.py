import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    page = ROOT / "docs" / "tutorial.md"
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", "".join(blocks(page, "sh"))],
        cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=False,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    assert "No rows" not in done.stderr
    for shown in blocks(page, "text"):
        assert re.search(re.sub(r"\d+%", ".+%", re.escape(shown.strip())), done.stdout), shown
    for name in ("lesson.html", "guesses.csv", "works.csv", "works.json"):
        assert "drawing-" in (tmp_path / name).read_text("utf-8"), name


def test_every_command_and_option_in_the_manual_exists():
    from typer.main import get_command

    from emile.cli import app

    wrong = []
    for page in PAGES:
        for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
            if not (found := re.search(r"(?:^|/)emile (.*)", re.sub(r"'[^']*'?|\"[^\"]*\"|[|#].*", "", line))):
                continue
            command, words = get_command(app), found[1].split()
            while hasattr(command, "commands") and words:
                command = command.commands.get(words.pop(0))
            known = {name for parameter in getattr(command, "params", ()) for name in parameter.opts}
            if command is None or any(word.startswith("--") and word not in known for word in words):
                wrong.append(f"{page.name}: {line}")
    assert wrong == []


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []
