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
