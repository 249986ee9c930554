import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from scorecard import InputError
from scorecard.files import replacing, write_file, write_folder


def test_a_failure_part_way_leaves_the_earlier_files_whole(tmp_path):
    write_folder(tmp_path, {"a": "old", "b": "old"})
    with pytest.raises(TypeError):
        write_folder(tmp_path, {"a": "new", "b": None})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old", "b": "old"}


def test_an_interrupted_stream_leaves_the_earlier_file_whole(tmp_path):
    write_file(tmp_path / "a", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_input_is_never_overwritten_under_any_name(tmp_path):
    write_file(tmp_path / "loans.csv", "loans")
    (tmp_path / "link.csv").symlink_to(tmp_path / "loans.csv")
    with pytest.raises(InputError, match="overwrite an input"):
        write_file(tmp_path / "loans.csv", "scores", inputs=[tmp_path / "link.csv"])
    assert (tmp_path / "loans.csv").read_text() == "loans"


def test_a_file_in_place_of_the_folder_is_a_clear_error(tmp_path):
    write_file(tmp_path / "out", "mine")
    with pytest.raises(InputError, match="Cannot write"):
        write_folder(tmp_path / "out", {"a": "new"})


def test_a_private_file_stays_private_when_replaced(tmp_path):
    write_file(tmp_path / "a", "old")
    (tmp_path / "a").chmod(0o600)
    mode = (tmp_path / "a").stat().st_mode
    write_file(tmp_path / "a", "new")
    assert ((tmp_path / "a").read_text(), (tmp_path / "a").stat().st_mode) == ("new", mode)


def test_an_impossible_name_is_a_clear_error(tmp_path):
    with pytest.raises(InputError, match="Cannot write"):
        write_file(tmp_path / ("x" * 300), "new")


def test_new_files_get_the_permissions_of_any_file_in_the_folder(tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain.txt").touch()
    with replacing(tmp_path / "a") as scratch:
        scratch.write_text("new")
        # On Windows it is the owner-only mode of a folder that cuts its files off from the inherited access list.
        assert {folder.stat().st_mode for folder in scratch.parents[:2]} == {(tmp_path / "plain").stat().st_mode}
    assert (tmp_path / "a").stat().st_mode == (tmp_path / "plain.txt").stat().st_mode


OLD = {"card.json": "old", "more/gone.json": "old", "index.html": "old"}
NEW = {"card.json": "new", "more/added.json": "new", "index.html": "new"}
RENAMES = 7  # three files out, the hidden folder, three files in


def held(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("step", range(RENAMES))
@pytest.mark.parametrize("fault", [KeyboardInterrupt, PermissionError])
def test_a_fault_at_any_rename_leaves_all_old_or_all_new(tmp_path, monkeypatch, fault, step):
    write_folder(tmp_path, OLD)
    rename, calls = Path.replace, count()

    def faulty(source, target):
        if next(calls) == step:
            raise fault
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", faulty)
    with pytest.raises(InputError if fault is PermissionError else fault):
        write_folder(tmp_path, NEW, remove=["more/gone.json"])
    assert held(tmp_path) == (NEW if fault is KeyboardInterrupt and step > 3 else OLD)


KILLED = f"""
import itertools, os, pathlib, sys
from scorecard.files import write_folder
rename, calls = pathlib.Path.replace, itertools.count()
pathlib.Path.replace = lambda *paths: os._exit(9) if next(calls) == int(sys.argv[2]) else rename(*paths)
write_folder(sys.argv[1], {NEW}, remove=["more/gone.json"])
"""


@pytest.mark.parametrize("step", range(RENAMES))
def test_the_next_run_undoes_or_finishes_a_killed_one(tmp_path, step):
    write_folder(tmp_path, OLD)
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, str(step)], check=False).returncode == 9
    seen = {name: text for name, text in held(tmp_path).items() if not name.startswith(".")}
    assert len(set(seen.values())) <= 1
    assert "index.html" not in seen or seen == OLD
    write_file(tmp_path / "other", "mine")
    assert held(tmp_path) == (NEW if step > 3 else OLD) | {"other": "mine"}
    assert not list(tmp_path.glob(".*"))


def test_a_run_in_progress_and_a_users_hidden_folder_are_left_alone(tmp_path):
    write_file(tmp_path / ".scorecard-settings" / "a", "mine")
    with replacing(tmp_path / "slow") as scratch:
        scratch.write_text("slow")
        write_file(tmp_path / "quick", "quick")
    assert held(tmp_path) == {".scorecard-settings/a": "mine", "slow": "slow", "quick": "quick"}


def test_runs_that_write_the_same_files_take_turns(tmp_path):
    with ThreadPoolExecutor(4) as runs:
        list(runs.map(lambda run: write_folder(tmp_path, dict.fromkeys(OLD, str(run))), range(40)))
    assert (set(held(tmp_path)), len(set(held(tmp_path).values()))) == (set(OLD), 1)
